"""What the gate works out again from the files, whatever the record says."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

from stepseal.errors import StepsealError
from stepseal.gate.facts import Facts
from stepseal.gate.inputs import policy_of
from stepseal.gate.table import STEPS
from stepseal.gltf.count import count_triangles
from stepseal.gltf.sockets import missing_sockets
from stepseal.policy.project import Model
from stepseal.sources.imported import built_layout, read_document, referenced_paths

Finding = tuple[int, str]


def recount(facts: Facts) -> Iterator[Finding]:
    model_file = facts.record.model_file
    if model_file is None:
        return
    for number, check in ((2, _source), (6, _family), (9, _cap), (10, _sockets), (11, _files)):
        try:
            yield from ((number, reason) for reason in check(facts, model_file))
        except StepsealError as error:
            # A file that differs from its record has been refused for that already.
            if model_file not in facts.spoilt_files:
                yield number, str(error)


def triangle_count(document: Mapping[str, Any]) -> int:
    return max(count_triangles(document))


def over_cap(count: int, cap: int) -> str:
    return f"it has {count} triangles, over the cap of {cap}; reduce the model"


def built_name(model: Model) -> str:
    """The file name that step 2 gives the model."""
    return model.entry_name or posixpath.basename(model.source or f"{model.name}.glb")


def _cap(facts: Facts, model_file: str) -> Iterator[str]:
    count, cap = triangle_count(facts.document), facts.model.model_class.cap
    if count > cap:
        yield over_cap(count, cap)


def _sockets(facts: Facts, model_file: str) -> Iterator[str]:
    yield from missing_sockets(facts.document, facts.model.model_class.sockets)


def _files(facts: Facts, model_file: str) -> Iterator[str]:
    model, folder = facts.model, posixpath.dirname(model_file)
    levels = [f"lod{level}" for level, _ in enumerate(model.model_class.lods, 1)]
    expected = {
        *(posixpath.join(folder, f"{model.name}.{kind}.glb") for kind in (*levels, "collision")),
        *referenced_paths(facts.document, model_file),
        model_file,
    }
    if not facts.stands_alone and posixpath.basename(model_file) != built_name(model):
        yield f"expected the model to be {built_name(model)}, got {model_file}"
    for name in sorted(expected.symmetric_difference(facts.record.files)):
        yield f"{name} is {'missing from' if name in expected else 'not expected in'} the record"


def _source(facts: Facts, model_file: str) -> Iterator[str]:
    """Under `keep` the built files are the source's, and no reference has gone unrecorded."""
    model, record = facts.model, facts.record
    if model.source is None or facts.stands_alone or 2 not in record.steps:
        return
    origin = facts.origin
    if origin != record.steps[2]["inputs"]:
        return
    same_bytes = origin[model.source] == facts.built.digest(facts.path_of(model_file))
    document = facts.document if same_bytes else read_document(facts.snapshot.files, model.source)
    if {model.source, *referenced_paths(document, model.source)} != origin.keys():
        yield f"{model.source} doesn't reference the files that were recorded"
    elif model.geometry == "keep":
        for path, name in built_layout(document, model.source, origin, model.entry_name).items():
            if record.files.get(name) != origin[path]:
                yield f"{facts.path_of(name)} is not a copy of {path}"


def _family(facts: Facts, model_file: str) -> Iterator[str]:
    policy = policy_of(STEPS[6], facts)
    if policy.get("family") and 6 in facts.record.steps:
        from stepseal.gate.family import family_refusals

        try:
            yield from family_refusals(policy, facts.document, facts.record.steps[6]["numbers"])
        except (AttributeError, LookupError, TypeError):
            # An installed copy's table comes from its record, and may be anything.
            yield "the record's table of the family is malformed"
