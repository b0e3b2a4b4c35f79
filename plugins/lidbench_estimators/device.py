"""Choose between the CPU and a GPU."""

import os
from typing import Literal

from lidbench import InputError

Device = Literal["auto", "cpu", "cuda"]


def choose_device(device: Device) -> str:
    """The name of the torch device to use. Cells that run side by side take turns over the GPUs."""
    if device == "cpu":
        return "cpu"
    import torch  # the neighbour estimators need it only for searches that a GPU would speed up

    if torch.cuda.is_available():
        return f"cuda:{int(os.environ.get('LIDBENCH_SLOT', '0')) % torch.cuda.device_count()}"
    if device == "cuda":
        raise InputError("The device is set to cuda, but torch finds no CUDA device. Use auto or cpu.")
    return "cpu"
