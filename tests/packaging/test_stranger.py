"""The main job, with stepseal installed outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import yaml
from support.gltf_files import picture, write_model
from support.sample import CHECKOUT
from support.world import DESCRIPTION

pytestmark = pytest.mark.slow


def call(*argv, cwd=None, code=0):
    done = subprocess.run(list(map(str, argv)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == code, done.stdout + done.stderr
    return done


def installed(requirement, folder):
    """The `stepseal` command of a new environment."""
    call("uv", "venv", "--python", sys.executable, folder, cwd=folder.parent)
    call("uv", "pip", "install", "--python", folder, requirement, cwd=folder.parent)
    return shutil.which("stepseal", path=folder / ("Scripts" if os.name == "nt" else "bin"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call("uv", "build", "--wheel", "--out-dir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_whole_tool_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    listed = call("git", "ls-files", "-co", "--exclude-standard", cwd=CHECKOUT / "src").stdout
    assert names == set(listed.splitlines())


def test_it_installs_from_a_git_url(tmp_path):
    stepseal = installed(f"git+{CHECKOUT.as_uri()}", tmp_path / "venv")
    call(stepseal, "init", tmp_path / "game")
    assert "example" in call(stepseal, "status", cwd=tmp_path / "game").stdout
    call(stepseal, "inspect", write_model(tmp_path / "a.glb"))


@pytest.mark.corpus
def test_the_corpus_goes_from_packs_to_a_gated_install(wheel, corpus, tmp_path):
    program, root = installed(wheel, tmp_path / "venv"), tmp_path / "project"

    def stepseal(*arguments, code=0):
        return json.loads(call(program, *arguments, "--json", cwd=root, code=code).stdout)

    call(program, "init", root)
    entries = json.loads((corpus / "expected.json").read_bytes())
    models = [entry["path"] for entry in entries if entry["kind"] == "game"]
    packs = sorted({path.split("/")[0] for path in models})
    for pack in packs:
        shutil.copytree(corpus / pack, root / "art" / pack, copy_function=shutil.copyfile)
    budget = {"kind": "scenery", "triangles": {"target": 20000, "cap": 100000}}
    policy = {
        "format": 1,
        "classes": {"prop": budget},
        "packs": [{"match": f"art/{p}/**/*.gl*", "prefix": f"{p}_", **DESCRIPTION} for p in packs],
    }
    (root / "pipeline.yaml").write_text(yaml.safe_dump(policy), encoding="utf-8")

    assert "compiling" in call(program, "build", cwd=root).stderr
    refused = stepseal("install", code=1)["models"]
    assert [[refusal["step"] for refusal in model["refusals"]] for model in refused] == [[13]] * 40
    stepseal("read", "--all", "--by", "test", "--agent")
    stepseal("install")
    game = root / "game/models"
    assert all((game / path).read_bytes() == (corpus / path).read_bytes() for path in models)
    assert stepseal("build")["ran"] == []

    [texture] = (root / "art/kenney-fps").rglob("colormap.png")
    assert len(list((game / "kenney-fps").rglob("colormap.png"))) == 1
    texture.write_bytes(picture())
    users = {
        "kenney-fps_" + entry["path"].rpartition("/")[2].removesuffix(".glb")
        for entry in entries
        if entry["path"].startswith("kenney-fps/") and entry["references"]
    }
    rebuilt = call(program, "build", "--json", cwd=root)
    assert {step["model"] for step in json.loads(rebuilt.stdout)["ran"]} == users
    assert "compiling" not in rebuilt.stderr
    assert {m["model"] for m in stepseal("gate", code=1)["models"] if not m["passed"]} == users

    (root / "art").rename(tmp_path / "art")
    assert all(report["valid"] for report in stepseal("inspect", *(game / m for m in models)))
