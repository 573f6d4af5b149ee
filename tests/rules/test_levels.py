"""A class's `rules`, on a rule that is easy to trip: the triangle target."""

import pytest
from support.world import World

from stepseal.policy.looser import loosenings_in, rules_of
from stepseal.policy.sections.classes import ClassEntry
from stepseal.records.entry import warnings_of


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    world.policy["classes"]["prop"]["triangles"]["target"] = 5
    return world.add("barrel")


def typed(world, rules):
    text = (world.save().root / "pipeline.yaml").read_text("utf-8")
    world.write("pipeline.yaml", text.replace("    kind:", f"    rules: {rules}\n    kind:"))
    return world


def found(summary):
    return [(row["step"], row["rule"]) for row in summary.as_json()["warnings"] if row["step"] == 9]


def test_a_rule_warns_by_default_and_the_json_names_it(world):
    assert found(world.build()) == [(9, "triangle_target")]


@pytest.mark.parametrize("word", ["off", "no", "false", '"off"'])
def test_a_rule_is_turned_off(world, word):
    summary = typed(world, f"{{triangle_target: {word}}}").build()
    assert (found(summary), summary.failed) == ([], [])


def test_a_rule_set_to_fail_refuses_a_sealed_model_and_costs_no_review(world):
    assert world.sealed().refused_steps("barrel") == []
    assert typed(world, "{triangle_target: fail}").refused_steps("barrel") == [9]
    ((_, step, reason),) = world.build().failed
    assert (step, reason.endswith("[triangle_target]")) == (9, True)
    assert typed(world, "{triangle_target: off}").build().failed == []
    assert world.refused_steps("barrel") == []


def test_spelling_out_the_default_changes_no_entry(world):
    assert typed(world.sealed(), "{triangle_target: warn}").build().ran == []


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("{triangle-targets: off}", "did you mean triangle_target?"),
        ("{triangle_target: fails}", "did you mean fail?"),
        ("{lookalike: fail}", "choose warn or off"),
    ],
)
def test_a_wrong_rule_is_explained(world, rules, words):
    ran = typed(world, rules).cli("status")
    assert (ran.code, words in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("before", "after", "is_looser"),
    [
        (None, "off", True),
        (None, "no", True),
        ("fail", None, True),
        ("fail", "warn", True),
        (None, "warn", False),
        (None, "fail", False),
        ("off", None, False),
        ("off", "no", False),
    ],
)
def test_a_lower_level_is_a_loosening(before, after, is_looser):
    old, new = ({"rules": {"validator": level}} if level else {} for level in (before, after))
    places = [each.where for each in loosenings_in("", old, new, rules_of(ClassEntry))]
    assert places == ["rules.validator"] * is_looser


def test_a_warning_recorded_with_no_rule_goes_by_its_step():
    assert warnings_of({"name": "gaps", "warnings": ["4 open edges"]}) == [("gaps", "4 open edges")]
