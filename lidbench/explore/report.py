"""What `lidbench.estimate` returns, and all that the command prints and writes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lidbench.errors import InputError
from lidbench.explore import rows, tables
from lidbench.explore.findings import Finding, Queried, Scales
from lidbench.explore.series import Reconstruction
from lidbench.explore.verdict import Case, Trust, Verdict
from lidbench.report.formats import Table, render
from lidbench.system.files import atomic, check_outputs, expand
from lidbench.system.terminal import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

REPEATABLE = 0.4  # below this correlation between halves of the data, most of the spread is noise
ROW_FORMATS, PLOT_FORMATS = (".csv", ".parquet", ".h5ad"), (".png", ".svg", ".pdf", ".html")


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The verdict on one dataset, with its evidence.

    Attributes:
        notices: What was read, and what was left out.
        inputs: The data and the queries as they were given, which `save` never overwrites.
        refused: The estimators that were asked for by name and gave no estimate.
    """

    verdict: Verdict
    findings: Sequence[Finding]
    scales: Scales | None
    queried: Queried
    notices: Sequence[str]
    inputs: Sequence[Any]
    refused: Sequence[str] = ()
    series: Reconstruction | None = None

    @property
    def best(self) -> float:
        return self.verdict.best

    @property
    def low(self) -> float:
        return self.verdict.low

    @property
    def high(self) -> float:
        return self.verdict.high

    @property
    def trust(self) -> Trust:
        return self.verdict.trust

    @property
    def case(self) -> Case:
        return self.verdict.case

    @property
    def curve(self) -> pd.DataFrame:
        """The dimension at each scale, with its interval. Empty if there is no scale curve."""
        return self.scales.table if self.scales else pd.DataFrame()

    @cached_property
    def rows(self) -> pd.DataFrame:
        """One row for each row of the input: its ids, its label and its estimates."""
        return rows.row_table(self.findings, self.queried)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One record per estimator, each with the one verdict and curve."""
        records = tables.summary(self.findings, self.queried.labels)
        verdict = {name: getattr(self, name) for name in ("best", "low", "high", "trust", "case")}
        curves = [self.curve.to_dict("records")] * len(records)
        return records.assign(**verdict, verdict=" ".join(self.conclusions), scales=pd.Series(curves))

    @property
    def conclusions(self) -> list[str]:
        """The verdict in words."""
        noisy = [f.label for f in self.findings if f.repeatability < REPEATABLE and f.interval is None]
        remark = (
            f"The spread between points is no more than the noise of {' and '.join(noisy)}: "
            "two halves of the data disagree on which points are high. Do not rank points by it."
        )
        unused = [
            f"The verdict does not rest on {finding.label}, whose count has a mean confidence of "
            f"{np.nanmean(finding.arrays['confidence']):.2f}."
            for finding in self.findings
            if "confidence" in finding.arrays and finding.label != self.verdict.source
        ]
        return [str(self.verdict), *unused, *([remark] if noisy else [])]

    @property
    def tables(self) -> list[Table]:
        curve = [tables.curve_table(self.curve)] if self.scales else []
        return [*curve, tables.estimates_table(self.summary, self.findings)]

    def plot(self, width: float | str | None = None, style: str | Path | None = None) -> Figure:
        """The evidence as a figure, at a `width` in inches or such as "8.5cm", in a matplotlib `style`."""
        from lidbench.explore.figure import evidence
        from lidbench.report.plots.theme import theme

        with theme(width, style):
            return evidence(self)

    def save(
        self, path: str | Path, width: float | str | None = None, style: str | Path | None = None
    ) -> None:
        """Write the rows (.csv, .parquet, .h5ad), the figure (.png, .svg, .pdf) or the report (.html)."""
        path = expand(path)
        check_outputs([path], [given for given in self.inputs if isinstance(given, str | Path)])
        match path.suffix.lower():
            case ".csv" | ".parquet":
                rows.write_table(self.rows, path)
            case ".h5ad":
                rows.write_h5ad(self.findings, self.queried, path)
            case ".png" | ".svg" | ".pdf":
                from lidbench.report.plots.theme import write

                write(self.plot(width, style), path)
            case ".html":
                from lidbench.explore.page import page

                content = page(self, width, style).encode()
                with atomic(path) as file:
                    file.write(content)
            case _:
                raise InputError(f"{path} must end in {', '.join(ROW_FORMATS + PLOT_FORMATS)}.")

    def render(self, form: str = "table") -> str:
        """The report as `lidbench estimate --format` prints it."""
        nested = ["drift", "by_label", "scales"] if form == "csv" else []
        text = render(form, self.summary.drop(columns=nested), *self.tables)
        return "\n".join([text, "", *self.conclusions]) if form == "table" else text

    def __repr__(self) -> str:
        return printable("\n".join([*self.notices, "", self.render()]), lines=True)

    def _repr_html_(self) -> str:
        from lidbench.explore.page import fragment

        return fragment(self)
