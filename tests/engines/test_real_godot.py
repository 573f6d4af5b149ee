"""Against the Godot named in $STEPSEAL_GODOT. Most cases share one batch, as models do."""

from dataclasses import replace

import pytest
from support.gltf_files import LFS_POINTER, glb, model
from support.import_jobs import REAL_GODOT, SUFFIXES, corpus_models, job, warnings, with_part
from support.world import World

from stepseal.engines.godot import batch
from stepseal.engines.godot.program import find_godot
from stepseal.gltf.bundle import Bundle
from stepseal.steps.godot_import import run_batch

pytestmark = pytest.mark.godot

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


@pytest.fixture(scope="module")
def outcomes(root):
    names, jobs = zip(*cases(), strict=True)
    return dict(zip(names, run_batch(list(jobs), REAL_GODOT, root), strict=True))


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
        ("wrong case", "T/a.png, which is missing; the file is spelt T/A.png"),
        ("texture is a pointer", "Godot"),
        ("undecodable texture", "Godot"),
        ("texture that Godot skips", "Godot lost the colour texture"),
        ("meshopt", "requires EXT_meshopt_compression"),
        ("instances", "12 triangles, not 60"),
        ("dropped socket", "the socket hand"),
    ],
)
def test_a_broken_model_fails(outcomes, case, words):
    assert words in outcomes[case].failures[0]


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


def test_the_adapter_itself_is_not_fooled_even_where_a_good_model_was_before(root, outcomes):
    bundles = [*map(alone, BROKEN.values()), textured({}).bundle(), compressed().bundle()]
    *broken, missing, packed = batch.import_models(find_godot(REAL_GODOT, root), bundles)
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
def test_an_error_in_the_script_fails_at_once(root, tmp_path, monkeypatch, old, new):
    godot = find_godot(replace(REAL_GODOT, timeout=60), root)
    script = batch.files("stepseal.engines").joinpath(godot.adapter.script).read_text("utf-8")
    assert old in script
    (tmp_path / godot.adapter.script).write_text(script.replace(old, new), encoding="utf-8")
    monkeypatch.setattr(batch, "files", lambda package: tmp_path)
    (arrival,) = batch.import_models(godot, [model().bundle()])
    assert "SCRIPT ERROR" in arrival.fault


def test_a_project_that_names_godot_is_refused_until_godot_has_imported_its_models(tmp_path):
    world = World(tmp_path).add("barrel", texture="a.png").sealed()
    world.policy["engine"] = {"kind": "godot", "command": REAL_GODOT.command[0]}
    assert world.save().refused_steps("barrel") == [15]
    assert world.cli("build", "--json").json["ran"] == [{"model": "barrel", "step": 15}]
    assert world.refused_steps("barrel") == []
    (entry,) = (step for step in world.record("barrel")["steps"] if step["number"] == 15)
    assert entry["tool"]["outside"]["godot"][0] in "34"


@pytest.mark.corpus
def test_every_game_model_passes(corpus, root):
    jobs, drawn = zip(*corpus_models(corpus), strict=True)
    outcomes = run_batch(list(jobs), REAL_GODOT, root)
    assert [(each.failures, each.numbers["triangles"]) for each in outcomes] == [
        ([], count) for count in drawn
    ]
    assert len(outcomes) == 40
