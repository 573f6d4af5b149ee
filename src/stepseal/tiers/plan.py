"""Which checks a project has, and in what order they may run."""

import re
from dataclasses import fields, replace
from graphlib import CycleError, TopologicalSorter

from stepseal.commands.watches import TRACKED_FILES, USER_FOLDER
from stepseal.engines.godot.command_line import godot_words
from stepseal.errors import UsageError
from stepseal.pipeline.game.installed import has_model_files, has_records
from stepseal.policy.project import Project
from stepseal.policy.sections.tiers import TIERS, CheckEntry
from stepseal.storage.paths import LEGACY_FILE, PIPELINE_FILE
from stepseal.tiers.check import Check
from stepseal.tiers.ready import ready_check
from stepseal.tiers.task_files import load_tasks, task_checks

_BUILT_IN = "stepseal"


def all_checks(project: Project) -> dict[str, Check]:
    """Every check by name, lower tiers first. Raises UsageError for a faulty declaration."""
    declared = [
        _from_settings(project, name, tier, entry)
        for tier, entries in project.tiers.by_name().items()
        for name, entry in entries.items()
    ]
    declared += task_checks(project.root, load_tasks(project.root))
    checks = _by_name(sorted(declared, key=_rank))
    for check in _built_in(project):
        name = f"{_BUILT_IN}:{check.name}" if check.name in checks else check.name
        checks[name] = replace(check, name=name)
    checks = {each.name: _resolved(each, checks) for each in sorted(checks.values(), key=_rank)}
    _refuse_cycles(checks)
    return checks


def checks_of_tier(checks: dict[str, Check], tier: str) -> list[Check]:
    return [check for check in checks.values() if _rank(check) <= TIERS.index(tier)]


def require_checks(project: Project, chosen: list[Check], tier: str) -> None:
    # The audit of a game with nothing installed would be a pass about nothing.
    if all(check.built_in == "audit" for check in chosen) and not (
        chosen and has_model_files(project)
    ):
        raise UsageError(
            f"{PIPELINE_FILE}: the tier {tier} has no checks; add one under `tiers: {tier}:`, "
            "or give a task in tasks/ a tier"
        )


def with_needs(checks: dict[str, Check], check: Check) -> list[Check]:
    """One check and all that it needs."""
    names, waiting = {check.name}, [check.name]
    while waiting:
        new = set(checks[waiting.pop()].needs) - names
        names |= new
        waiting += new
    return [each for each in checks.values() if each.name in names]


def find_check(checks: dict[str, Check], name: str) -> Check:
    by_address = {check.address: check for check in checks.values()}
    if found := checks.get(name) or by_address.get(name):
        return found
    known = f"the checks are {', '.join(checks)}" if checks else "add it under `tiers:`"
    raise UsageError(f"{PIPELINE_FILE}: there is no check called {name}; {known}")


def stages(checks: list[Check]) -> list[list[Check]]:
    """Groups to run one after another. Within a group only `needs` limits what runs at once."""
    groups: list[list[Check]] = []
    for tier in TIERS:
        of_tier = {check.name: check for check in checks if check.tier == tier}
        order = TopologicalSorter(dict.fromkeys(of_tier, ()))
        for check in of_tier.values():
            order.add(check.name, *(need for need in check.needs if need in of_tier))
        order.prepare()
        alone: list[Check] = []
        while order.is_active():
            group = []
            while ready := [of_tier[name] for name in order.get_ready()]:
                alone += [check for check in ready if check.alone]
                together = [check for check in ready if not check.alone]
                order.done(*(check.name for check in together))
                group += together
            if not group:
                group = [alone.pop(0)]
                order.done(group[0].name)
            groups.append(group)
    return groups


def _rank(check: Check) -> int:
    return TIERS.index(check.tier)


def _from_settings(project: Project, name: str, tier: str, entry: CheckEntry) -> Check:
    keys = {field.name for field in fields(Check)}.intersection(entry.__struct_fields__)
    check = Check(name, tier, PIPELINE_FILE, **{key: getattr(entry, key) for key in keys})
    if entry.uses:
        check = ready_check(project, check, entry.uses, entry.args)
    run = tuple(check.run)
    return replace(check, run=run, godot=godot_words(run, project.engine.command))


def _by_name(declared: list[Check]) -> dict[str, Check]:
    """A name that a lower tier has taken gets its tier in front, as in full:unit."""
    checks: dict[str, Check] = {}
    by_address: dict[str, Check] = {}
    for check in declared:
        if check.name in (USER_FOLDER, TRACKED_FILES):
            raise _fault(check, "has the name of a built-in check; rename it")
        name = check.address if check.name in checks else check.name
        if other := by_address.get(check.address) or checks.get(name):
            raise _fault(check, f"is also in {other.origin}; rename one")
        checks[name] = by_address[check.address] = replace(check, name=name)
        _refuse_bad_expressions(check)
    return checks


def _refuse_bad_expressions(check: Check) -> None:
    for key, pattern in (("expect", check.expect), ("forbid", check.forbid)):
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise _fault(
                check,
                f"has `{key}: {pattern}`, which is not a regular expression ({error}); "
                "put a backslash before any of ()[]*+? that is meant as text",
            ) from None


def _resolved(check: Check, checks: dict[str, Check]) -> Check:
    """Each need as a check's full name. The nearest tier wins when several have the name."""
    reachable = TIERS[_rank(check) :: -1]
    needs = []
    for name in check.needs:
        spellings = [*(f"{tier}:{name}" for tier in reachable), name]
        need = next((checks[each] for each in spellings if each in checks), None)
        if need is None:
            raise _fault(check, f"needs {name}, which is not a check; name one, or add it")
        if need.tier not in reachable:
            raise _fault(check, f"needs {name} of the higher tier {need.tier}; move one of them")
        needs.append(need.name)
    return replace(check, needs=tuple(needs))


def _refuse_cycles(checks: dict[str, Check]) -> None:
    try:
        TopologicalSorter({name: check.needs for name, check in checks.items()}).prepare()
    except CycleError as error:
        circle = error.args[1]
        raise _fault(
            checks[circle[0]], f"needs itself ({' -> '.join(circle)}); remove one of these needs"
        ) from None


def _fault(check: Check, what: str) -> UsageError:
    return UsageError(f"{check.origin}: the check {check.name} {what}")


def _built_in(project: Project) -> list[Check]:
    workloads = [f"workload:{name}" for name in project.workloads]
    has_models = project.models or (project.root / LEGACY_FILE).exists() or has_records(project)
    in_every_tier = [name for name, due in (("audit", has_models), ("verify", workloads)) if due]
    checks = [Check(name, "fast", _BUILT_IN, built_in=name) for name in in_every_tier]
    # Alone, since a workload may measure time.
    return checks + [
        Check(name, "full", _BUILT_IN, alone=True, built_in=name) for name in workloads
    ]
