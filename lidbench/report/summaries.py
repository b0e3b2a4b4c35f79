"""A field as one JSON file: what `leaderboard --summaries` writes, `--with` reads, and the package ships."""

import json
import math
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from lidbench.errors import InputError, describe
from lidbench.report.choice import seeds_in_words
from lidbench.report.field import SAMPLE, Field
from lidbench.report.measures import of_the_mean
from lidbench.report.scores import FACTS, OF_THE_CELL, WORST
from lidbench.store import TUNING_SEEDS, DatasetInfo, EstimatorInfo, digest
from lidbench.system.files import atomic

PUBLISHED = Path(__file__).with_name("published.json")
FORMAT = 2
MAX_BYTES = 500_000_000  # about a million cells, the most that one run may have

_TEXTS = ["estimator", "dataset", "status", "reason"]
_OPENINGS = (b'{"lidbench_summaries"', b'{"estimators":[')  # format 1 began with the second


def write(field: Field, path: Path) -> None:
    """Errors are written in full, so that the file ranks exactly as the store does."""
    scores = field.scores[field.scores["part"] == ""]
    tuning = {seed for record in field.tuned.values() for seed in record.get("seeds", ())}
    if leaked := [seed for seed in scores["seed"].unique() if seed >= TUNING_SEEDS or seed in tuning]:
        raise InputError(
            f"Seeds of tuning are never published, and these results hold {seeds_in_words(leaked)}. "
            "Choose others with --seeds."
        )
    hardware = list(scores["hardware"].unique())
    scores = scores.assign(machine=scores["hardware"].map(hardware.index)).round(
        {"seconds": 6, "memory_mb": 2}
    )
    for name, implied in _implied(scores).items():
        scores[name] = scores[name].mask(scores[name] == implied)
    facts = scores.groupby(SAMPLE)[FACTS].first()
    results = {
        "estimators": [asdict(info) for info in field.estimators.values()],
        "datasets": [asdict(info) for info in field.datasets.values()],
        "tuned": {label: field.tuned[label] for label in field.estimators if label in field.tuned},
        "oracles": sorted(field.oracles.intersection(field.estimators)),
        "samples": _table(field.samples.join(facts, on=SAMPLE)),
        "scores": _table(
            scores[["estimator", *SAMPLE, "status", "reason", "rerun_failed", "machine", *OF_THE_CELL]]
        ),
    }
    content = {
        "lidbench_summaries": FORMAT,
        "digest": digest(results),
        "created": field.created,
        "hardware": hardware,
        "commands": field.commands,
        "suites": {name: labels for name, labels in field.suites.items() if field.datasets.keys() & labels},
        "descriptions": field.descriptions,
        "results": results,
    }
    with atomic(path) as file:
        file.write(_dump(content).encode() + b"\n")


def read(path: Path) -> Field:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"It is larger than the limit of {MAX_BYTES / 1e6:.0f} MB.")
        content = json.loads(path.read_bytes())
        if not isinstance(content, dict) or content.get("lidbench_summaries") != FORMAT:
            raise InputError("It holds no summaries in this version's format.")
        if content["digest"] != digest(content["results"]):
            raise InputError("Its results do not match their digest, so it was changed after it was written.")
        return _field(content)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"Cannot read {path}. {describe(error).rstrip('.')}. "
            "Such a file comes from: lidbench leaderboard --summaries FILE.json"
        ) from error


def check_target(path: Path) -> None:
    """Refuse to write over anything but earlier summaries."""
    if path.suffix.lower() != ".json":
        raise InputError(f"--summaries writes JSON, so {path} must end in .json.")
    if path.is_file() and path.stat().st_size and not _opening(path).startswith(_OPENINGS):
        raise InputError(f"{path} holds something other than summaries, so it is kept. Choose another name.")


def _opening(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(32)
    return b""


def _field(content: dict[str, Any]) -> Field:
    results = content["results"]
    samples = _frame(results["samples"], [*FACTS, *WORST])
    scores = _frame(results["scores"], OF_THE_CELL).merge(
        samples[[*SAMPLE, *FACTS]], how="left", validate="m:1"
    )
    scores = scores.fillna(dict(_implied(scores).items()))
    hardware = scores.pop("machine").map(content["hardware"].__getitem__)
    estimators = {info["label"]: EstimatorInfo(**info) for info in results["estimators"]}
    return Field(
        scores=scores.assign(part="", hardware=hardware, other_hardware=False),
        samples=samples.drop(columns=FACTS),
        estimators=estimators,
        datasets={info["label"]: DatasetInfo(**info) for info in results["datasets"]},
        suites={name: list(labels) for name, labels in content["suites"].items()},
        descriptions=dict(content["descriptions"]),
        commands=list(map(str, content["commands"])),
        tuned=results["tuned"],
        oracles=frozenset(results["oracles"]),
        created=float(content["created"]),
        order=list(estimators),
    )


def _implied(scores: pd.DataFrame) -> pd.DataFrame:
    """The measures that follow from each cell's mean. A file holds only those that differ from these."""
    return pd.DataFrame(of_the_mean(scores["mean"].to_numpy(), scores["true_lid"].to_numpy()), scores.index)


def _table(frame: pd.DataFrame) -> dict[str, Any]:
    """Rows of plain values, in which a text that recurs is its place in the column's list of "texts".

    The emptiest columns go last, where a row can end before them.
    """
    counts = frame.count().sort_values(ascending=False, kind="stable")
    frame, texts = frame[counts.index[counts > 0]].copy(), {}
    for name in frame.columns.intersection(_TEXTS):
        frame[name], distinct = pd.factorize(frame[name])
        texts[name] = distinct.tolist()
    rows = []
    for values in frame.astype(object).to_numpy().tolist():
        row = [_shortest(value) if isinstance(value, float) else value for value in values]
        while row[-1] is None:
            row.pop()
        rows.append(row)
    return {"columns": list(frame.columns), "texts": texts, "rows": rows}


def _shortest(number: float) -> float | None:
    if math.isnan(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 1e9 else number


def _frame(table: dict[str, Any], numbers: list[str]) -> pd.DataFrame:
    width = len(table["columns"])
    frame = pd.DataFrame(
        [row + [None] * (width - len(row)) for row in table["rows"]], columns=table["columns"]
    )
    for name, texts in table["texts"].items():
        frame[name] = frame[name].map(texts.__getitem__)
    columns = list(dict.fromkeys([*table["columns"], *numbers]))
    return frame.reindex(columns=columns).astype(dict.fromkeys(numbers, float) | {"seed": int})


def _dump(content: Any) -> str:
    """Compact JSON with a line for each item of a list, so that a change to the file can be reviewed."""
    if isinstance(content, dict):
        return "{" + ",\n".join(f"{json.dumps(key)}:{_dump(value)}" for key, value in content.items()) + "}"
    if isinstance(content, list) and content and isinstance(content[0], list | dict):
        return "[\n" + ",\n".join(json.dumps(item, separators=(",", ":")) for item in content) + "]"
    return json.dumps(content, separators=(",", ":"))
