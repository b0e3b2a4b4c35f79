"""Make calls in isolated processes, through a pool of supervisors."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import psutil

from lidbench.runner import processes
from lidbench.runner.broker import Broker, Busy
from lidbench.runner.messages import Claim, Job, Outcome, Parcel, Publication
from lidbench.runner.processes import Child
from lidbench.runner.supervisor import serve

POLL_SECONDS = 0.1
_THREAD_SETTINGS = [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")]
_THREAD_SETTINGS += ["VECLIB_MAXIMUM_THREADS"]


class Stopped(Exception):
    """The run has ended, and the call with it."""


@dataclass(eq=False)
class _Supervisor:
    """A supervisor's process, the threads that its libraries use, and the name of its parcel."""

    child: Child
    threads: int
    parcel: str = ""

    def send(self, job: Job) -> None:
        is_held, self.parcel = job.argument.name == self.parcel, job.argument.name
        self.child.connection.send(replace(job, argument=Parcel(self.parcel)) if is_held else job)


class Pool:
    """Starts as many supervisors as there are calls at one time, and reuses them."""

    def __init__(self) -> None:
        self.broker = Broker()
        self.calls = 0
        self._changed = threading.Condition()
        self._idle: list[_Supervisor] = []
        self._closed = False

    def call(
        self,
        job: Job,
        is_cancelled: Callable[[], bool] = lambda: False,
        others_are_ready: Callable[[], bool] = lambda: False,
    ) -> Outcome:
        """Make a call. One that would wait for shared work while others are ready ends with `waits_for`."""

        def must_stop() -> bool:
            return self._closed or is_cancelled()

        job = replace(job, backend=processes.choose_backend(job.backend))
        supervisor, outcome = self._take(job), None
        try:
            supervisor.send(job)
            outcome = self._serve(job, supervisor.child.connection, must_stop, others_are_ready)
        except (EOFError, OSError):
            return Outcome(reason="The process that watched this cell was killed.")
        finally:
            self.broker.release()
            if outcome is None:
                _dismiss(supervisor.child)
            with self._changed:
                self._idle += [supervisor] if outcome else []
                self.calls -= 1
                self._changed.notify_all()
        return outcome

    def close(self) -> None:
        """Stop every supervisor, and with it any call under way."""
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self.calls)
            idle, self._idle = self._idle, []
        _dismiss(*(supervisor.child for supervisor in idle))

    def _take(self, job: Job) -> _Supervisor:
        with self._changed:
            if self._closed:
                raise Stopped
            if fitting := [one for one in self._idle if one.threads == job.threads]:
                supervisor = max(fitting, key=lambda one: one.parcel == job.argument.name)
                self._idle.remove(supervisor)
            else:
                variables = dict.fromkeys(_THREAD_SETTINGS, str(job.threads))
                variables |= {"LIDBENCH_CELL": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}
                supervisor = _Supervisor(processes.spawn(serve, variables, capture=False), job.threads)
            self.calls += 1
        return supervisor

    def _serve(
        self,
        job: Job,
        supervisor: processes.Connection,
        must_stop: Callable[[], bool],
        others_are_ready: Callable[[], bool],
    ) -> Outcome:
        while not must_stop():
            match supervisor.recv() if supervisor.poll(POLL_SECONDS) else None:
                case Outcome() as outcome:
                    return outcome
                case Publication(key, content):
                    self.broker.publish((job.group, key), content)
                case Claim(key, spent):
                    # Waiting for as long as a restart would cost is never worse than twice the best choice.
                    until = time.monotonic() + spent

                    def give_up(until: float = until) -> bool:
                        return must_stop() or (time.monotonic() > until and others_are_ready())

                    try:
                        supervisor.send(self.broker.claim((job.group, key), give_up))
                    except Busy:
                        supervisor.send(Outcome(waits_for=key))
        raise Stopped


def _dismiss(*supervisors: Child) -> None:
    for supervisor in supervisors:
        if sys.platform == "win32":  # where a signal would end it before it has killed its child
            supervisor.connection.close()
        else:
            with suppress(psutil.Error):
                supervisor.process.terminate()
    for supervisor in supervisors:
        supervisor.process.wait()
        supervisor.connection.close()
