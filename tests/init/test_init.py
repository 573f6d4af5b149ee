import sys

import pytest
import yaml
from support.gltf_files import LFS_POINTER, glb, write_model
from support.godot import GODOT
from support.repository import commit_all, git
from support.world import DESCRIPTION, World

from stepseal.starter import survey


class Folder(World):
    """A World that starts with no files."""

    def __init__(self, root):
        self.root = root.resolve()
        root.mkdir(exist_ok=True)

    def init(self):
        ran = self.cli("init")
        assert ran.code == 0, ran
        self.policy = yaml.safe_load((self.root / "pipeline.yaml").read_bytes())
        return ran.out


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "_PROGRAMS", ())
    for name in ("GODOT", "GODOT4"):
        monkeypatch.delenv(name, raising=False)
    return Folder(tmp_path / "project")


def test_a_new_project_works_at_once(folder):
    assert "stepseal build" in folder.init()
    assert {path.name for path in folder.root.iterdir()} == {
        *("dodo.py", "pipeline.yaml", ".gitignore", ".gitattributes"),
        *("tasks", "kernels", "evidence", "tests", "models"),
    }
    assert (folder.root / "models/.gdignore").exists()
    assert folder.build().warnings == []
    ran = folder.installed().process("doit", "fast")
    assert ran.code == 0 and "passed  example" in ran.out and "passed  audit" in ran.out


def test_dir_is_made_and_a_file_is_refused(folder):
    assert "next: in " in folder.cli("init", "new/my game").out
    assert (folder.root / "new/my game/pipeline.yaml").is_file()
    assert folder.cli("init", "new/my game/dodo.py").code == 2


@pytest.mark.parametrize(
    "own",
    [
        {"packs": [{"match": "art/*.glb", **DESCRIPTION}]},
        {"tiers": {"full": {"smoke": {"run": ["python", "-V"]}}}},
        {"workloads": {"sim": {"run": ["python", "-V"], "inputs": ["dodo.py"]}}},
    ],
)
def test_the_examples_give_way_to_the_projects_own_entries(folder, own):
    folder.init()
    write_model(folder.root / "art/a.glb")
    folder.policy |= own
    project = folder.save().project
    assert "example" not in project.models and not project.settings["tiers"].get("fast")


def test_the_commented_entries_work_as_written(folder):
    write_model(folder.root / "art/barrel.glb")
    write_model(folder.root / "art/dungeon/wall.glb")
    folder.init()
    lines = (folder.root / "pipeline.yaml").read_text(encoding="utf-8").splitlines()
    entries = ("# models:", "# tiers:", "# packs:", "#   ")
    folder.write("pipeline.yaml", "\n".join(s[2:] if s.startswith(entries) else s for s in lines))
    assert list(folder.project.models) == ["barrel", "wall"]


def test_nothing_is_overwritten_and_a_second_run_changes_nothing(folder):
    mine = {"dodo.py": b"# mine", "tests/a.gd": b"", ".gitignore": b"\xef\xbb\xbfbuild/\r\nlast"}
    for path, data in mine.items():
        folder.write(path, data)
    assert "add to dodo.py" in folder.init()
    first = folder.snapshot()
    assert first["dodo.py"] == b"# mine" and "tests/.gdignore" not in first
    assert first[".gitignore"].startswith(
        mine[".gitignore"] + b"\r\n\r\n# stepseal\r\n.stepseal/\r\n"
    )
    folder.init()
    assert folder.snapshot() == first
    folder.write("pipeline.yaml", "not: [a policy")
    assert folder.cli("init").code == 0
    assert folder.snapshot()["pipeline.yaml"] == b"not: [a policy"


def test_a_clone_with_autocrlf_passes_and_a_real_edit_does_not(folder, tmp_path):
    folder.write(".gitattributes", "* text=auto\n")
    folder.init()
    folder.add("barrel", "art/barrel.gltf").add("crate", "art/crate.GLTF", triangles=24).installed()
    folder.write("game/models/old.obj", "v 0 0 0\nv 1 0 0\n")
    folder.cli("adopt")
    commit_all(folder.root)
    git(tmp_path, "clone", "-q", "-c", "core.autocrlf=true", folder.root, "clone")
    clone = Folder(tmp_path / "clone")
    assert b"\r\n" in clone.snapshot()["pipeline.yaml"]
    assert (clone.cli("gate").code, clone.cli("audit").code, clone.build().ran) == (0, 0, [])
    clone.write("art/barrel.gltf", clone.snapshot()["art/barrel.gltf"].replace(b"Body", b"Hull"))
    assert clone.cli("gate").code == 1


