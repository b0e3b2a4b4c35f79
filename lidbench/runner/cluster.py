"""Run cells on the workers of a dask cluster, or of any other executor."""

import logging
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from lidbench.errors import InputError
from lidbench.runner.isolation import Pool
from lidbench.runner.limits import share_of_memory
from lidbench.runner.messages import Job, Outcome
from lidbench.system import machine

CONNECT_SECONDS = 8
IDLE_SECONDS = 20  # a worker is not told when a run ends, so it lets go of the run's processes after this

_lock = threading.Lock()
_pools: dict[str, Pool] = {}
_timers: dict[str, threading.Timer] = {}


@contextmanager
def connect(address: str) -> Iterator[Executor]:
    """An executor on the dask scheduler at the address."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs dask: install lidbench with its extra [cluster].") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a dask scheduler at {address}: {error}") from error
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL)  # it prints tracebacks of what the run reports in a line
    try:
        with client:
            yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
    finally:
        log.setLevel(level)


def call_on_worker(run: str, job: Job) -> Outcome:
    """Make a call from an executor's worker, which keeps a pool for each run."""
    worker = _dask_worker()
    task = worker and worker.state.tasks[worker.get_current_task()]
    with _lock:
        pool = _pools.setdefault(run, Pool())
        if timer := _timers.pop(run, None):
            timer.cancel()
    try:
        return pool.call(
            replace(job, memory=job.memory or _default_memory(worker, job.threads)),
            is_cancelled=lambda: bool(task) and task.state == "cancelled",
        )
    finally:
        with _lock:
            if not pool.calls and run not in _timers:
                _timers[run] = timer = threading.Timer(IDLE_SECONDS, _expire, [run])
                timer.daemon = True
                timer.start()


def end_run(run: str) -> None:
    """Stop what the run has under way in this process."""
    with _lock:
        pool = _pools.pop(run, None)
    if pool:
        pool.close()


def _expire(run: str) -> None:
    with _lock:
        if _timers.get(run) is not threading.current_thread():
            return
        del _timers[run]
        pool = _pools.pop(run) if run in _pools and not _pools[run].calls else None
    if pool:
        pool.close()


def _dask_worker() -> Any:
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):
            return distributed.get_worker()
    return None


def _default_memory(worker: Any, threads: int) -> int:
    if worker and worker.memory_manager.memory_limit:
        return share_of_memory(worker.memory_manager.memory_limit, worker.state.nthreads)
    return share_of_memory(machine.total_memory(), max(machine.cores() // threads, 1))
