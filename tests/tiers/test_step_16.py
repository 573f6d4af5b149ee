import shutil

import pytest
from support.gltf_files import write_model
from support.tiers import run
from support.world import World

from stepseal.build.marks import _mark
from stepseal.commands.command import CommandResult
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.marks import TEST


def go(world, failure=None, **options):
    def runner(command):
        return CommandResult(failure if "loads.py" in command.argv else None)

    return run(world.root, runner=runner, always=True, **options)


def why(world):
    return dict(world.refusals("barrel", "game")).get(16)


@pytest.fixture
def world(root):
    world = World(root).add("barrel")
    loads = {"run": ["python", "loads.py"], "inputs": ["game/models"], "needs": ["make"]}
    make = {"run": ["make"], "inputs": ["a.c"]}
    world.policy |= {"guard": [], "tiers": {"fast": {"loads": loads, "make": make}}}
    world.write("loads.py", "one\n")
    world.write("a.c", "one\n")
    assert go(world.save().installed()).passed
    assert world.cli("mark", "test", "barrel", "--check", "loads").code == 0
    return world


def set_forbid(world):
    world.policy["tiers"]["fast"]["loads"]["forbid"] = "ERROR"
    world.save()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda world: world.write("loads.py", "two"), "since loads.py changed"),
        (lambda world: world.write("game/models/a.txt", ""), "since game/models/a.txt changed"),
        (lambda world: world.write("a.c", "two"), "has not passed since"),
        (set_forbid, "its entry in pipeline.yaml"),
        (lambda world: go(world, "it broke", only="loads"), "failed in its latest run"),
    ],
)
def test_it_lapses_and_a_tier_record_renews_it(world, change, words):
    before = world.record("barrel")
    change(world)
    assert words in why(world)
    go(world, record=True)
    assert why(world) is None
    shutil.rmtree(world.root / ".stepseal")
    assert why(world) is None and world.record("barrel") == before


def test_the_mark_alone_stands_in_a_crlf_clone_and_after_an_install(world):
    assert world.cli("install").code == 0
    shutil.rmtree(world.root / ".stepseal")
    world.write("loads.py", "one\r\n")
    assert why(world) is None


def test_a_rebuilt_model_needs_a_new_pass_and_no_new_mark(world):
    write_model(world.root / "art/barrel.glb", 24)
    assert go(world.sealed()).passed and "with these bytes" in why(world)
    world.cli("compare", "barrel", "--by", "reviewer")
    assert world.cli("install").code == 0 and "has not passed since" in why(world)
    before = world.record("barrel")
    assert go(world).passed and why(world) is None and world.record("barrel") == before


def test_a_pass_on_other_bytes_renews_nothing(world):
    write_model(world.root / "other.glb", 24)
    world.policy["tiers"]["fast"]["loads"]["inputs"] = ["other.glb"]
    assert go(world.save()).passed and "with these bytes" in why(world)


def test_an_entry_of_an_older_release_stands_until_its_check_fails(world):
    project = world.project
    facts = Facts(Snapshot(project), project.models["barrel"])
    _mark(facts, TEST, {"check": "loads", "listed": True})
    world.write("loads.py", "two")
    assert why(world) is None
    go(world, "it broke")
    assert "failed in its latest run" in why(world)


def test_a_marked_film_is_a_copy(world):
    film = world.write("films/walk.mp4", b"a film")
    assert world.cli("mark", "film", "barrel", "--file", film).code == 0
    film.write_bytes(b"the next run's film")
    assert 17 not in world.refused_steps("barrel", "game")


def test_next_asks_for_the_tier_and_for_no_new_mark(world):
    world.write("loads.py", "two")
    (model,) = world.cli("status", "--json").json["models"]
    assert model["next"].endswith("since loads.py changed; run `stepseal run fast`")
