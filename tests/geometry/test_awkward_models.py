"""Valid models of every kind go through the geometry steps, and come out valid."""

import numpy as np
import pytest
from support import gltf_files
from support.khronos import khronos_answers
from support.solids import (
    Scene,
    ball,
    box,
    carve,
    corners,
    corpus_models,
    file_pass,
    lods,
    run_step,
    sheet,
    together,
    unwelded,
)

from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import parse
from stepseal.gltf.references import references

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], float), np.array([(0, 1, 2)])
POINT = np.zeros((3, 3)), TRIANGLE[1]
LINE = np.array([(0, 0, 0), (1, 0, 0), (2, 0, 0)], float), TRIANGLE[1]


def placed(shape, **node):
    scene = Scene()
    scene.part("Part", shape, **node)
    return scene


def beside_a_ball(shape, **node):
    scene = Scene(ball())
    scene.part("Odd", shape, **node)
    return scene


def with_mode(mode):
    scene = beside_a_ball(ball(48, at=(0.9, 0, 0)))
    scene.document["meshes"][1]["primitives"][0]["mode"] = mode
    return scene


def quantized():
    scene = beside_a_ball(box(), scale=[0.01] * 3)
    scene.use("KHR_mesh_quantization", required=True)
    positions = np.hstack([box(200)[0], np.zeros((8, 1))])
    attributes = scene.document["meshes"][1]["primitives"][0]["attributes"]
    bounds = {"min": [-100] * 3, "max": [100] * 3}
    attributes["POSITION"] = scene.accessor(positions, "i1", type="VEC3", **bounds)
    attributes["NORMAL"] = scene.accessor(positions * 0.73, "i1", type="VEC3", normalized=True)
    for view in scene.document["bufferViews"][-2:]:
        view["byteStride"] = 4
    return scene


def backslash_in_a_uri():
    draft = gltf_files.model(200, texture="Textures/a b.png")
    draft.document["images"][0]["uri"] = "Textures\\a%20b.png"
    return draft


def two_scenes():
    scene = Scene(ball())
    scene.part("Elsewhere", ball(400))
    scene.add("scenes", {"nodes": [scene.document["scenes"][0]["nodes"].pop()]})
    return scene


def with_foreign_data():
    scene = Scene(ball())
    scene.use("ACME_outline")
    outline = {"ACME_outline": {"indices": scene.accessor([0, 1], "u2")}}
    scene.document["meshes"][0]["primitives"][0]["extensions"] = outline
    return scene


AWKWARD = {
    "one triangle": lambda: Scene(TRIANGLE),
    "flat": lambda: Scene(sheet()),
    "flat and tilted": lambda: placed(sheet(), rotation=[0.1, 0.7, 0.1, 0.7]),
    "both sides of a sheet": lambda: Scene(together(sheet(), (sheet()[0], sheet()[1][:, ::-1]))),
    "a needle": lambda: Scene(box((100, 0.01, 0.01))),
    "tiny": lambda: Scene(ball(size=1e-6)),
    "huge": lambda: Scene(ball(size=1e7)),
    "far away": lambda: placed(ball(), translation=[1e5, 1e5, -1e5]),
    "too far for float32": lambda: placed(ball(size=0.01), translation=[1e7, 1e7, 1e7]),
    "mirrored": lambda: placed(ball(), scale=[-1, 1, 1]),
    "squashed flat": lambda: placed(ball(), scale=[1, 0, 1]),
    "a part of zero scale": lambda: beside_a_ball(ball(), scale=[0, 0, 0]),
    "a face that is a point": lambda: beside_a_ball(POINT),
    "a face that is a line": lambda: beside_a_ball(LINE),
    "a face on one vertex": lambda: beside_a_ball((TRIANGLE[0], np.zeros((1, 3), int))),
    "every face twice": lambda: Scene(together(ball(), ball())),
    "unwelded": lambda: Scene(unwelded(ball())),
    "points": lambda: with_mode(0),
    "lines": lambda: with_mode(1),
    "a strip": lambda: with_mode(5),
    "a fan": lambda: with_mode(6),
    "morphed": lambda: beside_a_ball(ball(at=(0.5, 0, 0)), morph=ball()[0]),
    "skinned": lambda: gltf_files.model(200, skinned=True, texture="embedded"),
    "instanced": lambda: gltf_files.model(200, instances=3),
    "a shared mesh": lambda: gltf_files.model(200, copies=3),
    "quantized": quantized,
    "a backslash in a URI": backslash_in_a_uri,
    "two scenes": two_scenes,
}


def through_the_steps(bundle):
    """Each model file made under `keep` and under `rewrite`, with what it references."""
    carved = carve(bundle, target=150).made
    tidied = file_pass(carved, snap=True).made
    outcomes = [
        run_step("gaps", bundle),
        run_step("carve", bundle, geometry="keep", hidden_share=None),
        run_step("file_pass", bundle, geometry="keep"),
        run_step("class_fields", tidied),
        kept := lods(bundle),
        rewritten := lods(tidied),
    ]
    assert [line for outcome in outcomes for line in outcome.failures] == []
    return [
        Bundle(path, made.files)
        for made, old in ((kept.made, bundle.files), (rewritten.made, ()))
        for path in made.files
        if path.endswith((".glb", ".gltf")) and path not in old
    ]


@pytest.mark.parametrize("case", AWKWARD)
def test_every_file_made_is_valid_and_draws_something(case):
    made = through_the_steps(AWKWARD[case]().bundle())
    assert len(made) == 7
    for bundle in made:
        assert run_step("validate", bundle).failures == [], bundle.entry


def test_a_rewrite_undoes_quantization_and_moves_nothing():
    before = quantized().bundle()
    after = file_pass(before).made
    assert "extensionsUsed" not in parse(after.data).document
    assert np.array_equal(corners(before), corners(after))


def test_an_extension_that_no_rewrite_can_carry_does_not_stop_a_kept_model():
    made = lods(with_foreign_data()).made
    assert (
        "extensions"
        not in parse(made.files["model.lod1.glb"]).document["meshes"][0]["primitives"][0]
    )
    assert run_step("validate", Bundle("model.lod1.glb", made.files)).failures == []


def khronos_errors(bundles):
    cases = [
        (b.entry, {b.entry: b.data} | {r: b.read(r) for r in references(parse(b.data).document)})
        for b in bundles
    ]
    answers = khronos_answers(cases)
    return {b.entry: said[0] for b, said in zip(bundles, answers, strict=True) if said[0]}


@pytest.mark.npm
@pytest.mark.corpus
def test_the_khronos_validator_accepts_all_that_is_made(corpus):
    sources = [*corpus_models(corpus, ("game", "corner")).values()]
    sources = [bundle for bundle in sources if not run_step("validate", bundle).failures]
    assert len(sources) > 65
    sources += [make().bundle() for make in AWKWARD.values()]
    assert khronos_errors([made for bundle in sources for made in through_the_steps(bundle)]) == {}
