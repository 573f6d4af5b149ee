"""A team's first day, typed as they would. `.ci/windows` runs it on Windows Python too."""

import json

import pytest
import yaml
from support.gltf_files import write_model
from support.world import World

pytestmark = pytest.mark.slow

CHECK = """\
import pathlib
print("\\N{CHECK MARK} all is well")
pathlib.Path("unit.xml").write_text('<testsuite><testcase name="opens"/></testsuite>')
"""
CUBE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def test_from_a_file_to_a_sealed_game_and_a_passed_tier(tmp_path):
    world = World(tmp_path / "a game \N{LATIN SMALL LETTER E WITH ACUTE}")
    for name in ("pipeline.yaml", "dodo.py"):
        (world.root / name).unlink()

    def typed(*words, code=0):
        ran = world.process("stepseal", *words)
        assert ran.code == code, ran
        return ran.out

    typed("init")
    write_model(world.root / "art/barrel.glb", texture="maps/oak.png")
    world.write("art/tent.obj", CUBE)
    typed("add", "art", "art/tent.obj", "--author", "The test", "--licence", "CC0-1.0")
    world.policy = yaml.safe_load((world.root / "pipeline.yaml").read_bytes())
    check = {"run": ["python", "check.py"], "inputs": ["check.py"], "junit": "unit.xml"}
    world.policy["tiers"] = {"fast": {"unit": check}}
    world.save().write("check.py", CHECK)

    typed("build", "barrel", "tent", "-j", "1")  # two workers would both compile
    assert "step 13" in typed("install", "barrel", code=1)
    typed("read", "barrel", "tent", "--by", "reviewer", "--note", "100% *fine*")
    assert "100% *fine*" in world.record_path("barrel").read_text("utf-8")
    places = json.loads(typed("install", "barrel", "tent", "--json"))["models"]
    assert {file["status"] for file in json.loads(typed("audit", "--json"))["files"]} == {"sealed"}

    typed("run", "fast", "--record")
    typed("verify", "--tier", "fast")
    # Windows allows 260 characters, and the project's own folder needs some of them.
    cached = [path.relative_to(world.root) for path in (world.root / ".stepseal").rglob("*")]
    assert max(len(str(path)) for path in cached) <= 100

    world.write(places[0]["path"], b"glTF")
    assert "REFUSED" in typed("audit", code=1)
    typed("verify", "--tier", "fast", code=1)
