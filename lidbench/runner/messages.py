"""What the runner, a supervisor and its child send each other."""

import pickle
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from lidbench.registry.sources import Source


@dataclass(frozen=True)
class Parcel:
    """A pickle with its arrays beside it. A supervisor keeps the last one, and a fork opens it uncopied.

    Two parcels are equal if they have one `name`, so the name alone can stand for one that was sent before.
    """

    name: str
    pickled: bytes = field(default=b"", compare=False)
    buffers: Sequence[Any] = field(default=(), compare=False)

    @classmethod
    def of(cls, value: object) -> Self:
        import numpy as np  # a supervisor needs it only once it is sent an array

        buffers: list[pickle.PickleBuffer] = []
        pickled = pickle.dumps(value, pickle.HIGHEST_PROTOCOL, buffer_callback=buffers.append)
        return cls(uuid.uuid4().hex, pickled, [np.asarray(buffer.raw()) for buffer in buffers])

    @property
    def size(self) -> int:
        return len(self.pickled) + sum(map(len, self.buffers))

    def open(self) -> Any:
        return pickle.loads(self.pickled, buffers=self.buffers)


@dataclass(frozen=True)
class Job:
    """A call to make in a child.

    Attributes:
        function: A pickle, which only the child opens. It is called with the content of `argument`.
        memory: The limit in bytes. 0 leaves it to the machine that gets the job.
        backend: "fork" or "spawn". None leaves it to that machine too.
        preload: The libraries to import before the clock starts.
        changes: What the session has changed in the modules of `sources`, for `session.apply`.
        group: Jobs of one group share work. Empty for a job that has nobody to share with.
    """

    function: bytes
    argument: Parcel
    timeout: float
    memory: int
    threads: int
    backend: str | None
    path: Sequence[str]
    folder: str
    preload: Sequence[str]
    sources: Mapping[str, Source]
    changes: bytes = b""
    group: str = ""


@dataclass(frozen=True)
class Started:
    """The child has its libraries, so its time runs from now."""


@dataclass(frozen=True)
class Claim:
    """The child asks for shared work. `spent` is the CPU time that it would lose by starting again."""

    key: str
    spent: float


@dataclass(frozen=True)
class Publication:
    """The child ends a claim, with its result or with None."""

    key: str
    content: bytes | None


@dataclass(frozen=True)
class Outcome:
    """A job's pickled result or, where there is none, the reason.

    Attributes:
        modules: The hash of each file of the user's that it imported beyond the job's sources.
        waits_for: The shared work that it was stopped for. It is to run again once that is done.
    """

    result: bytes = b""
    reason: str = ""
    skipped: bool = False
    log: str = ""
    peak_memory: int = 0
    modules: Mapping[str, str] = field(default_factory=dict)
    waits_for: str = ""
