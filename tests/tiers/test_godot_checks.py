"""Checks whose program is Godot, and the ready checks."""

import shutil

import pytest
from support.godot import GODOT, PROJECT
from support.receipts import World, passing
from support.tiers import check_named, declare, run, statuses, write

from stepseal.engines.godot.command_line import godot_words
from stepseal.errors import UsageError
from stepseal.policy.load import load_project
from stepseal.tiers.plan import all_checks
from stepseal.tiers.ready import RUNNERS, fitting_checks

ENGINE = ["python", "-S", "engine.py"]
STAND_IN = """
    import sys
    if "--version" in sys.argv:
        print("4.6.stable")
    elif "--import" in sys.argv:
        open("imports", "a").write("x")
    else:
        print(open("says").read())
    """


def with_stand_in(root, **check):
    write(root, {"engine.py": STAND_IN, "game/project.godot": PROJECT, "says": "", "imports": ""})
    entry = {"run": [*ENGINE, "--path", "game"], **check}
    declare(root, engine={"kind": "godot", "command": ENGINE}, fast={"a": entry})


@pytest.mark.parametrize(
    ("argv", "count"),
    [
        (["godot", "-s", "a.gd"], 1),
        (["C:\\Godot\\Godot_v4.6-stable_win64_console.exe"], 1),
        (["/Applications/Godot.app/Contents/MacOS/Godot"], 1),
        (["xvfb-run", "-a", "godot4"], 3),
        (["flatpak", "run", "org.godotengine.Godot"], 3),
        (["pytest", "-m", "godot"], 0),
        (["tools/godot_lint.sh"], 0),
    ],
)
def test_which_programs_are_godot(argv, count):
    assert godot_words(argv) == count


@pytest.mark.parametrize("allowed", [False, True])
def test_a_script_error_fails_unless_it_is_allowed(root, allowed):
    with_stand_in(root, allow_script_errors=allowed)
    write(root, {"says": "SCRIPT ERROR: Parse Error: no.\n   at: reload (res://a.gd:2)"})
    check = check_named(run(root), "a")
    assert check.holds if allowed else "Parse Error: no. (res://a.gd:2)" in check.reason


@pytest.mark.parametrize("lasting", [False, True])
def test_the_editors_first_complaint_about_a_preload_counts_only_if_it_lasts(root, lasting):
    with_stand_in(root, run=[*ENGINE, "--import"])
    code = f"""
        import os
        if {lasting} or not os.path.exists("imported"):
            print("SCRIPT ERROR: Parse Error: Preload file has no resource loaders")
        open("imported", "w")
        """
    write(root, {"engine.py": code})
    assert run(root).passed != lasting


def test_a_game_is_imported_only_when_it_needs_to_be(root):
    with_stand_in(root)
    for files, imports in [
        ({"a.gd": "extends Node"}, 0),
        ({"a.gd": "class_name A\nextends Node"}, 1),
        ({"a.gd": "class_name A\nextends Node\nvar b", "notes.txt": ""}, 1),
        ({"a.gd": "class_name B\nextends Node"}, 2),
        ({"a.png": ""}, 3),
        ({"a.png": "painted"}, 4),
    ]:
        write(root / "game", files)
        assert run(root).passed and len((root / "imports").read_text()) == imports, files


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({}, "run is missing"),
        ({"uses": "gut", "run": ["a"]}, "keep one"),
        ({"uses": "gutt"}, "did you mean gut"),
        ({"run": ["a"], "args": ["b"]}, "`args` is for"),
    ],
)
def test_a_faulty_entry_is_refused_with_its_line(root, entry, words):
    declare(root, fast={"a": entry})
    with pytest.raises(UsageError, match=rf"pipeline.yaml:\d+: .*{words}"):
        load_project(root)


def test_ready_checks_fit_the_game_and_say_what_it_lacks(root):
    declare(root, fast={"a": {"uses": "gut"}})
    assert "needs a Godot 4 game" in check_named(run(root), "a").reason
    write(root / "game", {"project.godot": PROJECT, "test/unit/test_a.gd": ""})
    assert "game/addons/gut/gut_cmdln.gd is missing" in check_named(run(root), "a").reason
    write(root / "game", {RUNNERS["gut"]: ""})
    assert "-gdir=res://test/unit" in all_checks(load_project(root))["a"].run
    assert list(fitting_checks(root / "game").values()) == ["godot-import", "godot-scripts", "gut"]
    write(root / "game", {"project.godot": "config_version=4"})
    assert not fitting_checks(root / "game")


# Writes one passed test where the add-on that it stands in for would.
ADD_ON = """
    extends SceneTree
    func _init():
        var words = OS.get_cmdline_args()
        var path = ""
        for word in words:
            if word.begins_with("-gjunit_xml_file="):
                path = word.get_slice("=", 1)
        if "-rd" in words:
            path = words[words.find("-rd") + 1] + "/report_1/results.xml"
        DirAccess.make_dir_recursive_absolute(path.get_base_dir())
        var report = FileAccess.open(path, FileAccess.WRITE)
        report.store_string('<testsuite><testcase name="%d"/></testsuite>' % Hero.hit_points())
        quit()
    """
HERO = "class_name Hero\nstatic func hit_points():\n    return 3\n"


@pytest.mark.godot
def test_ready_checks_in_real_godot(root):
    files = {
        "project.godot": PROJECT + '[autoload]\nScore="*res://score.gd"',
        "score.gd": "extends Node\nvar points = 0",
        "hero.gd": HERO,
        "level.gd": "extends Node\nfunc _ready():\n    Score.points = Hero.hit_points()",
        "good.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>',
        "bad.glb": "not a model",
    }
    write(root / "game", files | dict.fromkeys(RUNNERS.values(), ADD_ON))
    checks = {uses: {"uses": uses} for uses in ("godot-import", "godot-scripts", *RUNNERS)}
    declare(root, engine={"kind": "godot", "command": GODOT}, fast=checks)
    result = run(root)
    assert statuses(result) == dict.fromkeys(checks, "passed") | {"godot-import": "failed"}
    assert check_named(result, "godot-import").tail == "bad.glb: Godot could not import it"
    write(root / "game", {"level.gd": "extends Node\nfunc broken(:"})
    result = run(root, only="godot-scripts")
    assert check_named(result, "godot-scripts").tail == "level.gd: it does not compile"


@pytest.mark.godot
def test_a_workload_is_imported_in_a_fresh_clone(root):
    harness = """
        extends SceneTree
        func _init():
            var file = FileAccess.open(OS.get_environment("STEPSEAL_RESULTS"), FileAccess.WRITE)
            file.store_string('{"points": %d}' % Hero.hit_points())
            quit()
        """
    write(root / "game", {"project.godot": PROJECT, "hero.gd": HERO, "a.gd": harness})
    world = World(root, run=[GODOT, "--headless", "--path", "game", "-s", "a.gd"], inputs=["game"])
    world.qualify(lambda command: passing({"points": 3}))
    shutil.rmtree(root / "game/.godot")
    assert world.reproduce().outcome == "reproduced"
