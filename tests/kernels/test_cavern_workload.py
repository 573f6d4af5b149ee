"""The harnesses pass on the real parts, and each negative control fails for its own reason."""

import pytest

from kernels.cavern.rules import Settings
from tasks.cavern import background, baking, parity
from tasks.cavern.parts import CONTROLS, choose_parts

SETTINGS = Settings(21, 64, 48, 49)
CAMPAIGNS = {
    "parity": lambda parts, _: parity.campaign(parts, SETTINGS),
    "lifecycle": lambda parts, _: background.lifecycle_campaign(parts, SETTINGS),
    "background": lambda parts, _: background.campaign(parts, SETTINGS),
    "bake": lambda parts, folder: baking.campaign(parts, SETTINGS, folder / "committed.json"),
}
REJECTIONS = [
    ("flipped_cell", "parity", "cells differ from the oracle"),
    ("flipped_flag", "parity", "flags differ from the oracle"),
    ("write_before_check", "parity", "a refusal changed state"),
    ("ignored_cancel", "lifecycle", "a cancelled request was published"),
    ("ignored_cancel", "background", "a cancelled request was published"),
    ("leaked_workspace", "lifecycle", "the worker leaked"),
    ("torn_asset", "bake", "the last valid asset was lost"),
]


@pytest.mark.parametrize("name", ["parity", "lifecycle", "background"])
def test_a_campaign_gives_the_same_results_on_a_used_workspace(name, tmp_path):
    fresh, used = (CAMPAIGNS[name](choose_parts(used=used), tmp_path) for used in (False, True))
    assert fresh and fresh == used


@pytest.mark.parametrize(("control", "name", "reason"), REJECTIONS)
def test_a_control_is_rejected(control, name, reason, tmp_path):
    assert {row[0] for row in REJECTIONS} == set(CONTROLS)
    with pytest.raises(SystemExit, match=reason):
        CAMPAIGNS[name](choose_parts(control), tmp_path)
