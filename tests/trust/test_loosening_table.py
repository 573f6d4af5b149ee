"""Each row is one key with a stricter and a looser value. Both directions are tried."""

import copy
import json
from types import SimpleNamespace

import pytest
from support.world import DESCRIPTION

from stepseal.audit.loosenings import policy_loosenings
from stepseal.audit.versions import WorkingTree
from stepseal.policy.load import parse_project
from stepseal.policy.looser import loosenings_in, rules_of
from stepseal.policy.sections.pipeline import Pipeline

BUDGET = {"target": 2000, "cap": 10000}
CHECK = {"run": ["python", "-V"]}
CLAIM = {"baseline": {"env": {"FAST": "0"}}}
POLICY = {
    "format": 1,
    "classes": {
        "prop": {"kind": "scenery", "triangles": BUDGET},
        "actor": {"kind": "character", "triangles": BUDGET},
        "made": {"kind": "scenery", "triangles": BUDGET},
        "tool": {"kind": "held", "triangles": BUDGET, "clips": {"wearer": "barrel", "depth": 0.1}},
    },
    "models": {
        "barrel": {"source": "art/barrel.glb", **DESCRIPTION},
        "stone": {"spec": "stone.json", **DESCRIPTION, "class": "made"},
        "axe": {"source": "art/axe.glb", **DESCRIPTION, "class": "tool"},
    },
    "tiers": {"fast": {"smoke": CHECK}},
    "workloads": {"sim": {**CHECK, "inputs": ["a.py"], "speed": {"quick": CLAIM}}},
}
PROP, SMOKE, SIM = "classes.prop", "tiers.fast.smoke", "workloads.sim"
NAMING = {"step": 10, "file": "tasks/naming.py"}
CLOSED = {"additionalProperties": False}
GODOT = {"kind": "godot"}

STRICT_THEN_LOOSE = [
    ("install_to", "game", "game/models"),
    ("game_dir", ".", "game"),
    ("addons", True, None),
    ("models.new", {"source": "new.glb", **DESCRIPTION}, None),
    ("game_dir", "game", None),
    ("engine", GODOT, None),
    ("engine", GODOT, {"kind": "builtin"}),
    ("engine", GODOT | {"version": "4.3"}, GODOT | {"version": "4"}),
    ("engine", GODOT | {"version": "4.3"}, GODOT),
    ("guard", ["a", "b"], ["b"]),
    ("guard", None, []),
    ("guard", ["~/.local/share/godot", "saves"], None),
    ("reviews.signed", [13, 19], [19]),
    ("reviews.by_person", [13], None),
    ("reviews.owners", ["owner"], ["owner", "reviewer"]),
    ("reviews.owners", ["owner"], None),
    (f"{PROP}.triangles.cap", 9999, 10000),
    (f"{PROP}.triangles.target", 10, 11),
    (f"{PROP}.geometry", "rewrite", None),
    ("classes.made.geometry", None, "keep"),
    (f"{PROP}.gaps.open_edges", 5, None),
    ("classes.made.gaps.floating_parts", None, 5),
    (f"{PROP}.carve.hidden_share", 0.1, None),
    (f"{PROP}.carve.max_error", None, 0.5),
    (f"{PROP}.carve.protect", ["face"], None),
    *((f"{PROP}.limits.{key}", 4, 5) for key in ("file_size", "materials", "textures", "nodes")),
    *((f"{PROP}.limits.{key}", 4, None) for key in ("primitives", "texture_size")),
    (f"{PROP}.limits.non_manifold_edges", 0, None),
    (f"{PROP}.limits.power_of_two", True, False),
    (f"{PROP}.limits.uv_range", {"min": 0, "max": 1}, {"min": -1, "max": 1}),
    (f"{PROP}.limits.texel_density", {"max": 100}, None),
    (f"{PROP}.snap", None, True),
    (f"{PROP}.sockets", ["a", "b"], ["a"]),
    (f"{PROP}.sockets", ["a"], {"a": {"aliases": ["b"]}}),
    (f"{PROP}.sockets", ["a"], {"a": {"or_origin": True}}),
    (f"{PROP}.size.max", [1, 1, 1], [1, 2, 1]),
    (f"{PROP}.size.min", [0, 1, 0], None),
    (f"{PROP}.origin", "base", "clean"),
    (f"{PROP}.fields", {"required": ["hp"]}, None),
    (f"{PROP}.fields", {"required": ["hp", "mass"]}, {"required": ["hp"]}),
    (f"{PROP}.fields", *({"properties": {"hp": {"maximum": most}}} for most in (5, 6))),
    (f"{PROP}.fields", CLOSED, CLOSED | {"properties": {"a": {}}}),
    (f"{PROP}.lods", None, [0.5]),
    (f"{PROP}.lods", [0.4, 0.25], None),
    (f"{PROP}.checks", [NAMING], None),
    ("classes.tool.clips.depth", 0.01, 0.1),
    ("classes.tool.clips.animations", None, ["Idle"]),
    ("classes.tool.clips.animations", ["Idle", "Run"], ["Idle"]),
    ("classes.tool.clips.leave_out", None, ["Body"]),
    ("classes.tool.clips.grip.radius", 0.1, 1),
    ("models.axe.clips", None, {"depth": 0.2}),
    ("models.axe.clips", {"depth": 0.05}, None),
    ("models.barrel.replaces", {"model": "stone"}, {"nothing": "It is new."}),
    ("models.stone", POLICY["models"]["stone"], {"source": "s", **DESCRIPTION, "class": "made"}),
    ("tiers", POLICY["tiers"], None),
    ("tiers", {"fast": {"smoke": CHECK}}, {"full": {"smoke": CHECK}}),
    ("tiers.medium.other", {"run": ["make"]}, None),
    (f"{SMOKE}.expect", "PASS", None),
    (f"{SMOKE}.forbid", "ERROR|WARNING", "ERROR"),
    (f"{SMOKE}.allow_script_errors", None, True),
    (f"{SMOKE}.junit", "unit.xml", None),
    (f"{SMOKE}.inputs", None, ["a"]),
    (f"{SMOKE}.inputs", ["a", "b"], ["a"]),
    (f"{SMOKE}.outputs", ["a"], None),
    (f"{SMOKE}.timeout", 60, None),
    (SIM, POLICY["workloads"]["sim"], None),
    (f"{SIM}.inputs", ["a.py", "b.py"], ["a.py"]),
    (f"{SIM}.cases", {"SEED": [1, 2]}, {"SEED": [1]}),
    (f"{SIM}.vary", {"WORKERS": [1, 2]}, None),
    (f"{SIM}.controls", {"leak": {"expect": "lost"}}, None),
    (f"{SIM}.tools", {"cc": CHECK | {"version": "12"}}, {"cc": CHECK}),
    (f"{SIM}.draw", *({"ranges": {"N": {"min": least, "max": 9}}} for least in (1, 2))),
    (f"{SIM}.captures", ["a.png"], None),
    (f"{SIM}.speed.quick", CLAIM, None),
    (f"{SIM}.speed.quick.min_speedup", 2, 1.5),
    (f"{SIM}.speed.quick.max_slowdown", 1.1, None),
    (f"{SIM}.speed.quick.pairs", None, 1),
    (f"{SIM}.speed.quick.same_results", None, False),
]  # fmt: skip

