import statistics

import pytest

from stepseal.errors import StepsealError
from stepseal.kit import choice, num, switch, whole
from stepseal.workbench.variants import draw_variants, options_left_out

KNOBS = [
    num("height", 0, 10, default=5, step=0.01, within={"form": {"tower": (20, 30)}}),
    choice("form", ["hut", "tower"]),
    num("lean", -1, 1, default=1, step=0.1),
    whole("doors", 0, 40, default=20, step=2),
    switch("lit"),
]
DESCRIPTION = {"knobs": [knob.facts for knob in KNOBS]}
START = {knob.facts["key"]: knob.facts["default"] for knob in KNOBS}


def drawn(key=None, count=200, seed=1, percent=35, start=(), **ranges):
    variants = draw_variants(
        DESCRIPTION, START | dict(start), count=count, seed=seed, percent=percent, ranges=ranges
    )
    return [each[key] for each in variants] if key else variants


def test_a_draw_repeats_with_its_seed_and_a_longer_one_starts_the_same():
    assert drawn(count=9) == drawn(count=20)[:9] != drawn(count=9, seed=2)


@pytest.mark.parametrize("percent", [5, 15, 35])
def test_a_preset_reaches_its_share_of_the_range_either_side(percent):
    offsets = [(height - 5) / (percent / 10) for height in drawn("height", percent=percent)]
    assert -1 <= min(offsets) < -0.75 and 0.75 < max(offsets) <= 1


def test_the_draw_is_triangular():
    offsets = [(height - 5) / 3.5 for height in drawn("height", count=2000)]
    # A uniform draw would give 0.5 and 0.577.
    assert sum(abs(each) < 0.5 for each in offsets) / 2000 == pytest.approx(0.75, abs=0.03)
    assert statistics.pstdev(offsets) == pytest.approx(6**-0.5, abs=0.02)


def test_no_preset_opens_a_choice_or_a_switch():
    assert {(each["form"], each["lit"]) for each in drawn(percent=100)} == {("hut", False)}


def test_values_keep_to_their_knobs_steps_and_ends():
    assert set(drawn("lean", percent=15)) == {0.7, 0.8, 0.9, 1.0}
    assert all(type(doors) is int and doors % 2 == 0 for doors in drawn("doors"))


def test_a_lock_holds_its_knob_and_leaves_the_others_draws_alone():
    assert set(drawn("height", height="locked")) == {5}
    assert drawn("doors", height="locked") == drawn("doors")


def test_a_range_wins_over_the_preset_even_away_from_the_value():
    heights = drawn("height", percent=0, height=[8, 99])
    assert min(heights) >= 8 and 9.5 < max(heights) <= 10
    assert set(drawn("doors", doors=[3.5, 8.5])) <= {4, 6, 8}
    assert set(drawn("height", height=[2, 2])) == {2}


def test_an_opened_choice_takes_each_number_into_its_own_range():
    variants = drawn(form=["hut", "tower"], lit=[False, True])
    assert len({(each["form"], each["lit"]) for each in variants}) == 4
    assert all((each["height"] >= 20) == (each["form"] == "tower") for each in variants)


@pytest.mark.parametrize("height", ["locked", [5, 5]])
def test_an_option_that_would_move_a_locked_number_is_not_drawn(height):
    ranges = {"form": ["hut", "tower"], "height": height}
    assert {(each["form"], each["height"]) for each in drawn(**ranges)} == {("hut", 5)}
    (note,) = options_left_out(DESCRIPTION, START, ranges)
    assert "form can't be tower, which would move height" in note
    with pytest.raises(StepsealError, match="would move height"):
        drawn(form=["tower"], height=height)


@pytest.mark.parametrize(
    "ranges",
    [{"gone": "locked"}, {"height": [3, 1]}, {"height": ["a", 1]}, {"form": []}, {"form": ["x"]}],
)
def test_a_bad_range_is_refused_by_name(ranges):
    with pytest.raises(StepsealError, match=next(iter(ranges))):
        drawn(**ranges)
