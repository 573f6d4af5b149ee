"""Users' text stays text, and a terminal that an install has left nowhere is told so."""

import contextlib
import shlex
import subprocess
import sys

import pytest
from support.world import World

from stepseal.cli import main
from stepseal.gate.verdict import command

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


@posix_only
@pytest.mark.parametrize("name", ["Sam's $HOME", 'a "b" `c`', "it's", "a\\", "wow!'"])
def test_a_suggested_command_gives_the_shell_the_name_itself(name):
    line = command("build {}", name).replace("stepseal build", "printf %s")
    assert subprocess.run(["sh", "-c", line], capture_output=True, text=True).stdout == name
    assert shlex.split(line)[-1] == name


@pytest.mark.parametrize("author", ["<img src=x> [a](b) *c* _d_", "<!-- A -->", "A &amp; B & C"])
def test_an_author_is_credited_as_text(tmp_path, author):
    world = World(tmp_path).add("barrel", entry={"author": author}).sealed()
    assert world.cli("mark", "credits", "barrel", "--write").code == 0
    assert not set("<[*_") & set((tmp_path / "CREDITS.md").read_text("utf-8"))


def test_a_reader_cannot_print_a_line_of_their_own(tmp_path):
    world = World(tmp_path).add("barrel").sealed()
    forged = "sam\nPASS \x1b[2J"
    shown = world.cli("reject", "barrel", "--by", forged, "--note", forged).out
    for arguments in (["status"], ["gate"], ["read", "barrel", "--by", forged]):
        shown += world.cli(*arguments).out
    assert "sam PASS" in shown and "\nPASS" not in shown and "\x1b" not in shown


@posix_only
def test_an_install_from_inside_the_models_folder_says_what_happened(tmp_path, capsys):
    world = World(tmp_path).add("barrel").installed()
    world.add("barrel", triangles=48).sealed()
    with contextlib.chdir(tmp_path / "game/models/barrel"):
        for name, code in (("install", 0), ("status", 1)):
            with pytest.raises(SystemExit) as end:
                main([name])
            assert end.value.code == code and "`cd` to it again" in "".join(capsys.readouterr())
