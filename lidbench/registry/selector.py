"""The selector syntax, `name:key=value:key=value`, with commas between items and `+` for sweeps."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lidbench.errors import InputError

MAX_SWEEP = 10_000

_QUOTED = r"""(?<=[=+])"[^"]*"|(?<=[=+])'[^']*'|^"[^"]*"|^'[^']*'"""
_EXPONENT = r"(?<![\w.])[\d.]+[eE]\+\d+"


@dataclass(frozen=True)
class Selector:
    """One estimator or dataset as the user named it. Values stay text until their types are known.

    `swept` names the keys that it takes from a sweep over numbers.
    """

    name: str
    values: Mapping[str, str]
    swept: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return ":".join([self.name, *(f"{key}={value}" for key, value in self.values.items())])


def parse(text: str) -> list[Selector]:
    """Split a list of selectors and expand its sweeps.

    >>> [selector.label for selector in parse("mle:k=10+20,lidl")]
    ['mle:k=10', 'mle:k=20', 'lidl']
    """
    return [selector for item in _split(text, ",") if item for selector in _expand(item)]


def labels(texts: str | Iterable[str] | None) -> list[str] | None:
    """The labels that selectors stand for. None, which means all that there are, stays None."""
    if texts is None:
        return None
    return [one.label for text in ([texts] if isinstance(texts, str) else texts) for one in parse(text)]


def unquote(value: str) -> str | None:
    """The text inside a value's quotes, or None if it has none."""
    return value[1:-1] if re.fullmatch(_QUOTED, value) else None


def _expand(item: str) -> list[Selector]:
    name, *settings = _split(item, ":")
    sweeps: dict[str, list[str]] = {}
    for setting in settings:
        key, _, value = (part.strip() for part in setting.partition("="))
        values = _split(value, "+")
        if not key or not all(values):
            raise InputError(
                f"Cannot read {setting!r} in {item!r}. Write name:key=value, as in mle:k=20, "
                "and put quotes round a value that contains a comma, colon or plus."
            )
        if key in sweeps:
            raise InputError(f"{item!r} sets {key} twice. To try several values, join them with +.")
        sweeps[key] = values
    size = math.prod(len(values) for values in sweeps.values())
    if size > MAX_SWEEP:
        raise InputError(f"The sweep of {name!r} has {size:,} combinations, and the limit is {MAX_SWEEP:,}.")
    swept = tuple(
        key for key, values in sweeps.items() if sum(value[0] in "0123456789." for value in values) > 1
    )
    combinations = itertools.product(*sweeps.values())
    return [Selector(name, dict(zip(sweeps, values, strict=True)), swept) for values in combinations]


def _split(text: str, separator: str) -> list[str]:
    """Split at each separator that is not inside quotes or a number's exponent."""
    matches = re.finditer(f"{_QUOTED}|{_EXPONENT}|({re.escape(separator)})", text)
    cuts = [-1, *(match.start() for match in matches if match.group(1)), len(text)]
    return [text[start + 1 : stop].strip() for start, stop in itertools.pairwise(cuts)]
