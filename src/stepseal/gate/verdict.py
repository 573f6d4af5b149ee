"""The gate: a model passes only if every step that its level needs stands today."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stepseal.errors import StepsealError
from stepseal.gate.freshness import machine_work, why_stale
from stepseal.pipeline import LEVELS, STEPS
from stepseal.pipeline.engine import GODOT_IMPORT
from stepseal.pipeline.facts import Facts, Snapshot, Stale, State
from stepseal.pipeline.step import DoneBy, Step
from stepseal.policy.project import Model, Project
from stepseal.records.names import step_label
from stepseal.records.record import NewerRecord
from stepseal.storage.text import one_line


class Refusal(NamedTuple):
    step: int
    reason: str


class Verdict(NamedTuple):
    model: str
    refusals: list[Refusal]
    lacks_settings: bool = False  # its record is from before import settings were sealed
    doing: str = ""  # what went wrong, when it was no step

    @property
    def passed(self) -> bool:
        return not self.refusals

    @property
    def first_reason(self) -> str | None:
        return self.refusals[0].reason if self.refusals else None

    def lines(self) -> list[str]:
        return [
            one_line(f"REFUSED {self.model}: {self.doing or step_label(step)}: {reason}")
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
    from stepseal.cores import in_shares

    return in_shares(_judge_share, (project, level), models)


def _judge_share(common: tuple[Project, str], models: Sequence[Model]) -> list[Verdict]:
    project, level = common
    snapshot = Snapshot(project)
    return [judge_facts(Facts(snapshot, model), level) for model in models]


def judge_facts(facts: Facts, level: str = "install", *, advise: bool = True) -> Verdict:
    """With `advise`, a reason that names no fix ends in the command that does the step again."""
    name, fault = facts.model.name, facts.record_fault
    if fault is not None:
        first = STEPS[min(STEPS)]
        stale = Stale(str(fault), has_fix=isinstance(fault, NewerRecord))
        reason = with_fix(first, stale, facts) if advise else stale.reason
        return Verdict(name, [Refusal(first.number, reason)])
    steps = [step for step in STEPS.values() if step.number <= LEVELS[level]]
    # The recount goes first: it reads the model's bytes, which then needn't be read again.
    recounts = [list(_recount(step, facts)) for step in steps]
    refusals = []
    for step, recounted in zip(steps, recounts, strict=True):
        why = why_stale(step, facts)
        if recounted and (why is None or step.recount_first):
            refusals += [Refusal(step.number, reason) for reason in recounted]
        elif why:
            reason = with_fix(step, why, facts) if advise else why.reason
            refusals.append(Refusal(step.number, reason))
    return Verdict(name, refusals, GODOT_IMPORT.lacks_settings(facts.record))


def _recount(step: Step, facts: Facts) -> Iterator[str]:
    model_file = facts.record.model_file
    try:
        yield from step.recount(facts) if model_file else ()
    except StepsealError as error:
        # A file that differs from its record has been refused for that already.
        if model_file not in facts.changed_files:
            yield str(error)


def with_fix(step: Step, stale: Stale, facts: Facts) -> str:
    if stale.has_fix:
        return stale.reason
    reason = stale.reason
    if step.needs_reader(facts) and not machine_work(step, facts):
        picture = step.picture_path(facts.record)
        is_new = stale.state is State.NOT_DONE
        reason = f"nobody has read {picture}" if is_new else f"{reason}; open {picture}"
    if step.needs_reader(facts) and (cause := step.why_needed(facts)):
        reason = f"{cause}, and {reason}"
    return f"{reason}; run `{command(next_command(step, facts), facts.model.name)}`"


def next_command(step: Step, facts: Facts) -> str:
    """What to type to fix a stale step, with {} for the model."""
    if step.done_by is DoneBy.READER and machine_work(step, facts):
        return Step.next_command
    signed = step.number in facts.project.reviews.signed
    return step.command_for(facts) + " --key KEY" * signed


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
    """Where double quotes would let the name expand: for PowerShell on Windows, else for sh."""
    if sys.platform == "win32":
        expands, literal = '$`"', "'" + name.replace("'", "''") + "'"
    else:
        expands, literal = '$`"!\\', shlex.quote(name)
    return literal if any(char in name for char in expands) else f'"{name}"'