LOOSE_EITHER_WAY = [
    ("install_to", "game/models", "game/empty"),
    ("cache", "shared", {"at": "other"}),
    ("credits", None, "unshipped.md"),
    ("engine", GODOT, GODOT | {"command": "true"}),
    ("engine", GODOT | {"version": "4.3"}, GODOT | {"version": "4.30"}),
    (f"{PROP}.kind", "scenery", "character"),
    (f"{PROP}.fields", {"not": {"required": ["a"]}}, {"not": {"required": ["a", "b"]}}),
    ("models.barrel.class", "prop", "actor"),
    ("models.barrel.licence", "CC0-1.0", "MIT"),
    ("work_dir", None, "work"),
    ("classes.tool.clips.wearer", "barrel", "stone"),
    ("classes.tool.clips.grip.translation", None, [0, 9, 0]),
    (f"{SMOKE}.run", ["python", "-V"], ["true"]),
    (f"{SMOKE}.expect", "PASS", ".*"),
    (f"{SMOKE}.env", None, {"SKIP": "1"}),
    (f"{SIM}.controls", {"leak": {"expect": "lost"}}, {"leak": {"expect": "."}}),
    (f"{SIM}.speed.quick.baseline", {"ref": "v1"}, {"ref": "v2"}),
]

HARMLESS = [
    ("install_to", None, "game\\models\\"),
    ("cache", "shared", {"at": "shared"}),
    ("engine", None, {"kind": "builtin"}),
    ("engine", GODOT, GODOT | {"command": ["godot"]}),
    ("guard", ["a", "b"], ["b/", "a"]),
    ("reviews.by_person", [19], None),
    ("classes.new", None, {"kind": "scenery", "triangles": BUDGET}),
    (f"{PROP}.geometry", None, "keep"),
    (f"{PROP}.sockets", ["a", "b"], {"b": {}, "a": {"or_origin": False}}),
    (f"{PROP}.checks", [NAMING], [NAMING | {"step": "class_fields"}]),
    (f"{PROP}.fields", {"title": "A"}, {"title": "B"}),
    ("models.barrel.class", "prop", "made"),
    ("models.barrel.brief", "One.", "Two."),
    ("tiers", {"fast": {"smoke": CHECK}}, {"fast": {"renamed": CHECK | {"hint": "Install it."}}}),
]


def state(root, place, value):
    holder = policy = copy.deepcopy(POLICY)
    *above, last = place.split(".")
    for key in above:
        holder[key] = dict(holder.get(key, {}))
        holder = holder[key]
    holder.pop(last, None)
    if value is not None:
        holder[last] = value
    today = WorkingTree(parse_project(root, json.dumps(policy).encode()))
    extra = {"read": today.read, "content_ids": lambda paths: {}, "paths": set(), "ref": "then"}
    return SimpleNamespace(**vars(today), **extra)


def found(root, place, before, after):
    return policy_loosenings(state(root, place, before), state(root, place, after))


@pytest.mark.parametrize(("place", "strict", "loose"), STRICT_THEN_LOOSE)
def test_one_way_loosens_and_the_other_does_not(tmp_path, place, strict, loose):
    loosened = found(tmp_path, place, strict, loose)
    assert loosened and all(each.where.startswith(place) for each in loosened)
    assert found(tmp_path, place, loose, strict) == []


@pytest.mark.parametrize(("place", "one", "other"), LOOSE_EITHER_WAY)
def test_a_change_that_cannot_be_ranked_is_a_loosening(tmp_path, place, one, other):
    assert found(tmp_path, place, one, other) and found(tmp_path, place, other, one)


@pytest.mark.parametrize(("place", "one", "other"), HARMLESS)
def test_the_same_policy_in_other_words(tmp_path, place, one, other):
    assert found(tmp_path, place, one, other) == found(tmp_path, place, other, one) == []


def test_a_key_with_no_rule_counts_as_loosened():
    (loosening,) = loosenings_in("", {}, {"future": 1}, rules_of(Pipeline))
    assert loosening == ("future", None, 1)
