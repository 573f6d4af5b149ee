"""The six sample kits."""

import pytest
from support.kits import ROOT

from stepseal.cli.kits import fault_of_build
from stepseal.generate import build_model, describe_kit
from stepseal.generate.ranges import trials
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import parse
from stepseal.pipeline.family import family_refusals
from stepseal.sources.kits import read_kit
from stepseal.sources.specs import read_spec
from stepseal.steps.theme_state import measure_parts

KITS = ["rocks", "flora", "heads", "bodies", "orc", "weapons"]
NO_GAPS = {"floating_parts": 0, "open_edges": 0}


def files_of(name):
    kit = read_kit(ROOT, f"kernels/kits/{name}.py")
    return Bundle(kit.path, kit.sources)


def build(name, **spec):
    return build_model(files_of(name), spec, "m.glb")[0]


def test_every_sample_builds_closed_and_valid():
    specs = [read_spec(ROOT, f"models/{path.name}") for path in ROOT.glob("models/*.spec.json")]
    assert {spec["generator"] for spec in specs} == set(KITS)
    assert sum(spec["generator"] == "weapons" for spec in specs) == 12
    assert not any(fault_of_build(files_of(spec["generator"]), spec, NO_GAPS) for spec in specs)


@pytest.mark.parametrize("name", KITS)
def test_every_knob_has_a_group_and_a_line_of_help(name):
    assert all(knob["group"] and knob["help"] for knob in describe_kit(files_of(name))["knobs"])


def test_each_angle_turns_a_rock_another_way():
    turned = [build("rocks", values={f"turn.{axis}": 20}).data for axis in range(3)]
    assert len({build("rocks").data, *turned}) == 4


def test_the_orc_has_its_animations_and_hand_sockets():
    document = parse(build("orc").data).document
    assert [each["name"] for each in document["animations"]] == ["idle", "walk", "attack"]
    assert {"hand_l", "hand_r"} <= {node["name"] for node in document["nodes"]}
    assert all("skin" in node for node in document["nodes"] if "mesh" in node)


@pytest.mark.parametrize(
    ("base", "values", "passes"),
    [
        ("plain", {}, True),
        ("raider", {}, True),
        ("shaman", {}, True),
        ("plain", {"theme": "raider"}, False),
        ("raider", {"jaw.tusks": 0.3}, False),
    ],
)
def test_the_orcs_table_holds_its_three_members_and_no_other(base, values, passes):
    model = build("orc", base=base, values=values)
    policy = {"name": "m", "base": base, "family": read_kit(ROOT, "kernels/kits/orc.py").family}
    refusals = family_refusals(policy, parse(model.data).document, {"parts": measure_parts(model)})
    assert (refusals == []) == passes


@pytest.mark.slow
@pytest.mark.parametrize("name", KITS)
def test_a_share_of_the_ends_of_the_ranges_build(name):
    """`stepseal ranges` tries them all, in about a minute."""
    kit = files_of(name)
    for trial in trials(describe_kit(kit))[::11]:
        assert not fault_of_build(kit, {"base": trial.base, "values": trial.values}, NO_GAPS), trial
