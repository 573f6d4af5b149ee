"""The ready checks that `uses:` names, as commands."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from stepseal.commands.command import GODOT_SCRIPTS, HOME
from stepseal.engines.godot.importing import game_files, is_godot4
from stepseal.engines.godot.user_folders import godot_projects
from stepseal.policy.project import Project
from stepseal.tiers.check import Check

# The script that starts each add-on's tests, from the game's folder.
RUNNERS = {"gut": "addons/gut/gut_cmdln.gd", "gdunit4": "addons/gdUnit4/bin/GdUnitCmdTool.gd"}
_REPORT = f"{HOME}/results.xml"
_ANY_REPORT = f"{HOME}/results*.xml"  # GUT may add the time
# gdUnit4 takes an absolute path to start from the game's folder, so its report goes to user://.
_GDUNIT4_FOLDER = "stepseal-reports"
_GDUNIT4_REPORT = (
    f"{HOME}/{{.local/share,AppData/Roaming,Library/Application Support}}"
    f"/**/{_GDUNIT4_FOLDER}/*/results.xml"
)


def ready_check(project: Project, check: Check, uses: str, args: Sequence[str]) -> Check:
    """What the game lacks fails this check when it runs, and stops no other command."""
    game = _game_of(project)
    godot = (*project.engine.command, "--headless", "--path", game or ".")
    check = replace(check, run=godot, junit=_GDUNIT4_REPORT if uses == "gdunit4" else _ANY_REPORT)
    if game is None or not is_godot4(project.root / game):
        return replace(check, fault=f"`uses: {uses}` needs a Godot 4 game in the project")
    folder = project.root / game
    if uses in RUNNERS and not (folder / RUNNERS[uses]).is_file():
        missing = posixpath.normpath(f"{game}/{RUNNERS[uses]}")
        return replace(check, fault=f"{missing} is missing; install the add-on in the game")
    return replace(check, run=(*godot, "-s", *_ARGUMENTS[uses](folder, args), *args))


def _gut(game: Path, args: Sequence[str]) -> list[str]:
    words = [f"res://{RUNNERS['gut']}", "-gexit", "-gignore_pause", "-gdisable_colors"]
    words.append(f"-gjunit_xml_file={_REPORT}")
    if any(word.startswith(("-gdir", "-gtest", "-gconfig")) for word in args):
        return words
    if (game / ".gutconfig.json").exists():
        words.append("-gconfig=res://.gutconfig.json")  # named, so that it is an input
    else:
        tests = (path for path in _own_scripts(game) if Path(path).name.startswith("test_"))
        words += sorted({f"-gdir=res://{posixpath.dirname(path)}" for path in tests})
    return words


def _gdunit4(game: Path, args: Sequence[str]) -> list[str]:
    words = [f"res://{RUNNERS['gdunit4']}", "--ignoreHeadlessMode", "--continue"]
    words += ["-rd", f"user://{_GDUNIT4_FOLDER}"]
    if {"-a", "--add", "-conf", "--config"}.isdisjoint(args):
        for place in sorted({path.partition("/")[0] for path in _own_scripts(game)}):
            words += ["-a", f"res://{place}"]
    return words


def _loading(kind: str) -> Callable[[Path, Sequence[str]], list[str]]:
    return lambda game, args: [f"{GODOT_SCRIPTS}/check_files.gd", "--", kind, _REPORT]


_ARGUMENTS = {
    "godot-import": _loading("assets"),
    "godot-scripts": _loading("scripts"),
    "gut": _gut,
    "gdunit4": _gdunit4,
}


def _own_scripts(game: Path) -> list[str]:
    return [p for p in game_files(game) if p.endswith(".gd") and not p.startswith("addons/")]


def _game_of(project: Project) -> str | None:
    """The game that models are installed in, or else the outermost one."""
    above = (Path(project.game), *Path(project.game).parents)
    games = [folder for folder in above if (project.root / folder / "project.godot").is_file()]
    games = games or [game.relative_to(project.root) for game in godot_projects(project.root)]
    return games[0].as_posix() if games else None


def fitting_checks(game: Path) -> dict[str, str]:
    """The ready checks that suit a game's folder, as {a name for the check: its `uses`}."""
    if not is_godot4(game):
        return {}
    found = {"import": "godot-import"} | (
        {"scripts": "godot-scripts"} if _own_scripts(game) else {}
    )
    return found | {uses: uses for uses, script in RUNNERS.items() if (game / script).is_file()}
