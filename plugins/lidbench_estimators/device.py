"""Choose between the CPU and a GPU."""

import fcntl
import os
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import Literal

from lidbench import InputError

Device = Literal["auto", "cpu", "cuda"]

SEAT_BYTES = 3e9  # what one cell may need of a GPU's memory, its CUDA context included


def choose_device(device: Device) -> str:
    """The name of the torch device to use."""
    if device == "cpu":
        return "cpu"
    import torch  # the neighbour estimators need it only for searches that a GPU would speed up

    if not torch.cuda.is_available():
        if device == "cuda":
            raise InputError("The device is set to cuda, but torch finds no CUDA device. Use auto or cpu.")
        return "cpu"
    if "LIDBENCH_CELL" not in os.environ:
        return f"cuda:{torch.cuda.current_device()}"
    gpus = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
    return f"cuda:{take_seat(tuple((str(gpu.uuid), gpu.total_memory) for gpu in gpus))}"


@cache
def take_seat(gpus: tuple[tuple[str, int], ...]) -> int:
    """Wait for room on one of these GPUs, each given by its id and its memory, and return its number.

    A seat is a lock on a file, which is shared by all of the user's cells on this machine and ends with the
    process that holds it.
    """
    seats = [
        (seat, i) for i, (_, memory) in enumerate(gpus) for seat in range(max(int(memory / SEAT_BYTES), 1))
    ]
    while True:
        for seat, index in sorted(seats):
            path = Path(tempfile.gettempdir(), f"lidbench-{os.getuid()}-{gpus[index][0]}-{seat}.lock")
            descriptor = os.open(path, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o600)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.close(descriptor)
            else:
                return index
        time.sleep(0.1)
