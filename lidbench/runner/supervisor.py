"""The supervisor: a process that starts one disposable child per job, and watches it.

With the fork backend it imports libraries once, so that a child starts in milliseconds. It never imports
plugin code. When its runner goes away, even by `kill -9`, the connection closes, and it kills the child and
exits.
"""

import re
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing.connection import wait
from typing import IO

import psutil

from lidbench.errors import place
from lidbench.runner import child, processes
from lidbench.runner.messages import Claim, Job, Outcome, Parcel, Publication, Started
from lidbench.runner.processes import Child, Connection

POLL_SECONDS = 0.025  # a child that eats memory overshoots its limit by what it can take in this time
GRACE_SECONDS = 0.5  # for a child's own helpers to clean up, and for its last output to arrive
LOG_BYTES = 16_384


def serve(runner: Connection) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    held = Parcel("")
    with suppress(EOFError, OSError):
        while True:
            job: Job = runner.recv()
            if job.argument != held:
                held = job.argument
            job = replace(job, argument=held)
            runner.send(Watch(job, runner, _start(job, runner)).outcome())


def _start(job: Job, runner: Connection) -> Child:
    if job.backend == "fork":
        child.preload(job)
        return processes.fork(partial(child.work, job), runner)
    started = processes.spawn(child.receive_and_work, {}, capture=True)
    with suppress(OSError):  # it has died already, which the watch reports
        started.connection.send(job)
    return started


class Watch:
    """Holds one child to its limits, keeps the end of what it prints, and passes on its shared work."""

    def __init__(self, job: Job, runner: Connection, started: Child) -> None:
        self.job, self.runner, self.child = job, runner, started
        self.family = [started.process]
        self.deadline, self.counted = float("inf"), time.monotonic()
        self.log = b""
        self.reader = threading.Thread(target=self._read, args=[started.output], daemon=True)
        self.reader.start()

    def outcome(self) -> Outcome:
        try:
            outcome = self._wait()
        finally:
            status = self._end()
        log = self.log.decode(errors="replace").replace("\r\n", "\n")
        outcome = outcome or Outcome(reason=f"The process crashed: {_ending(status)}.")
        if outcome.peak_memory > self.job.memory:
            outcome = self._out_of_memory()
        if outcome.reason and not outcome.peak_memory:  # the child could not say where it was
            frames = re.findall(r'^  File "(.+)", line (\d+) in ', log, re.MULTILINE)
            outcome = replace(outcome, reason=outcome.reason + place(frames))
        return replace(outcome, log=log)

    def _wait(self) -> Outcome | None:
        """The child's outcome, or None if it dies without one."""
        sources = [self.runner, self.child.connection]
        while True:
            is_dead = self._is_dead()
            ready = wait(sources, POLL_SECONDS)
            if self.runner in ready:
                raise EOFError
            if self.child.connection in ready:
                try:
                    message = self.child.connection.recv()
                except (EOFError, OSError):
                    sources.remove(self.child.connection)
                    continue
                if outcome := self._handle(message):
                    return outcome
            elif is_dead:
                return None
            if outcome := self._check_limits():
                return outcome

    def _handle(self, message: Started | Claim | Publication | Outcome) -> Outcome | None:
        if isinstance(message, Outcome):
            return message
        now = time.monotonic()
        if isinstance(message, Started):
            self.deadline = now + self.job.timeout
            return None
        self.runner.send(message)
        if isinstance(message, Claim):
            if isinstance(reply := self.runner.recv(), Outcome):
                return reply
            self.deadline += time.monotonic() - now
            with suppress(OSError):
                self.child.connection.send(reply)
        return None

    def _check_limits(self) -> Outcome | None:
        now = time.monotonic()
        if now > self.deadline:
            self._ask_where()
            return Outcome(
                reason=f"It timed out after {self.job.timeout:g} s. Raise the limit with --timeout."
            )
        if now - self.counted > 0.5:  # listing descendants reads every process on the machine
            self._count_family()
        return self._out_of_memory() if sum(map(_resident, self.family)) > self.job.memory else None

    def _out_of_memory(self) -> Outcome:
        limit = f"{self.job.memory / 1e9:.3g} GB"
        return Outcome(reason=f"It ran out of memory at {limit}. Raise the limit with --memory.")

    def _ask_where(self) -> None:
        if sys.platform != "win32":
            with suppress(psutil.Error):
                self.child.process.send_signal(signal.SIGUSR1)
                time.sleep(GRACE_SECONDS / 2)

    def _count_family(self) -> None:
        self.counted = time.monotonic()
        with suppress(psutil.Error):
            self.family[1:] = self.child.process.children(recursive=True)

    def _is_dead(self) -> bool:
        try:
            return self.child.process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def _end(self) -> int:
        """Kill the child and all that it started, and return its exit status."""
        if sys.platform == "win32":  # which has no groups to signal
            self._count_family()
        leader = self.child.process
        with suppress(psutil.Error):
            leader.kill()
        status = leader.wait() or 0
        # What tracks the semaphores of multiprocessing outlives this signal, removes them and exits.
        patience = time.monotonic() + GRACE_SECONDS
        while processes.signal_group(leader.pid, signal.SIGTERM) and time.monotonic() < patience:
            time.sleep(POLL_SECONDS)
        if sys.platform != "win32":
            processes.signal_group(leader.pid, signal.SIGKILL)
        for process in self.family[1:]:
            with suppress(psutil.Error):
                process.kill()
        self.reader.join(GRACE_SECONDS)
        self.child.connection.close()
        return status

    def _read(self, output: IO[bytes]) -> None:
        with output:
            while chunk := output.read(1 << 16):
                self.log = (self.log + chunk)[-LOG_BYTES:]


def _ending(status: int) -> str:
    if status >= 0:
        return f"exit status {status:#x}" if status > 255 else f"exit status {status}"
    name = next((known.name for known in signal.Signals if known == -status), f"signal {-status}")
    return f"{signal.strsignal(-status)} ({name})"


def _resident(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0
