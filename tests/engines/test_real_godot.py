"""Against Godot 4 and Godot 3. Most cases share one batch, as models do."""

from dataclasses import replace

import pytest
from support.gltf_files import LFS_POINTER, glb, model
from support.import_jobs import (
    REAL_GODOT,
    REAL_GODOT3,
    SUFFIXES,
    collider_on_mesh,
    corpus_models,
    fan,
    job,
    one_instance,
    single_root,
    warnings,
    with_clips,
    with_part,
)
from support.world import World

from stepseal.engines.godot import batch
from stepseal.engines.godot.program import find_godot
from stepseal.engines.godot.scratch import Placed
from stepseal.gltf.bundle import Bundle
from stepseal.steps.godot_import import run, run_batch

BROKEN = {"truncated": glb()[:300], "empty": b"", "pointer": LFS_POINTER}
SOCKETS = ["hand.r", "Hand Slot.001", "mixamorig:LeftHand02", "spare_wheel"]


def alone(data):
    return Bundle("model.glb", {"model.glb": data})


def textured(beside):
    draft = model(texture="T/a.png")
    (image,) = draft.beside.values()
    draft.beside = {path: data or image for path, data in beside.items()}
    return draft


def undecodable():
    """Its embedded image has lost its header. Godot 3.6 puts an empty texture in its place."""
    return alone(model(texture="embedded").bundle("a.glb").data.replace(b"IHDR", b"JUNK"))


def compressed():
    """Declares meshopt, and has nothing in the buffer that an engine without it would read."""
    draft = model()
    draft.use("EXT_meshopt_compression", required=True)
    draft.document["bufferViews"][0]["buffer"] = draft.add("buffers", {"byteLength": 96})
    return draft


def with_bone(name):
    draft = model(skinned=True)
    draft.document["nodes"][1]["name"] = name
    return draft


def cases():
    yield "healthy", job(model(20, texture="T/a.png", skinned=True, copies=3).bundle("a.gltf"))
    yield "odd file name", job(model().bundle("Tür 1%.glb"))
    yield "missing texture", job(textured({}))
    yield "wrong case", job(textured({"T/A.png": None}))
    yield "texture is a pointer", job(textured({"T/a.png": LFS_POINTER}))
    yield "undecodable texture", job(undecodable())
    yield "texture that Godot skips", job(model(texture=".hidden/a.png").bundle())
    yield "meshopt", job(compressed())
    yield "instances", job(model(instances=5))
    yield "dropped socket", job(with_part("Guides-noimp", child="hand"), "hand")
    # Both call their material Paint. If they shared it, one would lose its texture.
    yield "plain paint", job(model().bundle("a.glb"))
    yield "textured paint", job(model(texture="embedded").bundle("b.glb"))
    for name, data in BROKEN.items():
        yield name, job(alone(data))
    for name in SOCKETS:
        yield f"node {name}", job(model(sockets=[name]), name)
        yield f"bone {name}", job(with_bone(name), name)
    for name, mesh, *_ in SUFFIXES:
        yield (
            name,
            job(with_part(name, mesh=mesh, child="Inner"), *["Inner"] * ("noimp" not in name)),
        )


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("a project é")


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(REAL_GODOT, marks=pytest.mark.godot, id="godot4"),
        pytest.param(REAL_GODOT3, marks=pytest.mark.godot3, id="godot3"),
    ],
)
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def outcomes(root, engine):
    named = dict(cases()) | (dict(cases_for_godot4()) if engine is REAL_GODOT else {})
    jobs = [
        replace(each, bundles={"model": in_folder(each.bundle, n)})
        for n, each in enumerate(named.values())
    ]
    return dict(zip(named, run_batch(jobs, engine, root), strict=True))


def in_folder(bundle, number):
    """Models that want one path would each need a start of the engine."""
    return Bundle(
        f"m{number}/{bundle.entry}", {f"m{number}/{p}": d for p, d in bundle.files.items()}
    )


def placed(bundles):
    moved = (in_folder(bundle, number) for number, bundle in enumerate(bundles))
    return [Placed(bundle.entry, bundle.files) for bundle in moved]


def cases_for_godot4():
    yield "fan", job(fan([0, 1, 2, 3]))
    yield "collider", job(collider_on_mesh())
    yield "one instance", job(one_instance(5))
    yield "single root", job(single_root(), "Body", "grip")
    yield "socket clash", job(model(sockets=["hand.r", "hand_r"]), "hand.r", "hand_r")
    yield "mesh and bone", job(model(name="Top", skinned=True), "Top")
    yield "renamed", job(with_clips("walk_loop", "loop_jump", "a.b[1]", material="leaf_alpha"))


def test_builtin_gives_the_verdict_and_the_names_of_godot_4(outcomes, engine):
    if engine is REAL_GODOT3:
        pytest.skip("builtin follows Godot 4")
    for name, each in [*cases(), *cases_for_godot4()]:
        real, forecast = outcomes[name], run(each)
        if name not in ("texture is a pointer", "undecodable texture"):  # step 8 refuses these
            assert bool(real.failures) == bool(forecast.failures), name
        if not real.failures:
            for numbers in (real.numbers, forecast.numbers):
                numbers["scene"].pop("bounds")
            for key in ("scene", "sockets", "texture_sizes"):
                assert real.numbers[key] == forecast.numbers[key], name


