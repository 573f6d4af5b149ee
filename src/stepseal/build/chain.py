"""A model's stale steps as one job, which a worker follows with no word from the parent.

The parent still builds each step's request in its turn, and takes a result only for an equal one.
So a wrong forecast costs another job, and never changes a record.
"""

import contextlib
import copy
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, cast

from stepseal.build.entries import found_in
from stepseal.build.executor import Chain, Done, Link, Request, Result
from stepseal.build.gather import Gatherer
from stepseal.errors import StepsealError
from stepseal.gate.freshness import applies
from stepseal.pipeline import MAKERS, STEPS
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.final import LOD_COLLISION
from stepseal.pipeline.step import Ref, Step
from stepseal.records.entry import Entry
from stepseal.records.record import Record
from stepseal.sources.foreign import is_converted
from stepseal.sources.imported import read_document
from stepseal.storage.digests import canonical_json
from stepseal.storage.files import Files


def plan_chain(
    first: Request, later: Sequence[Step], gatherer: Gatherer, is_due: Callable[[Step], bool]
) -> Chain:
    """`first`, then as many of the `later` steps as can be foreseen."""
    facts = gatherer.facts
    links, may_run = [Link(first, {}, True)], {STEPS[first.step].name}
    expected = None if STEPS[first.step].sealed else facts
    with contextlib.suppress(StepsealError, OSError):  # the step says so in its turn
        for step in filter(lambda step: applies(step, facts), later):
            due = is_due(step)
            if not (due or may_run & {*_watched(step)}):
                continue
            if not step.sealed:
                expected = expected or _as_built(facts, gatherer)
            known = facts if step.sealed or not expected else expected
            if step.can_be_foreseen(known):
                makers = {role: name for role, name in step.reads.items() if name in may_run}
                links.append(Link(gatherer.foreseen(step, known, makers), makers, due))
                may_run.add(step.name)
    kept = {name: gatherer.stored(facts, name) for link in links for name in link.makers.values()}
    return Chain(links, facts.record.steps, {name: ref for name, ref in kept.items() if ref})


def follow(chain: Chain, run: Callable[[Request], Result]) -> Done:
    """Runs each step that was stale, or whose files come out other than they were."""
    record = Record(chain.links[0].request.model, steps=dict(chain.entries))
    made, has_failed = dict(chain.made), False
    changed: set[str] = set()
    done: Done = []
    for link in chain.links:
        step = STEPS[link.request.step]
        if not (link.due or changed.intersection(_watched(step))):
            continue
        if (has_failed and not step.sealed) or not made.keys() >= {*link.makers.values()}:
            break
        request = link.request._replace(
            policy=link.request.policy | (step.options_from(record) if done else {}),
            bundles={role: made[name] for role, name in link.makers.items()} | link.request.bundles,
        )
        done.append((request, result := run(request)))
        if result.made:
            changed |= {step.name} if result.made.files != record.made(step.name) else set()
            made[step.name] = result.made
        record.steps[step.number] = _entry(step, json.loads(canonical_json(found_in(result))))
        has_failed |= bool(result.failures) and step.sealed
        if not record.is_valid or (result.failures and (step.stops_build or step.makes_files)):
            break
    return done


def _watched(step: Step) -> Iterable[str]:
    """The steps whose new files make it stale. An entry after the seal is bound to them all."""
    return step.reads.values() if step.sealed else (*step.reads.values(), MAKERS[-1].name)


def _as_built(facts: Facts, gatherer: Gatherer) -> Facts:
    """With the names that its files will most likely have, which say where it goes in the game."""
    copied = None if is_converted(facts.model.source) else facts.model.source
    own = gatherer.origin() if copied else Ref(facts.built_name, {facts.built_name: ""})
    extras = dict.fromkeys(LOD_COLLISION.extra_files(facts.model, own.entry), "")
    files = dict(sorted((own.files | extras).items()))
    found = {"numbers": {}, "inputs": facts.origin, "entry": own.entry}
    entries = {
        step.number: _entry(step, found | {"made": files if step is LOD_COLLISION else own.files})
        for step in MAKERS
    }
    expected = copy.copy(facts)
    expected.record = Record(facts.model.name, files, steps=entries)
    expected.document, expected.changed_files = {}, {}
    if copied:
        expected.document = read_document(facts.snapshot.files, copied)
        expected.built = _LikeSource(facts.project.root, copied)
    return expected


class _LikeSource(Files):
    """Levels of detail have the images of their source, and a forecast asks no more of them."""

    def __init__(self, root: Path, source: str) -> None:
        super().__init__(root)
        self._source = source

    def read(self, path: str, most: int | None = None) -> bytes:
        return super().read(self._source, most)


def _entry(step: Step, found: dict[str, Any]) -> Entry:
    """As much of one as a forecast reads. It is never stored."""
    return cast(Entry, {"name": step.name, "status": "unknown", **found})
