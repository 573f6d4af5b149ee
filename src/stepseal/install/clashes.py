"""Which installs would change a file that another model in the game depends on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from stepseal.pipeline.game.installed import Installed
from stepseal.policy.project import Model, Project
from stepseal.storage.paths import folded


class Holding(NamedTuple):
    """A model's claim on a file in the game."""

    owner: str  # a model's name, or a legacy model's path
    path: str
    digest: str


def holdings_of(models: Iterable[Installed]) -> Iterator[Holding]:
    for installed in models:
        for path, digest in installed.files.items():
            yield Holding(installed.record.model, path, digest)


def takes_over(project: Project, model: Model, arriving: Installed, old: Installed) -> bool:
    """Whether the arriving model ends an installed one: itself, or one whose path it inherits."""
    name = old.record.model
    if name == model.name:
        return True
    gives_way = name == model.replaces.get("model") or name not in project.models
    return gives_way and old.model_path == arriving.model_path


def clashes(
    project: Project, arriving: Mapping[str, Installed], staying: Iterable[Holding]
) -> dict[str, str]:
    """A reason for each arriving model that can't go in beside the others."""
    claims: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for holding in staying:
        claims[folded(holding.path)].setdefault((holding.path, holding.digest), holding.owner)
    reasons = {}
    # A model that replaces another has first claim.
    for name in sorted(arriving, key=lambda name: "model" not in project.models[name].replaces):
        files = arriving[name].files
        for path, digest in files.items():
            rivals = (who for claim, who in claims[folded(path)].items() if claim != (path, digest))
            if rival := next(rivals, None):
                reasons[name] = _reason(project, path, rival, arriving)
                break
        else:
            for path, digest in files.items():
                claims[folded(path)].setdefault((path, digest), name)
    return reasons


def _reason(project: Project, path: str, rival: str, arriving: Mapping[str, Installed]) -> str:
    if rival in arriving:
        return f"{rival} installs other bytes as {path}; give one of them another install_as"
    if "/" in rival:
        fix = "bring that legacy model under the record and install both together"
    elif rival in project.models:
        fix = f"install both together, once {rival} passes the gate"
    else:
        fix = f"list {rival} in pipeline.yaml and install both together, or remove it from the game"
    return f"it would change {path}, which {rival} also uses; {fix}"
