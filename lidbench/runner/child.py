"""The disposable process in which one job runs."""

import ctypes
import faulthandler
import importlib
import os
import pickle
import signal
import sys
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NoReturn

from lidbench.errors import InputError, Unsupported, describe, locate
from lidbench.registry.files import announce, is_plugin_file
from lidbench.registry.sources import SourceFinder, watch_imports
from lidbench.runner import session
from lidbench.runner.messages import Claim, Job, Outcome, Publication, Started
from lidbench.runner.processes import Connection
from lidbench.runner.sharing import account
from lidbench.system import machine

PR_SET_PDEATHSIG = 1
# Imports that most jobs make only as they run.
LAZY_IMPORTS = [
    "concurrent.futures.thread",
    "numpy.random",
    "lidbench.wrappers.functions",
    "lidbench.wrappers.pooling",
]


@dataclass(frozen=True)
class _Exchange:
    supervisor: Connection

    def claim(self, key: str) -> bytes | None:
        self.supervisor.send(Claim(key, time.process_time()))
        content: bytes | None = self.supervisor.recv()
        return content

    def publish(self, key: str, content: bytes | None) -> None:
        self.supervisor.send(Publication(key, content))


def preload(job: Job) -> None:
    sys.path.extend(folder for folder in job.path if folder not in sys.path)
    for library in [*LAZY_IMPORTS, *job.preload]:
        with suppress(Exception):  # the call meets the same error, and reports it
            importlib.import_module(library)


def receive_and_work(supervisor: Connection) -> NoReturn:
    """A spawned child, which has inherited nothing."""
    job = supervisor.recv()
    preload(job)
    work(job, supervisor)


def work(job: Job, supervisor: Connection) -> NoReturn:
    try:
        _settle(job)
        modules = watch_imports({name.partition(".")[0] for name in job.sources} - {"lidbench"})
        if job.group:
            account.open(_Exchange(supervisor))
        supervisor.send(Started())
        outcome = _call(job)
        # What C code has printed is still in its buffer, which `_exit` would drop.
        ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
        supervisor.send(replace(outcome, peak_memory=machine.peak_memory(), modules=modules))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _settle(job: Job) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":  # die even if the supervisor is killed too
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    faulthandler.enable()
    if sys.platform != "win32":  # how the supervisor asks where a cell is stuck
        faulthandler.register(signal.SIGUSR1, all_threads=False)
    sys.breakpointhook = _refuse_breakpoint
    with suppress(OSError):  # a cluster's worker need not have the runner's folder
        os.chdir(job.folder)
    sys.meta_path.insert(0, SourceFinder(job.sources))
    for name in filter(is_plugin_file, job.sources):
        announce(name, job.sources[name].path)


def _call(job: Job) -> Outcome:
    try:
        function, argument = pickle.loads(job.function), job.argument.open()
        if job.changes:
            session.apply(job.changes)
        return Outcome(pickle.dumps(function(argument), pickle.HIGHEST_PROTOCOL))
    except BaseException as error:
        if not isinstance(error, Unsupported):
            traceback.print_exc()
        return failure(error)


def failure(error: BaseException) -> Outcome:
    return Outcome(reason=describe(error) + locate(error), skipped=isinstance(error, Unsupported))


def _refuse_breakpoint(*_: object, **__: object) -> None:
    raise InputError("It reached breakpoint(), which needs the terminal. Add --pdb.")
