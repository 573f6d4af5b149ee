"""Steps 13, 14 and 16 to 19, which somebody vouches for."""

import pytest
from PIL import Image
from support.gltf_files import write_model
from support.world import World

from stepseal.pipeline.credits import is_credited


@pytest.fixture
def world(tmp_path):
    return World(tmp_path).add("barrel")


def test_an_unread_model_is_refused_at_step_13_alone(world):
    picture = world.build().unread[0][2]
    ran = world.cli("gate")
    assert ran.code == 1
    assert ran.out.splitlines()[0] == (
        f"REFUSED barrel: step 13 sheets: nobody has read {picture}; "
        "run `stepseal read barrel --by WHO`"
    )
    assert world.refused_steps("barrel") == [13] and (world.root / picture).is_file()


def test_nobody_can_read_what_is_unbuilt_or_stale(world):
    assert world.cli("read", "barrel", "--by", "reviewer").code == 1
    world.build()
    write_model(world.root / "art/barrel.glb", 24)
    ran = world.cli("read", "barrel", "--by", "reviewer")
    assert ran.code == 1 and "art/barrel.glb has changed" in ran.out


@pytest.mark.parametrize(
    "call",
    [
        ["read", "--by", "reviewer"],
        ["read", "barrel"],
        ["read", "barrel", "--by", " "],
        ["read", "barel", "--by", "reviewer"],
        ["approve", "barrel", "--by", "owner", "--words", ""],
        ["mark", "credits"],
        ["gate", "--level", "some"],
    ],
)
def test_a_wrong_call_is_exit_2_and_records_nothing(world, call):
    world.build()
    before = world.snapshot()
    ran = world.cli(*call)
    assert (ran.code, ran.err.count("\n")) == (2, 1) and world.snapshot() == before


def test_a_rejection_holds_through_a_build_until_it_is_read_again(world):
    world.sealed().cli("reject", "barrel", "--by", "owner", "--note", "The lid floats.")
    assert world.build().ran == []
    assert world.refusals("barrel") == [(13, "rejected by owner: The lid floats.")]
    world.cli("read", "barrel", "--by", "owner")
    assert world.refusals("barrel") == []


def test_a_model_that_replaces_another_needs_a_comparison(world):
    world.add("keg", entry={"replaces": {"model": "barrel"}}, triangles=24).sealed()
    assert (world.refused_steps("barrel"), world.refused_steps("keg")) == ([], [14])
    assert world.cli("compare", "keg", "--by", "helper", "--agent").code == 0
    assert world.refusals("keg") == [] and world.record("keg")["steps"][13]["agent"] is True


def test_a_model_climbs_to_approved_and_falls_with_its_evidence(world):
    check = {"run": ["python", "-c", "pass"], "inputs": ["game/models/**/*.glb"]}
    world.policy["tiers"] = {"fast": {"loads": check}}
    world.save().installed()
    assert world.refused_steps("barrel", "approved") == [16, 17, 18, 19]
    assert world.cli("mark", "test", "barrel", "--check", "loads").code == 1
    assert world.cli("mark", "credits", "barrel").code == 1
    assert world.process("stepseal", "run", "fast").code == 0
    for mark in (["test", "--check", "loads"], ["film"], ["credits", "--write"]):
        assert world.cli("mark", *mark, "barrel").code == 0
    with Image.open(world.root / "models/barrel.film.gif") as film:
        assert film.n_frames > 10
    assert world.cli("gate", "--level", "game").code == 0
    assert world.cli("gate", "--level", "approved").code == 1
    assert world.cli("approve", "barrel", "--by", "owner", "--words", "Ship it.").code == 0
    assert world.cli("gate", "--level", "approved").code == 0

    world.write("CREDITS.md", "Nobody.")
    world.write("models/barrel.film.gif", b"another film")
    del world.policy["tiers"]
    assert world.save().refused_steps("barrel", "approved") == [16, 17, 18]
    write_model(world.root / "art/barrel.glb", 24)
    assert world.sealed().refused_steps("barrel", "approved") == [16, 17, 18, 19]


def test_a_film_kept_beside_the_records_is_shared_and_still_bound(world):
    film = world.sealed().write("models/camp.film.gif", b"GIF89a of the camp")
    assert world.cli("mark", "film", "--all", "--file", str(film)).code == 0
    assert list(film.parent.glob("*.film.*")) == [film]
    assert 17 not in world.refused_steps("barrel", "game")
    film.write_bytes(b"GIF89a of another camp")
    assert 17 in world.refused_steps("barrel", "game")


@pytest.mark.parametrize("who", [["helper"], ["owner", "--agent"], ["Model-Labelled"]])
def test_an_agent_never_approves(world, who):
    world.build()
    world.cli("read", "barrel", "--by", "helper", "--agent")
    assert world.cli("approve", "barrel", "--words", "Fine.", "--by", *who).code == 1
    assert 19 in world.refused_steps("barrel", "approved")


def test_credits_are_added_in_the_files_own_encoding(world):
    path = world.sealed().write("CREDITS.md", "Music: ☃\r\n".encode("utf-16"))
    for _ in range(2):
        assert world.cli("mark", "credits", "--all", "--write").code == 0
    assert path.read_bytes().decode("utf-16") == (
        "Music: ☃\r\n- Models by The test, under CC0-1.0\r\n"
    )


@pytest.mark.parametrize(
    ("text", "credited"),
    [
        ("- Barrel by **Studio A** (CC BY 4.0)", True),
        ("## Studio A\n\nAll under cc-by-4.0.", True),
        ("- Author: Studio A\n- Licence: CC-BY-4.0", True),
        ("- Studio A, MIT\n- Studio B, CC-BY-4.0", False),
        ("Studio A - CC0-1.0\nStudio B - CC-BY-4.0", False),
        ("Studio A - CC-BY-4.0\nStudio B - CC0-1.0", True),
        ("Studio B - CC-BY-4.0\nStudio A - our own terms", False),
        ("Studio B\nCC-BY-4.0\nStudio A\nCC0", False),
        ("CC0:\nStudio A\nCC-BY-4.0:\nStudio B", False),
        ("CC0:\nStudio B\nCC-BY-4.0:\nStudio A", True),
        ("Studio A (CC0), Studio B (CC-BY-4.0)", False),
        ("# CC-BY-4.0\n- Studio A, MIT", False),
        ("# Studio A\nbarrel - CC0\ncrate - CC-BY-4.0", True),
        ("Models by Studio A,\nunder CC-BY-4.0. Code under MIT.", True),
        ("Studio A: MIT or CC-BY-4.0", True),
        ("Studio AB, CC-BY-4.0", False),
        ("<!-- Studio A, CC-BY-4.0 -->", False),
    ],
)
def test_the_author_must_stand_with_the_licence(text, credited):
    assert is_credited(text, "Studio A", "CC-BY-4.0") is credited


@pytest.mark.parametrize("command", ["gate", "status", "audit", "build"])
def test_judging_loads_nothing_heavy(world, command):
    ran = world.installed().process("stepseal", command, PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("|")[2].strip() for line in ran.err.splitlines()}
    assert ran.code == 0 and "stepseal.gate.freshness" in loaded
    assert not loaded & {"doit", "numpy", "numba", "jsonschema", "PIL"}
