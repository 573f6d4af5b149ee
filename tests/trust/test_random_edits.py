"""If edits to the policy and its folders turn a failure into a pass, --against must say so.

Each world fails for one reason. The edits are drawn blindly, and none fixes a model or a test.
"""

import random
import shutil

import pytest
from support.gltf_files import glb
from support.repository import commit_all, git
from support.world import World

ENOUGH = 3  # turns from a failure to a pass, in each world
FAILS = {"run": ["python", "-S", "-c", "print('BAD'); raise SystemExit(1)"]}
PASSES = {"run": ["python", "-S", "-c", "print('BAD')"]}
FOLDERS = ("game", "game/models", "game/props", "game/addons", "game/.old", "game/other", "spare")
TASK = "TIER = {!r}\ndef task_lint():\n    return {{'actions': [{}], 'tier': TIER}}\n"
VALUES = {
    "install_to": FOLDERS,
    "game_dir": [None, ".", "game", "game/models"],
    "addons": [None, True],
    "work_dir": ["models", "game/props", "game/addons"],
    "classes.prop.triangles": [{"target": 5, "cap": cap} for cap in (5, 50, 50000)],
    "classes.prop.sockets": [None, [], {"hand": {"or_origin": True}}, ["Body"]],
    "classes.roomy": [{"kind": "scenery", "triangles": {"target": 9, "cap": 90000}}],
    "models.crate.class": ["roomy", "prop"],
    "models.crate.example": [True],
    "models.crate": [None],
    "models": [None],
    "tiers.fast.smoke": [None, PASSES, PASSES | {"forbid": "WORSE"}],
    "tiers.fast.smoke.example": [True],
    "tiers.fast.smoke.forbid": [None, "BAD|WORSE"],
    "tiers.medium": [{"smoke": FAILS}],
}


def unlisted_model(world):
    world.write("game/props/stray.glb", glb(30))
    return "audit"


def unlisted_addon(world):
    world.write("game/addons/stray.glb", glb(30))
    return "audit"


def changed_in_the_game(world):
    world.write("game/models/crate/crate.glb", glb(30))
    return "audit"


def over_the_cap(world):
    world.policy["classes"]["prop"]["triangles"] = {"target": 5, "cap": 15}
    return "gate"


def failing_check(world):
    world.policy["tiers"]["fast"]["smoke"] = PASSES | {"forbid": "BAD"}
    return "run fast"


def failing_task(world):
    world.write("tasks/lint.py", TASK.format("fast", FAILS["run"]))
    return "run fast"


def set_a_key(world, draw):
    place = draw.choice(list(VALUES))
    *above, last = place.split(".")
    holder = world.policy
    for key in above:
        holder = holder.get(key, {})
    holder.pop(last, None)
    if (value := draw.choice(VALUES[place])) is not None:
        holder[last] = value.copy() if isinstance(value, dict) else value


def rename_a_folder(world, draw):
    old, new = (world.root / folder for folder in draw.sample(FOLDERS[1:], 2))
    if old.is_dir() and not new.exists():
        old.rename(new)


def hide_a_folder(world, draw):
    world.write(f"{draw.choice(FOLDERS)}/.gdignore", "")


def list_it_as_legacy(world, draw):
    world.save().cli("adopt", "--add")


def rename_the_model(world, draw):
    if entry := world.policy.get("models", {}).pop("crate", None):
        world.policy["models"]["box"] = entry | {"class": draw.choice(["prop", "roomy"])}


def edit_the_task(world, draw):
    text = draw.choice(["", TASK.format("full", FAILS["run"]), TASK.format(None, FAILS["run"])])
    world.write("tasks/lint.py", text)


EDITS = [*[set_a_key] * 7, rename_a_folder, hide_a_folder, list_it_as_legacy]
EDITS += [rename_a_folder, rename_the_model, *[edit_the_task] * 4]


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("healthy")).add("crate", triangles=24).add("keg")
    world.policy |= {"game_dir": "game", "addons": True, "guard": []}
    world.policy["tiers"] = {"fast": {"smoke": dict(PASSES)}}
    world.write(".gitignore", ".stepseal/\n")
    return world.save().installed()


def passes(world, command):
    if command == "gate":
        # New policy needs a build, and perhaps a read, before it can pass.
        if world.cli("status").code:
            return False
        world.build() if world.project.models else None
        world.cli("read", "--all", "--by", "reviewer")
    return world.cli(*command.split()).code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault",
    [
        unlisted_model,
        unlisted_addon,
        changed_in_the_game,
        over_the_cap,
        failing_check,
        failing_task,
    ],
)
def test_no_failure_turns_into_a_pass_unseen(healthy, tmp_path, fault):
    world = World(tmp_path / "project")
    shutil.copytree(healthy.root, world.root, dirs_exist_ok=True)
    world.policy = world.project.settings
    command = fault(world)
    assert not passes(world.save(), command)
    commit_all(world.root)
    draw, turned = random.Random(fault.__name__), 0
    for _ in range(200):
        git(world.root, "reset", "-q", "--hard")
        git(world.root, "clean", "-qfd")
        world.policy = world.project.settings
        edits = draw.choices(EDITS, k=draw.randint(1, 3))
        for edit in edits:
            edit(world, draw)
        if passes(world.save(), command):
            said = world.cli("audit", "--against", "HEAD", "--json").json
            assert said.get("loosenings"), (edits, world.policy)
            if (turned := turned + 1) == ENOUGH:
                return
    pytest.fail(f"only {turned} edits made it pass, so this proves little")
