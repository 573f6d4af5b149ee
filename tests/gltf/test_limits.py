"""Past a limit, the refusal comes before the memory is spent."""

import os
import tracemalloc

import pytest
from support import gltf_giants as giants
from support.gltf_files import model
from support.world import World

from stepseal.gltf import limits
from stepseal.gltf.on_disk import read_and_validate
from stepseal.gltf.validate import validate
from stepseal.steps import validate as step
from stepseal.steps.job import Job

GIANTS = {
    "one accessor": (lambda: giants.vertices(2**31), "in one piece"),
    "many accessors": (lambda: giants.vertices(10**7, accessors=5), "all-zero data, and"),
    "instances": (lambda: giants.instances(limits.INSTANCES + 1), "GPU instances"),
    "drawn triangles": (lambda: giants.instances(30_000, triangles=1000), "30,000,000 triangles"),
    "parts": (lambda: giants.copies(400, primitives=400), "160,000 parts"),
    "ladder": (lambda: giants.ladder(60), "NODE_PARENT_OVERRIDE"),
    "chain": (lambda: giants.chain(limits.NODE_DEPTH + 1), "levels of nodes"),
    "nesting": (lambda: giants.nested(limits.JSON_DEPTH + 1), "nests deeper"),
    "objects": (lambda: giants.extras([{}] * limits.JSON_OBJECTS), "1,000,000 objects"),
    "wide image": (lambda: giants.image(limits.IMAGE_SIDE + 1, 1), "scale it down"),
    "large image": (lambda: giants.image(16_000, 16_000), "scale it down"),
    "many images": (lambda: giants.image(8192, 8192, uses=40), "pixels in its images"),
    "meshopt": (lambda: giants.meshopt(10**9), "in one piece"),
    "draco faces": (lambda: giants.draco(5 * 10**6, 3), "5,000,000"),
    "draco vertices": (lambda: giants.draco(1, 5 * 10**6), "5,000,000"),
}


@pytest.mark.parametrize(("make", "words"), GIANTS.values(), ids=GIANTS)
def test_a_small_file_that_claims_too_much_is_refused_in_little_memory(make, words):
    job = Job("model", {}, {"model": make().bundle()})
    tracemalloc.start()
    try:
        (failure,) = step.run(job).failures
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert words in failure and peak < 30 << 20


@pytest.mark.parametrize(
    "draft",
    [
        giants.chain(limits.NODE_DEPTH),
        giants.nested(limits.JSON_DEPTH),
        giants.extras('"[{\\' * 1000),
        giants.instances(limits.PARTS),
        giants.image(16_384, 8192),
    ],
)
def test_a_model_at_a_limit_is_valid(draft):
    report = validate(draft.bundle())
    assert report.errors + report.blockers == []


@pytest.mark.parametrize(
    "extras", [b"[" * 100_000 + b"]" * 100_000, b"[%s0]" % (b"0," * 10**7)], ids=["deep", "long"]
)
def test_json_that_would_swamp_the_parser_is_refused(extras, tmp_path):
    (tmp_path / "a.gltf").write_bytes(b'{"asset": {"version": "2.0"}, "extras": %s}' % extras)
    assert [issue.code for issue in read_and_validate(tmp_path / "a.gltf").report.errors] == [
        "LIMIT_EXCEEDED"
    ]


@pytest.mark.parametrize("swollen", ["a.gltf", "a.bin"])
def test_a_file_past_the_limit_is_refused_unread(swollen, tmp_path, monkeypatch):
    world = World(tmp_path).add("barrel")
    world.policy["models"]["barrel"]["source"] = "art/a.gltf"
    world.save()
    source = model().write(tmp_path / "art/a.gltf")
    os.truncate(source.with_name(swollen), limits.FILE_BYTES + 1)
    hashed = []
    monkeypatch.setattr(
        "stepseal.storage.files.digest_file", lambda p: hashed.append(p) or "0" * 64
    )
    assert [issue.code for issue in read_and_validate(source).report.errors] == ["LIMIT_EXCEEDED"]
    assert "over the limit" in world.cli("build", "--json").json["failed"][0]["reason"]
    assert not any(path.endswith(swollen) for path in hashed)
