"""The entries that `stepseal init` writes as examples give way to the project's own."""

from typing import Any

_Table = dict[str, Any]


def without_examples(settings: _Table) -> _Table:
    """`settings` itself while examples are all that it lists."""
    models, tiers = settings.get("models", {}), settings.get("tiers", {})
    entries = [entry for table in (models, *tiers.values()) for entry in table.values()]
    examples = sum(bool(entry.get("example")) for entry in entries)
    has_its_own = len(entries) > examples or settings.get("packs") or settings.get("workloads")
    if not (examples and has_its_own):
        return settings
    return settings | {"models": _own(models), "tiers": {t: _own(c) for t, c in tiers.items()}}


def _own(table: _Table) -> _Table:
    return {name: entry for name, entry in table.items() if not entry.get("example")}
