"""What the gate and `status` tell people to do next."""

import pytest
from support.gltf_files import LFS_POINTER
from support.world import World

from stepseal.gate.verdict import command


def next_lines(world):
    return [line for line in world.cli("status").out.splitlines() if line.startswith("next: ")]


@pytest.mark.parametrize("folder", ["art", "models/crate"])
def test_what_git_did_to_a_file_is_named_as_such(tmp_path, folder):
    world = World(tmp_path).add("crate", "art/crate.gltf", texture="wood.png")
    text = (world.root / "art/crate.gltf").read_bytes() + b"\n"
    world.write("art/crate.gltf", text)
    world.sealed().write(f"{folder}/crate.gltf", text.replace(b"\n", b"\r\n"))
    assert "-text` to .gitattributes" in world.refusals("crate")[0].reason
    world.write(f"{folder}/crate.gltf", text + b" ")
    assert "stepseal build crate" in world.refusals("crate")[0].reason
    world.write(f"{folder}/crate.gltf", text)
    world.write(f"{folder}/wood.png", LFS_POINTER)
    assert "git lfs pull" in world.refusals("crate")[0].reason


def test_status_asks_for_an_install_whenever_the_audit_would_fail(tmp_path):
    world = World(tmp_path).add("crate").installed()
    assert next_lines(world) == ["next: stepseal mark test crate --check NAME"]
    world.policy["models"]["crate"]["brief"] = "A thing for the attic."
    world.save().sealed()
    assert world.cli("audit").code == 1 and next_lines(world) == ["next: stepseal install crate"]
    world.installed()
    (world.root / "game/models/crate/crate.glb").unlink()
    assert next_lines(world) == ["next: stepseal install crate"]


def test_status_puts_the_earliest_step_first_and_can_be_typed(tmp_path):
    world = World(tmp_path)
    for name in "abcde":
        world.add(name)
    world.build()
    assert next_lines(world) == ["next: stepseal read --all --by WHO"]
    world.add("-f")
    assert next_lines(world) == [
        "next: stepseal build -- -f",
        "next: stepseal read MODEL... --by WHO",
    ]
    world.build()
    assert world.cli(*command("read {} --by WHO", "-f").split()[1:]).code == 0
