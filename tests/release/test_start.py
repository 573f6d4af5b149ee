"""How a game's first frames are judged. Python stands in for the game."""

import sys

import pytest

from stepseal.engines.godot.game import Game
from stepseal.release.start import Start, run_game, start_faults
from stepseal.storage.files import Files


@pytest.mark.parametrize(
    ("code", "timeout", "reason"),
    [
        ("print('ERROR: 2 resources still in use at exit')", 60, None),
        ("print('ERROR: Failed loading resource: res://a.tscn.')", 60, "res://a.tscn"),
        ("raise SystemExit(3)", 60, "exited with code 3"),
        ("import time; time.sleep(60)", 0.1, "hangs"),
    ],
)
def test_only_a_clean_start_passes(tmp_path, code, timeout, reason):
    game, start = Game(Files(tmp_path), ""), Start([sys.executable, "-c", code], tmp_path, "a.log")
    finished = run_game(start, game, tmp_path / "home", timeout)
    faults = [each.reason for each in start_faults(start, finished, game, "game")]
    assert [reason in fault for fault in faults] == [True] * bool(reason)
