"""The walk-throughs in docs/receipts.md, with a real compiler and a real Godot."""

import shutil
from pathlib import Path

import pytest
from support.tiers import move_home
from support.world import World

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def example(tmp_path, monkeypatch):
    def copy(name):
        world = World(tmp_path / name)
        shutil.copytree(DOCS / "examples" / name, world.root, dirs_exist_ok=True)
        return world

    move_home(monkeypatch, tmp_path / "player")
    return copy


def says(world, command, code):
    """Runs it, and requires that the manual shows the first line of what it prints."""
    ran = world.cli(*command.split())
    assert ran.code == code, ran
    shown = f"$ stepseal {command}\n{ran.out.splitlines()[0]}\n"
    assert shown in (DOCS / "receipts.md").read_text(encoding="utf-8"), shown


def edit(world, name, old, new):
    text = (world.root / name).read_text(encoding="utf-8")
    assert old in text
    world.write(name, text.replace(old, new))


@pytest.mark.slow
def test_a_c_program(example):
    world = example("c_program")
    says(world, "qualify primes", 0)
    says(world, "reproduce primes", 0)
    edit(world, "primes.c", "d * d < high", "d * d < high - 4")
    says(world, "verify", 1)
    says(world, "qualify primes", 1)


@pytest.mark.godot
def test_a_godot_script(example):
    world = example("godot_script")
    says(world, "qualify walk", 0)
    edit(world, "walk.gd", "range(20000)", "range(100)")
    says(world, "reproduce walk", 1)
    says(world, "reproduce walk --from-trace", 0)
    edit(world, "walk.gd", "func _init():", "func _init(")
    assert world.cli("qualify", "walk").code == 1
