import json
import re
from pathlib import Path

import pytest
from support import art
from support.art import FAULTY, HEALTHY
from support.solids import box, corpus_models, run_step
from support.world import World

from stepseal.gltf.validate import validate
from stepseal.rules.catalogue import RULES
from stepseal.rules.levels import at_level
from stepseal.rules.survey import survey

ROOT = Path(__file__).parents[2]


def findings(model):
    bundle = model.bundle()
    assert validate(bundle).errors == []
    return survey(bundle)


@pytest.mark.parametrize("case", FAULTY, ids=": ".join)
def test_a_fault_gives_one_line_that_names_it(case):
    make, words = FAULTY[case]
    ((rule, message),) = findings(make())
    assert (rule, words in message) == (case[0], True), message


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_art_is_quiet(name):
    assert findings(HEALTHY[name]()) == []


@pytest.mark.parametrize("case", [("second_uv", "colour"), ("morph_defaults", "on")])
def test_a_fault_of_the_import_is_said_once_and_by_step_15(tmp_path, case):
    world = World(tmp_path).add("barrel")
    FAULTY[case][0]().write(world.root / "art/barrel.glb")
    warned = world.cli("build", "barrel", "--json").json["warnings"]
    assert [(w["step"], w["rule"]) for w in warned if "Godot" in str(w)] == [(15, case[0])]


def test_every_rule_is_tried_and_documented():
    assert {rule for rule, _ in FAULTY} == {name for name, rule in RULES.items() if rule.has_file}
    documented = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/rules.md").read_text("utf-8"), re.M)
    assert set(RULES) - set(documented) == set()


def rules_of(step, model, **policy):
    return [rule for rule, _ in at_level("warn", run_step(step, model, **policy).findings, {})]


def test_the_class_s_kind_says_what_size_is_likely():
    sword = art.thing(box((10, 12, 2)))
    assert rules_of("class_fields", sword, kind="scenery") == []
    assert rules_of("class_fields", sword, kind="held") == ["size"]


def test_a_class_s_own_limits_take_the_place_of_a_rule():
    giant = FAULTY["size", "a figure in centimetres"][0]()
    assert rules_of("class_fields", giant, size={"max": [200, 200, 200]}) == []
    assert rules_of("class_fields", FAULTY["origin", "far"][0](), origin="base") == []


@pytest.mark.parametrize(
    ("size", "words", "not_words"),
    [
        ((0.9, 0.4, 1.8), "Z-up", "centimetres"),
        ((90, 180, 40), "in centimetres", "Z-up"),
        ((0.009, 0.018, 0.004), "by 100 ", "Z-up"),
        ((0.9, 2.5, 0.4), "check the export's units", "Z-up"),
    ],
)
def test_a_size_failure_is_one_line_that_suggests_the_cause(size, words, not_words):
    allowed = {"min": [0.3, 1.5, 0.2], "max": [1, 2, 1]}
    outcome = run_step("class_fields", art.thing(box(size)), size=allowed)
    (failure,) = outcome.failures
    assert (words in failure, not_words in failure, outcome.findings) == (True, False, [])


@pytest.mark.parametrize(
    ("at", "rules"),
    [((0, 1.1, 0), []), ((1, 0.05, 0), []), ((0, 3, 0), ["floating_parts"])],
    ids=["just above", "set down beside it", "far above"],
)
def test_a_part_that_touches_nothing_warns_only_when_it_has_strayed(at, rules):
    model = art.Art(art.CRATE, box(0.1, at))
    assert rules_of("gaps", model) == rules
    assert run_step("gaps", model, floating_parts=0).failures


def test_open_edges_are_only_a_number():
    model = HEALTHY["an open box"]()
    assert (rules_of("gaps", model), run_step("gaps", model).numbers["open_edges"]) == ([], 4)


def test_build_and_inspect_find_the_same_and_a_class_decides(tmp_path):
    world = World(tmp_path).add("lamp")
    model = art.lit(type="point").without("NORMAL").without("material")
    model.write(tmp_path / "art/lamp.glb")
    inspected = world.cli("inspect", "art/lamp.glb", "--json")
    warnings = world.build().as_json()["warnings"]
    assert (inspected.code, inspected.json[0]["valid"]) == (0, True)
    assert [(each["step"], each["rule"]) for each in warnings] == [
        (3, "normals"),
        (7, "material"),
        (10, "light"),
    ]
    assert inspected.json[0]["findings"] == [
        {"rule": each["rule"], "message": each["warning"]} for each in warnings
    ]
    world.policy["classes"]["prop"]["rules"] = {"light": "fail", "normals": False}
    summary = world.save().build()
    assert ([step for _, step, _ in summary.failed], summary.warnings) == ([10], [])


@pytest.mark.corpus
def test_few_game_models_get_a_warning(corpus, tmp_path):
    world = World(tmp_path)
    world.policy["classes"]["prop"]["triangles"] = {"target": 10**5, "cap": 10**5}
    paths = {}
    for number, (path, bundle) in enumerate(corpus_models(corpus).items()):
        paths[f"m{number}"] = path
        world.add(f"m{number}", f"art/{path}")
        for name, data in bundle.files.items():
            world.write(f"art/{name}", data)
    summary = world.build()
    assert (len(paths), summary.failed) == (40, [])
    assert {(paths[model], rule) for model, _, _, rule in summary.warnings} == {
        # Its nodes scale it to 2,471 m.
        ("godot-demos/truck_town/town/tree/scene.gltf", "size"),
        # The cars' paint has a clear coat of 0.8, and arrives in Godot with none.
        ("godot-demos/truck_town/vehicles/meshes/meshes.glb", "coating"),
    }, json.dumps(summary.warnings, indent=1)
