"""An agent that does only what `next` says always comes to an end."""

import json
import shlex
import shutil

import pytest
from support.damage import DAMAGE, valid_world
from support.gltf_files import LFS_POINTER, glb, model, picture
from support.world import InlineExecutor, World


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return valid_world(tmp_path_factory.mktemp("valid"))


@pytest.fixture
def world(original, tmp_path):
    copy = World(shutil.copytree(original.root, tmp_path / "copy"))
    copy.policy = json.loads(json.dumps(original.policy))
    return copy.save()


@pytest.fixture(autouse=True)
def no_workers(monkeypatch):
    monkeypatch.setattr(
        "stepseal.graph.executors.LocalExecutor", lambda project, jobs: InlineExecutor(project)
    )


def next_of(world, name="barrel"):
    return world.cli("status", name, "--json").json["models"][0]["next"]


def follow(world, name="barrel"):
    """Gives the commands that it ran, and the advice that it stopped at."""
    ran = []
    while (advice := next_of(world, name)).startswith("stepseal ") and "mark test" not in advice:
        assert ran[-1:] != [advice] and len(ran) < 8, ran
        ran.append(advice)
        world.cli(*shlex.split(advice.replace("WHO", "bot"))[1:])
    return ran, advice


NEEDS_A_FIX = {
    "added file": "move it out",
    "file dropped from record": "move it out",
    "missing source": "art/barrel.glb is missing",
    "newer record": "upgrade stepseal",
    "forged failure": "it leaks",
    "lowered cap": "reduce the model",
    "new socket": "hinge",
    "new limit": "nodes",
    "stronger engine": "godot",
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_it_ends_from_each_damaged_world(world, kind):
    DAMAGE[kind][0](world)
    if "engine" in world.policy:
        world.policy["engine"]["command"] = "no-such-godot"
        world.save()
    _, last = follow(world)
    if kind in NEEDS_A_FIX:
        assert last.startswith("fix ") and NEEDS_A_FIX[kind] in last.lower()
    else:
        assert "mark test" in last and world.cli("audit").code == 0


def by_person(world):
    world.policy["reviews"] = {"by_person": [13]}
    world.save().write("art/barrel.glb", glb(24))


def reject(world):
    world.cli("reject", "barrel", "--by", "kim", "--note", "Ugly.")


def invalid(world):
    draft = model()
    draft.document["nodes"][0]["mesh"] = 99
    world.write("art/barrel.glb", draft.glb())


OTHERS = {
    "rejected": (reject, "Ugly (if it is fine as it is, a person is needed)"),
    "for a person": (by_person, "a person is needed: stepseal read barrel --by WHO"),
    "invalid": (invalid, "fix step 8 validate"),
    "not a model": (lambda w: w.write("art/barrel.glb", b"junk"), "fix step"),
    "pointer": (lambda w: w.write("art/Textures/wood.png", LFS_POINTER), "git lfs pull"),
    "in the way": (lambda w: w.write("game/models/barrel", "a file"), "game/models/barrel"),
}


@pytest.mark.parametrize("kind", OTHERS)
def test_it_ends_at_the_fix_or_at_a_person(world, kind):
    damage, words = OTHERS[kind]
    damage(world)
    assert words in follow(world)[1] and words in world.cli("status").out.split("next: ", 1)[1]


def test_an_agent_is_recorded_as_one_and_accepts_losses_by_name(world):
    world.cli("install")
    world.write("art/barrel.glb", glb(24))
    ran, _ = follow(world)
    assert ran == [
        "stepseal build barrel",
        "stepseal read barrel --by WHO --agent",
        "stepseal compare barrel --by WHO --accept-losses --agent",
        "stepseal install barrel",
    ]


def test_an_install_that_needs_another_model_is_not_asked_for_twice(tmp_path):
    world = World(tmp_path).add_pack("cellar", ["door", "wall"]).installed()
    world.write("art/cellar/Textures/atlas.png", picture((0, 0, 255)))
    assert "wall" in follow(world, "door")[1]
    world.sealed()
    assert world.cli("install").code == 0 and "mark test" in next_of(world, "door")


def test_a_refused_mark_is_not_asked_for_twice(world):
    world.policy["tiers"] = {"fast": {"smoke": {"run": ["smoke"], "inputs": ["game/**"]}}}
    world.save().cli("install")
    assert world.cli("mark", "test", "barrel", "--check", "smoke").code == 1
    assert next_of(world).startswith("fix what stopped it")
