"""`lods: []` and `collision`, and the layout of a record."""

import json

import pytest
from support.repository import commit_all
from support.world import World


@pytest.fixture
def world(tmp_path):
    return World(tmp_path).add("barrel")


def choose(world, **keys):
    world.policy["classes"]["prop"].update(keys)
    return world.save()


def models_in_game(world):
    return sorted(path for path in world.snapshot("game/models/barrel") if path.endswith(".glb"))


def test_with_neither_only_the_model_is_in_the_game(world):
    assert len(models_in_game(world.installed())) == 4
    choose(world, lods=[], collision="none")
    assert world.refused_steps("barrel") == [11]
    assert world.cli("audit").code == 1
    assert models_in_game(world.installed()) == ["barrel.glb"]
    assert world.cli("audit").code == 0
    entry = world.project.record_path("barrel").read_text(encoding="utf-8")
    assert '"policy": {"collision": "none", "lods": [], "name": "barrel"}' in entry
    manifest = json.loads(world.project.manifest_path("barrel").read_bytes())
    assert (manifest["lods"], manifest["collision"]) == ([], None)


def test_naming_the_default_changes_nothing(world):
    before = world.sealed().snapshot("models")
    assert choose(world, collision="hull").build().ran == []
    assert world.snapshot("models") == before


@pytest.mark.parametrize(
    ("keys", "loosens"),
    [({"lods": []}, True), ({"collision": "none"}, True), ({"collision": "body"}, False)],
)
def test_doing_without_is_a_loosening(world, keys, loosens):
    commit_all(world.root)
    ran = choose(world, **keys).cli("audit", "--against", "HEAD")
    assert (ran.code, next(iter(keys)) in ran.out + ran.err) == (int(loosens), loosens)


def test_a_record_has_one_step_to_a_line(world):
    lines = world.sealed().record_path("barrel").read_text(encoding="utf-8").splitlines()
    entries = [json.loads(line.rstrip(",")) for line in lines if line.startswith('    {"number"')]
    assert entries[:15] == world.record("barrel")["steps"]


def test_a_record_in_another_layout_is_left_alone(world):
    indented = json.dumps(world.sealed().record("barrel"), indent=2).encode()
    world.record_path("barrel").write_bytes(indented)
    assert world.cli("twice").code == 0
    assert world.record_path("barrel").read_bytes() == indented
