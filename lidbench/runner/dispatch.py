"""Keep the workers busy.

Cells on one sample wait for each other's shared work, so each local worker gets a sample of its own while
there are enough. A cell that would wait long all the same is set aside.
"""

import threading
import uuid
from collections import Counter
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from typing import Any

from lidbench.errors import InputError, describe
from lidbench.runner import cluster
from lidbench.runner.isolation import Pool, Stopped
from lidbench.runner.limits import Limits
from lidbench.runner.messages import Job, Outcome, Parcel

QUEUE_BYTES = 500_000_000  # how much data may wait for a free worker
QUEUE_JOBS = 8  # for each local worker: enough to keep it busy while the next sample is drawn
POLL_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Task:
    """A job, whose outcome `finish` gets the moment that it ends, on an executor's thread."""

    job: Job
    finish: Callable[[Outcome], None]


class Dispatcher:
    """Sends tasks to local threads or, given one, to an executor. `tick` is called while it waits."""

    def __init__(self, limits: Limits, executor: Executor | None, tick: Callable[[], object]) -> None:
        self.limits, self.tick, self.is_local = limits, tick, executor is None
        self.executor = executor or ThreadPoolExecutor(limits.workers)
        self.memory = limits.memory_bytes
        self.run, self.pool = uuid.uuid4().hex, Pool()
        self.unfinished: Counter[Parcel] = Counter()  # the tasks on each sample
        self.running: Counter[Parcel] = Counter()
        self.unstarted: list[Task] = []
        self.lock = threading.Lock()  # for `running` and `unstarted`, which the workers change
        self.set_aside: dict[Task, str] = {}
        self.groups: Counter[str] = Counter()
        self.futures: set[Future[Any]] = set()
        self.ended: SimpleQueue[tuple[Task, Outcome | BaseException]] = SimpleQueue()

    def expect(self, group: str, count: int) -> None:
        """Keep a group's shared work until this many of its tasks have finished."""
        self.groups[group] += count

    def add(self, task: Task) -> None:
        while not self.ended.empty() or not self._has_room(task):
            self._collect()
        self.unfinished[task.job.argument] += 1
        self._submit(task)

    def wait(self) -> None:
        while self.unfinished:
            self._collect()

    def close(self) -> None:
        for future in self.futures.copy():
            future.cancel()
        self.pool.close()
        cluster.end_run(self.run)
        if self.is_local:
            self.executor.shutdown()

    def _has_room(self, task: Task) -> bool:
        workers, samples = self.limits.workers, self.unfinished
        if not self.is_local:  # an executor makes a copy of the sample for each task
            size = sum(sample.size * tasks for sample, tasks in samples.items())
            return samples.total() <= workers or size <= QUEUE_BYTES
        if task.job.argument in samples or len(samples) <= workers:
            return True
        size = sum(sample.size for sample in samples)
        return len(self.unstarted) < QUEUE_JOBS * workers and size <= QUEUE_BYTES

    def _submit(self, task: Task) -> None:
        future: Future[Any]
        if self.is_local:
            with self.lock:
                self.unstarted.append(task)
            future = self.executor.submit(self._run_next)
        else:
            try:
                future = self.executor.submit(cluster.call_on_worker, self.run, task.job)
            except Exception as error:
                raise _lost() from error
            future.add_done_callback(lambda done: self._end(task, done.result))
        self.futures.add(future)
        future.add_done_callback(self.futures.discard)

    def _run_next(self) -> None:
        """Run the oldest task on a sample that has the fewest workers."""
        with self.lock:
            task = min(self.unstarted, key=lambda one: self.running[one.job.argument])
            self.unstarted.remove(task)
            self.running[task.job.argument] += 1
        job = replace(task.job, memory=self.memory)
        self._end(task, lambda: self.pool.call(job, others_are_ready=lambda: bool(self.unstarted)))
        with self.lock:
            self.running -= Counter([job.argument])

    def _end(self, task: Task, result: Callable[[], Outcome]) -> None:
        try:
            outcome = _outcome(result)
            if not outcome.waits_for:
                task.finish(outcome)
            self.ended.put((task, outcome))
        except BaseException as error:
            self.ended.put((task, error))

    def _collect(self) -> None:
        for task, key in list(self.set_aside.items()):
            if not self.pool.broker.is_busy((task.job.group, key)):
                del self.set_aside[task]
                self._submit(task)
        self.tick()
        try:
            task, outcome = self.ended.get(timeout=POLL_SECONDS)
        except Empty:
            return
        if isinstance(outcome, BaseException):
            raise outcome
        if outcome.waits_for:
            self.set_aside[task] = outcome.waits_for
            return
        self.unfinished -= Counter([task.job.argument])
        self.groups[task.job.group] -= 1
        if self.groups[task.job.group] <= 0:
            self.pool.broker.forget(task.job.group)


def _outcome(result: Callable[[], Outcome]) -> Outcome:
    try:
        return result()
    except (CancelledError, BrokenExecutor, Stopped) as error:
        raise _lost() from error
    except InputError:
        raise
    except Exception as error:
        return Outcome(reason=f"The worker failed. {describe(error)}")


def _lost() -> InputError:
    return InputError(
        "The connection to the scheduler or executor was lost. "
        "The finished cells are stored, and the same command resumes."
    )
