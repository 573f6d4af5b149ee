"""What a step would read if it ran now. Its entry holds the same, as of when it did run."""

from stepseal.errors import StepsealError
from stepseal.gate.facts import Facts
from stepseal.gate.policies import Slice
from stepseal.gate.table import DOES_NOT_APPLY, LAST_SEALED, Step
from stepseal.pipeline.names import STEP_NAMES, step_label
from stepseal.sources.imported import source_digest
from stepseal.storage.digests import digest_table, digest_text

FROM_ORIGIN = (1, 2, 12)
_BOUND_TO_MANIFEST = (13, 14, 18, 19)
_MAX_CHECK_BYTES = 16 << 20


class Waiting(StepsealError):
    """An earlier step hasn't made the files that this one looks at."""


def applies(step: Step, facts: Facts) -> bool:
    return (step.number, facts.model.model_class.kind) not in DOES_NOT_APPLY


def policy_of(step: Step, facts: Facts) -> Slice:
    if not applies(step, facts):
        return {}
    if step.number == 9 and facts.stands_alone and 9 in facts.record.steps:
        return facts.record.steps[9]["policy"]  # the recount holds a copy to today's cap
    if step.number != 6:
        return step.policy(facts.project, facts.model)
    # The family's table is policy too, though it stands in the kit.
    if facts.stands_alone and facts.model.spec and 6 in facts.record.steps:
        return facts.record.steps[6]["policy"]
    recipe = facts.recipe if facts.model.spec else None
    return {
        "name": facts.model.name,
        "family": recipe.family if recipe else None,
        "base": recipe.spec.get("base") if recipe and recipe.family else None,
    }


def inputs_of(step: Step, facts: Facts) -> dict[str, str]:
    """Digests by name. Raises when one of them can't be had."""
    number, record = step.number, facts.record
    inputs: dict[str, str] = {}
    if number in FROM_ORIGIN:
        inputs.update(_origin(number, facts))
    elif number in _BOUND_TO_MANIFEST:
        inputs["the manifest"] = record.manifest
    elif number <= LAST_SEALED and applies(step, facts):
        for maker in step.reads.values():
            inputs[output_name(maker)] = output_of(facts, maker)
        for path in facts.model.model_class.checks.get(number, ()):
            inputs[path] = digest_text(facts.snapshot.files.read(path, _MAX_CHECK_BYTES))
        if number == 4:
            inputs["the wearer"] = _wearer(facts)
    return inputs


def output_name(maker: int) -> str:
    return f"the output of {STEP_NAMES[maker - 1]}"


def output_of(facts: Facts, maker: int) -> str:
    made = facts.record.steps.get(maker, {}).get("made")
    if made is None:
        raise Waiting(f"waits for {step_label(maker)}")
    return digest_table(made)


def _origin(number: int, facts: Facts) -> dict[str, str]:
    if facts.stands_alone:
        return facts.record.steps.get(number, {}).get("inputs", {})
    source = facts.model.source
    if number == 1 and source is not None:
        return {source: source_digest(facts.snapshot.files, source)}
    return facts.origin


def _wearer(facts: Facts) -> str:
    if facts.stands_alone:
        return facts.record.steps.get(4, {}).get("inputs", {}).get("the wearer", "")
    wearer = facts.snapshot.wearer(str(facts.model.wearer))
    try:
        return output_of(wearer, 7)
    except Waiting:
        raise Waiting(f"waits for its wearer {wearer.model.name} to be built") from None
