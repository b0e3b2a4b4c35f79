"""Make calls in isolated processes, through a pool of supervisors."""

import os
import subprocess
import sys
import threading
from multiprocessing.connection import Pipe

from lidbench.runner.supervisor import Job, Outcome

_SERVE = (
    "import sys; from multiprocessing.connection import Connection; "
    "from lidbench.runner.supervisor import serve; serve(Connection(int(sys.argv[1])))"
)
_THREAD_SETTINGS = ["OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR"]


class Supervisor:
    """The runner's end of one supervisor process."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        settings = {f"{library}_NUM_THREADS": str(threads) for library in _THREAD_SETTINGS}
        self.connection, far_end = Pipe()
        with far_end:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-c", _SERVE, str(far_end.fileno())],
                env=os.environ | settings | {"LIDBENCH_CELL": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                start_new_session=True,  # Ctrl-C goes to the runner, which stops everything in order
            )

    def call(self, job: Job, call: bytes) -> Outcome:
        self.connection.send(job)
        self.connection.send_bytes(call)
        outcome: Outcome = self.connection.recv()
        return outcome


class Pool:
    """Starts as many supervisors as there are calls at one time, and reuses them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._all: list[Supervisor] = []
        self._idle: list[Supervisor] = []
        self._closed = False

    def call(self, job: Job, call: bytes) -> Outcome:
        with self._lock:
            if self._closed:
                raise InterruptedError
            supervisor = next((idle for idle in self._idle if idle.threads == job.threads), None)
            if supervisor:
                self._idle.remove(supervisor)
            else:
                supervisor = Supervisor(job.threads)
                self._all.append(supervisor)
        try:
            outcome = supervisor.call(job, call)
        except (EOFError, OSError):
            if self._closed:
                raise InterruptedError from None
            return Outcome(reason="The process that watched this cell was killed.")
        with self._lock:
            self._idle.append(supervisor)
        return outcome

    def close(self) -> None:
        """Stop every supervisor, and with it any call under way."""
        with self._lock:
            self._closed = True
        for supervisor in self._all:
            supervisor.process.terminate()
        for supervisor in self._all:
            supervisor.process.wait()


_worker_pools: dict[int, Pool] = {}


def call_on_worker(job: Job, call: bytes) -> Outcome:
    """Make a call from another executor's worker, whose supervisors last as long as it does."""
    return _worker_pools.setdefault(os.getpid(), Pool()).call(job, call)
