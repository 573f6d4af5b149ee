import hashlib
import json
import shutil
from pathlib import Path

from support.world import World

FROZEN = Path(__file__).parent / "format1"


def subjects_hold(statement, folder):
    return statement["subject"] and all(
        hashlib.sha256((folder / each["name"]).read_bytes()).hexdigest() == each["digest"]["sha256"]
        for each in statement["subject"]
    )


def exported(world, name):
    statement = json.loads((world.root / ".stepseal/export" / f"{name}.intoto.json").read_bytes())
    assert list(statement) == ["_type", "subject", "predicateType", "predicate"]
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    return statement


def test_a_receipt_is_stated_only_while_it_verifies(tmp_path):
    world = World(tmp_path)
    shutil.copytree(FROZEN, tmp_path, dirs_exist_ok=True)
    assert world.cli("export").code == 0
    statement = exported(world, "sim.receipt")
    assert subjects_hold(statement, tmp_path) and len(statement["subject"]) == 3
    assert statement["predicate"] == json.loads((FROZEN / "evidence/sim.receipt.json").read_bytes())
    world.write("sim.py", "edited")
    ran = world.cli("export", "sim")
    assert ran.code == 1 and "sim.py changed" in ran.out
    assert not any((tmp_path / ".stepseal/export").iterdir())
    assert world.cli("export", "nobody").code == 2


def test_a_record_is_stated_only_while_it_passes_the_gate(tmp_path):
    world = World(tmp_path).add("barrel").sealed()
    assert world.cli("export", "barrel").code == 0
    statement = exported(world, "barrel.record")
    assert subjects_hold(statement, tmp_path / "models/barrel")
    assert statement["predicate"] == world.record("barrel")
    world.write("models/barrel/barrel.glb", b"edited")
    ran = world.cli("export", "--json")
    assert (ran.code, ran.json["statements"], ran.json["refused"][0]["name"]) == (1, [], "barrel")
