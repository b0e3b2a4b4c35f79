"""What a command asks of a store: which results, beside whose, and under which names."""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lidbench.errors import InputError
from lidbench.report import oracles, rivals, summaries
from lidbench.report.choice import Choice, new_names, refuse_clashes, seeds_option, some
from lidbench.report.field import Field, on_samples
from lidbench.report.results import Results
from lidbench.report.rivals import Notify, Revisions
from lidbench.report.scores import ARRAYS
from lidbench.store import Store
from lidbench.system import machine
from lidbench.system.files import expand


@dataclass(frozen=True)
class Request:
    """The options that the commands which read a store share.

    Attributes:
        with_files: Other people's summaries.
        rename: Each as OLD=NEW.
        oracles: Sweeps to fold into an oracle, each as ESTIMATOR:SETTING.
        notify: Takes each notice of something that was left out or marked.
    """

    store: str | Path = "results"
    choice: Choice = field(default_factory=Choice)
    with_published: bool = False
    with_files: Sequence[str | Path] = ()
    rename: Sequence[str] = ()
    oracles: Sequence[str] = ()
    notify: Notify = warnings.warn

    @property
    def inputs(self) -> list[Path]:
        """What it reads, and so no output may replace."""
        return [Store(self.store).folder, *(path for _, path in self._sources)]

    def results(self, only: Collection[str] | None = None, flat: bool = False) -> Results:
        """The store's own cells, with `only` the named or `flat` arrays."""
        everything = self._read(only, flat, may_be_empty=False)
        chosen = everything.select(self.choice)
        names = new_names(self.rename, everything.estimators, everything.datasets)
        refuse_clashes(names, chosen.estimators, chosen.datasets)
        return chosen.renamed(names) if names else chosen

    def field(
        self,
        installed: Callable[[], Revisions],
        ranked: bool = True,
        by_part: bool = False,
        details: bool = False,
    ) -> Field:
        """The summaries of the store's cells and of the rivals'.

        If they are to be `ranked`, only the samples that all sources share are kept, and the oracles that the
        suites ask for are folded.
        """
        found, names = self.unnamed_field(installed, ranked, by_part, details)
        return found.renamed(names, names)

    def unnamed_field(
        self,
        installed: Callable[[], Revisions],
        ranked: bool = True,
        by_part: bool = False,
        details: bool = False,
    ) -> tuple[Field, dict[str, str]]:
        """That field under its stored labels, and the new names that were asked for."""
        results = self._read(None if details else ARRAYS, details, may_be_empty=bool(self._sources))
        if self.choice.seeds is not None and results.slots:  # first, so that no other seed guides an oracle
            results = results.select(Choice(seeds=self.choice.seeds))
        found = Field.of(results, by_part, details)
        for oracle in self.oracles:
            if not oracles.sweeps(found, oracle):
                raise InputError(
                    f"The store holds no sweep {oracle!r}. Write the oracle as NAME:SETTING, "
                    "after a run of NAME:SETTING=A+B+C."
                )
        asked = [oracle for run in results.runs for oracle in run.oracles] if ranked else []
        found = oracles.fold(found, dict.fromkeys([*self.oracles, *asked]))
        if self._sources:
            found = self._with_rivals(found, installed(), ranked)
        chosen, names = found.select(self.choice), new_names(self.rename, found.estimators, found.datasets)
        refuse_clashes(names, chosen.estimators, chosen.datasets)
        return chosen, names

    @property
    def _sources(self) -> list[tuple[str, Path]]:
        files = [(path.stem, path) for path in dict.fromkeys(map(expand, self.with_files))]
        return [("published", summaries.PUBLISHED)] * self.with_published + files

    def _with_rivals(self, ours: Field, installed: Revisions, ranked: bool) -> Field:
        hardware = {"", *ours.scores["hardware"].unique()} if len(ours.scores) else {"", machine.hardware()}
        for source, path in self._sources:
            whole, before = summaries.read(path), ours
            ours = rivals.beside(ours, whole, source, installed, self.notify)
            added = ours.scores[~ours.scores["estimator"].isin(before.estimators)]
            if added.empty:
                advice = f" Run one of these suites: {', '.join(whole.suites)}." if whole.suites else ""
                problem = f"The store shares no dataset and seed with the {source} results.{advice}"
                if ranked or ours.scores.empty:
                    raise InputError(problem)
                self.notify(problem)
            elif ranked:
                ours = ours.with_scores(ours.scores[on_samples(ours.scores, added)])
                if lost := [label for label in before.datasets if label not in ours.datasets]:
                    self.notify(f"Not ranked, since the {source} results lack those samples: {some(lost)}.")
        is_other = ours.scores["estimator"].isin(ours.sources) & ~ours.scores["hardware"].isin(hardware)
        return replace(ours, scores=ours.scores.assign(other_hardware=is_other))

    def _read(self, only: Collection[str] | None, flat: bool, may_be_empty: bool) -> Results:
        store = Store(self.store)
        everything = read(store, self.notify, only, flat, may_be_empty)
        results = everything if self.choice.seeds is not None else everything.without_tuning()
        if hidden := {seed for _, _, seed in everything.slots.keys() - results.slots.keys()}:
            advice = f"To see them, add {seeds_option(hidden)}."
            if not (results.slots or may_be_empty):
                raise InputError(f"{store.root} holds only results of tuning. {advice}")
            self.notify(f"Results of tuning are left out. {advice}")
        return results


def read(
    store: Store,
    notify: Notify,
    only: Collection[str] | None = None,
    flat: bool = False,
    may_be_empty: bool = False,
) -> Results:
    """All of a store's current cells."""
    results = Results.load(store, only, flat)
    for path in dict.fromkeys(store.damaged):
        notify(f"{path} is damaged. It is left out, and the next run computes it again.")
    if not may_be_empty and not any(results.slots.values()):
        raise InputError(
            f"There are no results in {store.root} yet. "
            "Run, for instance: lidbench run --estimators lidl,mle --datasets helix,sphere"
        )
    return results
