import pytest
from support.kits import built, complaint

from stepseal.generate.ranges import trials
from stepseal.generate.values import knob_values, nested_values, spec_faults
from stepseal.kit import choice, num, seed, switch, whole

KNOBS = [
    choice("form", ["boulder", "arch"]),
    num("size.0", 0.5, 5, 0.1, 2, "Size", "Width.", {"form": {"arch": (4, 8)}}),
    num("eyes.open.1", 0, 1, default=0.5),
    whole("stones", 1, 6, default=4),
    switch("mossy"),
    seed(),
]
KIT = {
    "schema": 2,
    "knobs": [knob.facts for knob in KNOBS],
    "bases": {"small": {"size.0": 1}, "gate": {"form": "arch", "size.0": 6}},
}


def test_a_knob_takes_its_facts_in_order_or_by_name():
    named = num(
        key="size.0", least=0.5, most=5, step=0.1, default=2, group="Size", help="Width.",
        within={"form": {"arch": (4, 8)}},
    )  # fmt: skip
    assert named == KNOBS[1]
    assert seed("luck", 10, 99).facts["default"] == 10


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: num("a", 0, 2, 1), "a has no default"),
        (lambda: num("a", 2, 0, default=1), "give its least, then its most"),
        (lambda: num("a", 0, float("nan"), default=1), "give its least, then its most"),
        (lambda: num("a", 0.5, 2, 1, 0.1), "the default of a is 0.1, and must be a number from"),
        (lambda: num("a", 0, 2, 0, 1), "the step of a"),
        (lambda: num("a..b", 0, 2, default=1), "not a key"),
        (lambda: num("a", 0, 2, default=1, within={"form": (0, 1)}), "{option: .least, most.}"),
        (lambda: whole("a", 0, 2, default=0.5), "must be a whole number"),
        (lambda: choice("a", "boulder"), "a list of words"),
        (lambda: choice("a", ["x"], "y"), "must be one of x"),
        (lambda: switch("a", 1), "true or false"),
    ],
)
def test_a_wrong_knob_says_what_is_wrong(make, words):
    with pytest.raises(ValueError, match=words):
        make()


def test_a_value_is_the_specs_then_the_bases_then_the_default():
    values = knob_values(KIT, {"base": "gate", "values": {"size": [7], "mossy": True}})
    assert [values[key] for key in ("size.0", "mossy", "form", "stones")] == [7, True, "arch", 4]
    assert knob_values(KIT, {})["size.0"] == 1


def test_keys_are_paths_into_the_base_which_stays_unchanged():
    base = {"size": [9, 3], "eyes": {"open": [0.2, 0.2], "colour": "red"}, "hide": len}
    values = nested_values(KIT, base, knob_values(KIT, {"values": {"stones": 2.0}}))
    assert values["size"] == [1.0, 3]
    assert values["eyes"] == {"open": [0.2, 0.5], "colour": "red"}
    assert values["hide"] is len
    assert repr((values["stones"], values["size.0"])) == "(2, 1.0)"
    assert (values.get("eyes.open.1"), values.get("eyes.open.2", "none")) == (0.5, "none")
    assert base["size"] == [9, 3]


@pytest.mark.parametrize(
    ("spec", "fault"),
    [
        ({"values": {"size.0": 6}}, "size.0 is 6, and must be a number from 0.5 to 5"),
        ({"base": "gate", "values": {"size.0": 2}}, "from 4 to 8 when form is arch"),
        ({"values": {"form": "arch"}}, "when form is arch; give it in the spec's values"),
        ({"values": {"size.0": "2"}}, 'size.0 is "2"'),
        ({"values": {"size.0": True}}, "size.0 is true"),
        ({"values": {"stones": 2.5}}, "a whole number"),
        ({"values": {"mossy": 1}}, "true or false"),
        ({"values": {"form": ["arch"]}}, "one of boulder, arch"),
        ({"values": {"stone": 2}}, "no knob stone; did you mean stones?"),
        ({"values": {"size.0": 2, "size": [3]}}, "size.0 is given twice"),
        ({"base": "gaet"}, "no base gaet; did you mean gate?"),
        ({"schema": 1}, "for schema 1 and the kit is at 2"),
    ],
)
def test_a_spec_that_does_not_fit_has_one_fault(spec, fault):
    (found,) = spec_faults(KIT, spec)
    assert fault in found


def test_both_ends_of_a_range_fit():
    for form, size in (("boulder", 0.5), ("boulder", 5), ("arch", 4), ("arch", 8)):
        assert spec_faults(KIT, {"schema": 2, "values": {"form": form, "size.0": size}}) == []


def test_the_trials_reach_each_end_of_each_range_and_all_fit():
    specs = [{"base": trial.base, "values": trial.values} for trial in trials(KIT)]
    assert not any(spec_faults(KIT, spec) for spec in specs)
    tried = [knob_values(KIT, spec) for spec in specs]
    ends = {("boulder", 0.5), ("boulder", 5), ("arch", 4), ("arch", 8)}
    assert ends <= {(values["form"], values["size.0"]) for values in tried}
    assert {values["stones"] for values in tried} == {1, 4, 6}


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ('SCHEMA = [switch("a"), switch("a")]', "more than one knob sets a"),
        ('SCHEMA = [switch("a"), switch("a.0")]', "more than one knob sets a"),
        ('SCHEMA = [num("a", 0, 1, 1, 0, within={"b": {"c": (0, 1)}})]', "no choice knob"),
        ('SCHEMA = {"a": switch("a")}', "a kit needs SCHEMA, a list of knobs"),
        ('SCHEMA = [switch("a")]; BASES = {"b": {"a": 3}}', "in the base b, a is 3"),
        ("SCHEMA = []; SCHEMA_VERSION = '1'", "SCHEMA_VERSION must be a whole number"),
    ],
)
def test_knobs_are_checked_together(top, words):
    assert words in complaint(f"from stepseal.kit import *\n{top}\ndef build(values): pass")


def test_two_and_two_point_zero_build_alike():
    kit = """
    from stepseal.kit import Model, box, num
    SCHEMA = [num("a", 0, 4, default=1)]
    def build(values):
        model = Model()
        model.part(repr(values["a"]), box(1, 1, 1))
        return model
    """
    assert built(kit, {"values": {"a": 2}}) == built(kit, {"values": {"a": 2.0}}) != built(kit)
