import io
from pathlib import Path

import pytest
from PIL import Image
from support import world as commands
from support.receipts import World, passing
from support.repository import new_key


def cli(world, *words):
    return commands.World.cli(world, *words)


def picture(angle):
    file = io.BytesIO()
    Image.linear_gradient("L").rotate(angle).save(file, "PNG")
    return file.getvalue()


def qualify(world, angle, total=3):
    world.qualify(lambda command: passing({"sum": total}, captures={"cave.png": picture(angle)}))


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path / "game", captures=["cave.png"])
    qualify(world, 0)
    return world


def test_a_rejection_holds_until_the_picture_changes_or_is_read(world):
    assert Path(cli(world, "sheets", "sim").out.strip()).read_bytes() == picture(0)
    assert cli(world, "reject", "sim/cave.png", "--by", "owner", "--note", "Too dark.").code == 0
    qualify(world, 0, total=4)
    assert "REJECTED sim: cave.png was rejected by owner: Too dark." in cli(world, "verify").out
    assert "Too dark." in cli(world, "report", "--markdown").out and cli(world, "export").code == 1
    codes = []
    for angle in (90, 0):
        qualify(world, angle)
        codes.append(cli(world, "verify").code)
    assert cli(world, "read", "sim", "--by", "owner").code == 0
    assert [*codes, cli(world, "verify").code] == [0, 1, 0]


def test_an_agent_lifts_only_an_agents_rejection(world):
    agent = ("--by", "bot", "--agent")
    cli(world, "reject", "sim", *agent, "--note", "Blurred.")
    assert cli(world, "read", "sim", *agent).code == 0
    cli(world, "reject", "sim", "--by", "owner", "--note", "Too dark.")
    cli(world, "reject", "sim", *agent, "--note", "Blurred.")
    ran = cli(world, "read", "sim", *agent)
    assert ran.code == 1 and "Too dark." in ran.err and cli(world, "verify").code == 1
    assert cli(world, "read", "sim", "--by", "model-labelled").code == 1


def test_an_edited_review_a_wrong_name_and_a_stale_receipt_are_refused(world):
    assert "did you mean cave.png" in cli(world, "read", "sim/cav.png", "--by", "owner").err
    cli(world, "reject", "sim", "--by", "owner", "--note", "Too dark.")
    file = world.root / "evidence/sim.captures.json"
    file.write_bytes(file.read_bytes().replace(b"rejected", b"read"))
    assert "sim.captures.json was edited" in cli(world, "verify").out
    file.unlink()
    world.write("sim.py", "")
    assert "STALE sim" in cli(world, "read", "sim", "--by", "owner").err


@pytest.mark.slow
def test_a_review_can_be_signed(world, tmp_path):
    world.write("allowed_signers", f"owner {new_key(tmp_path / 'key')}\n")
    assert cli(world, "read", "sim", "--by", "other", "--key", tmp_path / "key").code == 2
    assert cli(world, "read", "sim", "--by", "owner", "--key", tmp_path / "key").code == 0
    cli(world, "report")
    assert ">signed<" in (world.root / ".stepseal/report.html").read_text("utf-8")
