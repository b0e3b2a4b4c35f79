"""Reach a dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from lidbench.errors import InputError

CONNECT_SECONDS = 8


@contextmanager
def connect(address: str | None) -> Iterator[Executor | None]:
    """An executor on the scheduler at the address or, without one, None for running locally."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs dask: install lidbench with its extra [cluster].") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a dask scheduler at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