@pytest.mark.parametrize(
    ("case", "triangles"),
    [("healthy", 60), ("odd file name", 12), ("plain paint", 12), ("textured paint", 12)],
)
def test_a_healthy_model_passes_beside_broken_ones(outcomes, case, triangles):
    outcome = outcomes[case]
    assert (outcome.failures, warnings(outcome), outcome.numbers["triangles"]) == (
        [],
        [],
        triangles,
    )
    assert outcome.outside["godot"][0] in "34"


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("truncated", "cut short"),
        ("empty", "empty"),
        ("pointer", "git lfs pull"),
        ("missing texture", "T/a.png, which is missing"),
        ("wrong case", "T/a.png, which is missing; the file is spelt"),
        ("texture is a pointer", "Godot"),
        ("undecodable texture", "Godot"),
        ("meshopt", "requires EXT_meshopt_compression"),
        ("instances", "12 triangles, not 60"),
        ("dropped socket", "the socket hand"),
    ],
)
def test_a_broken_model_fails(outcomes, case, words):
    assert words in outcomes[case].failures[0]


def test_an_image_in_a_hidden_folder_is_lost_in_godot_3_alone(outcomes, engine):
    failures = outcomes["texture that Godot skips"].failures
    assert ["lost the colour texture" in line for line in failures] == [True] * (
        engine is REAL_GODOT3
    )


@pytest.mark.parametrize("kind", ["node", "bone"])
@pytest.mark.parametrize("name", SOCKETS)
def test_a_renamed_socket_is_found(outcomes, kind, name):
    outcome = outcomes[f"{kind} {name}"]
    assert not outcome.failures and outcome.numbers["sockets"][name]


@pytest.mark.parametrize(("name", "mesh", "triangles", "words"), SUFFIXES)
def test_godot_does_to_a_suffix_what_we_say(outcomes, name, mesh, triangles, words):
    outcome = outcomes[name]
    assert (outcome.failures, outcome.numbers["triangles"]) == ([], triangles)
    assert [words in line for line in warnings(outcome)] == [True] * bool(words)


def test_the_adapter_itself_is_not_fooled_even_where_a_good_model_was_before(root, engine):
    bundles = [*map(alone, BROKEN.values()), textured({}).bundle(), compressed().bundle()]
    *broken, missing, packed = batch.import_models(find_godot(engine, root), placed(bundles))
    for arrival in broken:  # Godot 3.6 reports JSON that it can't parse as a script error
        assert "could not load the scene" in arrival.fault or "SCRIPT ERROR" in arrival.fault
    assert missing.fault or not missing.textured
    assert packed.fault or not packed.triangles


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("func _survey(path):", "func _survey(path:", id="parse error"),
        pytest.param(
            "\tfor number in", "\t[][root.get_index()].x()\n\tfor number in", id="in _init"
        ),
        pytest.param('\t\treport["triangles"]', "\t\tmesh.nothing()\n\t\treport.a", id="in a call"),
    ],
)
def test_an_error_in_the_script_fails_at_once(root, engine, tmp_path, monkeypatch, old, new):
    godot = find_godot(engine, root)
    # The probe fails before it loads a model, or in doing so; only the last needs an import.
    if "nothing" not in new:
        godot = replace(
            godot, adapter=replace(godot.adapter, import_arguments=lambda _: ["--version"])
        )
    script = batch.files("stepseal.engines.godot").joinpath(godot.adapter.script).read_text("utf-8")
    assert old in script
    (tmp_path / godot.adapter.script).write_text(script.replace(old, new), encoding="utf-8")
    monkeypatch.setattr(batch, "files", lambda package: tmp_path)
    (arrival,) = batch.import_models(godot, placed([model().bundle()]))
    assert "SCRIPT ERROR" in arrival.fault


def test_a_project_that_names_godot_is_refused_until_godot_has_imported_its_models(
    tmp_path, engine
):
    world = World(tmp_path).add("barrel", texture="a.png").sealed()
    world.policy["engine"] = {"kind": "godot", "command": engine.command[0]}
    assert world.save().refused_steps("barrel") == [15]
    assert world.cli("build", "--json").json["ran"] == [{"model": "barrel", "step": 15}]
    assert world.refused_steps("barrel") == []
    (entry,) = (step for step in world.record("barrel")["steps"] if step["number"] == 15)
    assert entry["tool"]["outside"]["godot"][0] in "34"


@pytest.mark.corpus
def test_every_game_model_passes(corpus, root, engine):
    jobs, drawn = zip(*corpus_models(corpus), strict=True)
    outcomes = run_batch(list(jobs), engine, root)
    assert [(each.failures, each.numbers["triangles"]) for each in outcomes] == [
        ([], count) for count in drawn
    ]
    assert len(outcomes) == 40
