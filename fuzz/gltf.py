"""Fuzzes the glTF reader, the counter, the validator and step 8. Only GltfError may be raised.

pip install atheris .
PYTHONPATH=tests python fuzz/gltf.py -max_total_time=60
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["stepseal"]):
    import stepseal.gltf.validate.values  # noqa: F401  (else it loads late, uninstrumented)
    from stepseal.gltf.bundle import Bundle
    from stepseal.gltf.container import GltfError, parse
    from stepseal.gltf.count import count_triangles
    from stepseal.gltf.references import references
    from stepseal.gltf.validate import validate
    from stepseal.steps import validate as step_8
    from stepseal.steps.job import Job

from support.gltf_damage import GONE, changed, places, rich
from support.gltf_files import model
from support.gltf_packed import with_draco, with_meshopt

DRAFTS = [
    rich(),
    model(texture="embedded", skinned=True),
    model(instances=2, copies=2),
    with_draco(create_metadata=True),
    with_meshopt(),
]
ODD_VALUES = [
    *(GONE, None, True, [], {}, [0], [None], [[]], [{}], {"a": 0}, "", "\0", "\ud800", "data:"),
    *(0, 1, 2, 3, -1, 0.0, 1.0, 0.5, 2**16, 2**31, 2**32, 2**64, 10**400, 1e308, -1e39, 5e-324),
]
SHAPES = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]


def read(bundle: Bundle) -> None:
    report = validate(bundle)
    json.dumps([*report.errors, *report.warnings, *report.blockers], allow_nan=False)
    assert report.valid == (report.triangles is not None)
    with contextlib.suppress(GltfError):  # as the gate does: with no validation first
        document = parse(bundle.data, bundle.entry).document
        assert references(document) == report.references or not report.valid
        assert count_triangles(document) == report.triangles or not report.valid or report.blockers
    assert step_8.run(Job("model", {}, {"model": bundle})).failures or report.valid


def read_changed_draft(data: bytes) -> None:
    """Keeps the container and the JSON's syntax whole, to get past them."""
    choices = atheris.FuzzedDataProvider(data)
    draft = changed(choices.PickValueInList(DRAFTS))
    for _ in range(choices.ConsumeIntInRange(1, 3)):
        if choices.ConsumeIntInRange(0, 3) == 3:
            at = choices.ConsumeIntInRange(0, len(draft.binary) - 1)
            draft.binary[at] = choices.ConsumeIntInRange(0, 255)
            continue
        found = list(places(draft.document))[1:]
        (path, _), (other_path, other) = (choices.PickValueInList(found) for _ in range(2))
        cousins = [value for where, value in found if where[-1] == path[-1]]
        pool = choices.PickValueInList([ODD_VALUES, cousins, SHAPES, list(range(5120, 5127)), []])
        change = (path, choices.PickValueInList(pool)) if pool else (path, other)
        if not pool and isinstance(path[-1], str) and isinstance(other_path[-1], str):
            change = (*path[:-1], other_path[-1]), other  # a property from elsewhere
        draft = changed(draft, change)
    read(draft.bundle())


def test_one_input(data: bytes) -> None:
    if data.startswith((b"glTF", b"{")):
        read(Bundle("model.glb", {"model.glb": data}))
    else:
        read_changed_draft(data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        starts = [draft.glb() for draft in DRAFTS[1:]] + [bytes([n]) * 32 for n in range(40)]
        for index, start in enumerate(starts):
            Path(corpus, str(index)).write_bytes(start)
        atheris.Setup([*sys.argv, corpus, "-rss_limit_mb=1000", "-timeout=20"], test_one_input)
        atheris.Fuzz()
