"""The gate: a model passes only if every step that its level needs stands today."""

from collections.abc import Sequence
from typing import NamedTuple

from stepseal.gate.facts import Facts, Snapshot
from stepseal.gate.freshness import NOT_DONE, machine_work, why_stale
from stepseal.gate.recount import recount
from stepseal.gate.reviewers import review_rules
from stepseal.gate.table import LEVELS, PICTURED, STEPS
from stepseal.pipeline.names import step_label
from stepseal.policy.project import Model, Project
from stepseal.records.entry import FAILED
from stepseal.records.record import NewerRecord
from stepseal.storage.text import one_line

_COMMANDS = {
    13: "read {} --by WHO",
    14: "compare {} --by WHO",
    16: "mark test {} --check NAME",
    17: "mark film {}",
    18: "mark credits {} --write",
    19: "approve {} --by WHO --words TEXT",
}


class Refusal(NamedTuple):
    step: int
    reason: str


class Verdict(NamedTuple):
    model: str
    refusals: list[Refusal]

    @property
    def passed(self) -> bool:
        return not self.refusals

    def lines(self) -> list[str]:
        return [
            one_line(f"REFUSED {self.model}: {step_label(step)}: {reason}")
            for step, reason in self.refusals
        ]

    def as_json(self) -> dict[str, object]:
        refusals = [refusal._asdict() for refusal in self.refusals]
        return {"model": self.model, "passed": self.passed, "refusals": refusals}


def judge(project: Project, model: Model, level: str = "install") -> Verdict:
    return judge_facts(Facts(Snapshot(project), model), level)


def judge_all(project: Project, models: list[Model], level: str = "install") -> list[Verdict]:
    if len(models) == 1:
        return [judge(project, models[0], level)]
    from stepseal.process.parallel import in_shares

    return in_shares(_judge_share, (project, level), models)


def _judge_share(common: tuple[Project, str], models: Sequence[Model]) -> list[Verdict]:
    project, level = common
    snapshot = Snapshot(project)
    return [judge_facts(Facts(snapshot, model), level) for model in models]


def judge_facts(facts: Facts, level: str = "install") -> Verdict:
    name, fault = facts.model.name, facts.record_fault
    if fault is not None:
        fix = "" if isinstance(fault, NewerRecord) else f"; run `{command('build {}', name)}`"
        return Verdict(name, [Refusal(1, f"{fault}{fix}")])
    # The recount goes first: it reads the model's bytes, which then needn't be read again.
    recounted: dict[int, list[str]] = {}
    for number, reason in recount(facts):
        recounted.setdefault(number, []).append(reason)
    refusals = []
    for number in range(1, LEVELS[level] + 1):
        stale = why_stale(STEPS[number], facts)
        if number in recounted and (stale is None or number in (6, 9, 10)):
            refusals += [Refusal(number, reason) for reason in recounted[number]]
        elif stale is not None:
            refusals.append(Refusal(number, _with_fix(number, stale, facts)))
    return Verdict(name, refusals)


def next_command(number: int, facts: Facts) -> str:
    """What to type to fix a stale step, with {} for the model."""
    if number in PICTURED and machine_work(STEPS[number], facts):
        return "build {}"
    signed = number in review_rules(facts.project.settings).signed
    return _COMMANDS.get(number, "build {}") + " --key KEY" * signed


def command(template: str, *names: str) -> str:
    """A command line to show. Double quotes mean the same in every shell that people use."""
    words = [name if _is_one_word(name) else _quoted(name) for name in names]
    if any(name.startswith("-") for name in names):
        template = template.replace(" {}", "") + " -- {}"
    return "stepseal " + template.replace(" {}", "".join(f" {word}" for word in words))


def for_many(template: str, everyone: bool) -> str:
    """The command for more models than a line can name."""
    if template in ("build {}", "install {}"):
        return template
    return template.replace("{}", "--all" if everyone else "MODEL...")


def _is_one_word(name: str) -> bool:
    return all(char.isalnum() or char in "._-+@" for char in name)


def _quoted(name: str) -> str:
    return f"'{name}'" if any(char in name for char in "$`!") and "'" not in name else f'"{name}"'


def _with_fix(number: int, reason: str, facts: Facts) -> str:
    entry = facts.record.steps.get(number, {})
    if "; " in reason or (entry.get("status") == FAILED and reason == entry.get("reason")):
        return reason
    template = next_command(number, facts)
    if number in PICTURED and reason == NOT_DONE and template != "build {}":
        from stepseal.records.pictures import picture_path

        reason = f"nobody has read {picture_path(facts.record, number)}"
    return f"{reason}; run `{command(template, facts.model.name)}`"