@pytest.mark.parametrize(
    ("game", "models", "install_to", "work_dir"),
    [
        (".", ["models/a.glb", "models/b/c.fbx"], "models", "model_work"),
        (".", ["Models/a.glb"], "Models", "model_work"),
        (".", ["assets/models/props/a.glb", "addons/x/gizmo.glb"], "assets/models", "models"),
        (".", ["3d art/props/a.glb", "model_work/x.gd", "models/x.gd"], "3d art", "model_work2"),
        (".", ["no/a.glb"], "no", "models"),
        (".", [], "assets/models", "models"),
        (".", ["a.glb"], "assets/models", "models"),
        ("game", ["game/models/props/a.glb", "art/a.glb"], "game/models", "models"),
        ("game", ["game/levels/a.glb", "game/actors/b.glb"], "game", "models"),
    ],
)
def test_folders_fit_the_game(folder, game, models, install_to, work_dir):
    folder.write(f"{game}/project.godot", "config_version=5\n")
    for path in models:
        folder.write(path, glb())
    before = folder.snapshot()
    folder.init()
    assert (folder.project.install_to, folder.project.work_dir) == (install_to, work_dir)
    new = folder.snapshot().keys() - before.keys()
    assert new == {"pipeline.yaml", "dodo.py", ".gitignore", ".gitattributes"}
    assert before.items() <= folder.snapshot().items()
    assert (folder.cli("adopt").code, folder.cli("audit").code) == (0, 0)
    for late in ("props", "addons/plugin"):
        copy = folder.write(f"{game}/{late}/late.glb", glb())
        assert folder.cli("audit").code == 1
        copy.unlink()


def test_one_small_model_gets_the_usual_budget(folder):
    folder.write("art/barrel.glb", glb(100))
    assert "prop: a usual budget, target 2000, cap 10000" in folder.init()


def test_classes_are_fitted_to_the_models_and_faults_are_named(folder):
    folder.write("project.godot", "")
    for number in range(12):
        folder.write(f"assets/prop{number}.glb", glb(100 + 10 * number))
    folder.write("assets/castle.glb", glb(4400))
    folder.write("assets/hero.glb", glb(700, skinned=True))
    folder.write("assets/pointer.glb", LFS_POINTER)
    folder.write("stray/cut.glb", glb()[:99])
    said = folder.init()
    budgets = {name: (c.kind, c.target, c.cap) for name, c in folder.project.classes.items()}
    assert budgets == {
        "prop": ("scenery", 250, 500),
        "set_piece": ("scenery", 5000, 10000),
        "character": ("character", 800, 1500),
    }
    assert folder.project.models == {}
    assert "2 can't be read" in said and "git lfs pull" in said and "stepseal adopt" in said
    assert "the audit judges the whole game" in said and folder.project.game_dir == "."
    assert {(*c.lods, c.collision) for c in folder.project.classes.values()} == {("none",)}


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
@pytest.mark.parametrize(("config", "kind"), [(5, "godot"), (4, "builtin")])
def test_only_an_engine_that_can_open_the_game_is_taken(
    folder, tmp_path, monkeypatch, config, kind
):
    engine = tmp_path / "my godot"
    engine.write_text("#!/bin/sh\necho 4.3.stable.official\n", encoding="ascii")
    engine.chmod(0o755)
    monkeypatch.setenv("GODOT", str(engine))
    folder.write("project.godot", f"config_version={config}\n")
    folder.init()
    assert folder.project.engine.kind == kind
    assert (folder.project.engine.command == (str(engine),)) == (kind == "godot")


@pytest.mark.godot
def test_a_real_godot_is_found(folder, monkeypatch):
    from stepseal.engines import engine_version

    monkeypatch.setattr(survey, "_PROGRAMS", (GODOT,))
    folder.write("project.godot", "")
    said = folder.init()
    assert f"found Godot {engine_version(folder.project.engine, folder.root)} " in said


def test_art_that_is_hidden_from_godot_is_not_taken_for_the_games(folder):
    for path in ("project.godot", "art/.gdignore"):
        folder.write(path, "")
    for path in ("art/a.glb", "art/b.glb", "props/a.glb"):
        folder.write(path, glb())
    folder.init()
    assert (folder.project.install_to, folder.project.game_dir) == ("props", ".")
