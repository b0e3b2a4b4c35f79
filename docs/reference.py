"""Print reference.md from the registry."""

import inspect

from lidbench.cli.commands.describe import settings, source
from lidbench.registry import Registry
from lidbench.registry.component import load_target
from lidbench.registry.suite import Suite

registry = Registry()
print("# Estimators, datasets and suites\n\nGenerated from the registry by `make reference`.")
for title, catalogue in (("Estimators", registry.estimators), ("Datasets", registry.datasets)):
    print(f"\n## {title}")
    # Entries that are presets of one class share its description.
    groups = {}
    for offer in catalogue:
        if offer.origin == "lidbench":
            groups.setdefault(load_target(offer.value), []).append(offer.value)
    for target, (first, *others) in groups.items():
        names = [first.name, "…", others[-1].name] if others else [first.name, *first.aliases]
        print(f"\n### {', '.join(names)}\n\n{inspect.getdoc(target)}\n")
        if others:
            print(*(f"- `{entry.name}`: {entry.summary}" for entry in (first, *others)), sep="\n", end="\n\n")
        defaults = [
            f"`{k}={v}`" for k, v in settings(first).items() if not (others and k in first.parameters)
        ]
        print(
            f"Defaults: {', '.join(defaults) or 'none'}."
            + (f" Needs: {first.needs}." if title == "Estimators" and not others else "")
            + (f" Source: {source(first)}." if source(first) else "")
        )
print("\n## Suites\n")
for offer in registry.suites:
    if offer.origin == "lidbench":
        print(f"- `{offer.name}`: {Suite.read(offer.value).description}")
