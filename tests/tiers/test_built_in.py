import pytest
from support.tiers import call, check_named, declare, python, run, statuses, write
from support.world import World

from stepseal.errors import UsageError

HARNESS = """
    import json, os
    with open(os.environ["STEPSEAL_RESULTS"], "w") as file:
        json.dump({"drifted": os.path.exists(%r)}, file)
    """
MODELS = {
    "install_to": "game/models",
    "classes": {"prop": {"kind": "scenery", "triangles": {"target": 10, "cap": 20}}},
    "models": {
        "crate": {
            "class": "prop",
            "source": "crate.glb",
            "brief": "A crate.",
            "author": "tester",
            "licence": "CC0-1.0",
            "replaces": {"nothing": "The first."},
        }
    },
}


def test_every_tier_verifies_receipts_and_full_runs_the_workloads(root):
    write(root, {"sum.py": HARNESS % str(root / "drift")})
    declare(root, workloads={"sum": {"run": ["python", "sum.py"], "inputs": ["sum.py"]}})
    assert "stepseal qualify sum" in check_named(run(root), "verify").reason
    assert call(root, "stepseal", "qualify", "sum").returncode == 0
    assert statuses(run(root, "full")) == {"verify": "passed", "workload:sum": "passed"}
    write(root, {"drift": ""})
    assert statuses(run(root, "full")) == {"verify": "passed", "workload:sum": "failed"}


def test_a_project_with_models_is_audited_even_if_a_check_has_that_name(root):
    write(root, {"crate.glb": ""})
    declare(root, **MODELS)
    with pytest.raises(UsageError, match="has no checks"):
        run(root)
    declare(root, fast={"audit": python("pass")}, **MODELS)
    assert statuses(run(root)) == {"audit": "passed", "stepseal:audit": "passed"}
    write(root, {"game/models/smuggled.glb": "glTF"})
    assert "smuggled.glb" in check_named(run(root), "stepseal:audit").reason


def test_a_tiers_pass_on_the_installed_bytes_is_step_16(root):
    world = World(root).add("barrel").installed()
    checks = {
        "loads": python("pass", inputs=["game/models"]),
        "other": python("pass", inputs=["dodo.py"]),
    }
    world.policy["tiers"] = {"fast": checks}

    def marked(check):
        return world.cli("mark", "test", "barrel", "--check", check).code == 0

    world.save()
    assert not marked("loads")
    assert run(root).passed and not marked("other") and 16 in world.refused_steps("barrel", "game")
    assert marked("loads") and 16 not in world.refused_steps("barrel", "game")
    world.add("barrel", triangles=24).installed()
    assert 16 in world.refused_steps("barrel", "game") and not marked("loads")
