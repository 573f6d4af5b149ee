"""The manual's links lead somewhere, and its commands run as typed."""

import re
import shlex

import pytest
from support.gltf_files import write_model
from support.godot import GODOT, Game
from support.sample import CHECKOUT
from support.world import World

from stepseal.cli import stepseal
from tasks.godot import export_template

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
GAME = {
    "project.godot": 'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n',
    "main.tscn": """[gd_scene format=3]
[ext_resource type="PackedScene" path="res://art/barrel.glb" id="1"]
[node name="Main" type="Node3D"]
[node name="Barrel" parent="." instance=ExtResource("1")]
""",
}
PRESET = """[preset.0]
name="Linux"
platform="Linux"
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/release="{}"
"""


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for path, anchor in links(page):
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page.name}: {path}#{anchor}"


def command_blocks(page):
    blocks = FENCED.findall((CHECKOUT / page).read_text(encoding="utf-8"))
    return [
        [shlex.split(line, comments=True)[1:] for line in text.splitlines()]
        for _, text in blocks
        if text.startswith("stepseal ")
    ]


def type_in(world, lines):
    for arguments in lines:
        ran = world.cli(*arguments)
        assert ran.code == 0, (arguments, ran)


@pytest.fixture
def game(tmp_path):
    """A game with two models, that has never seen stepseal."""
    world = World(tmp_path / "game")
    for name in ("pipeline.yaml", "dodo.py"):
        (world.root / name).unlink()
    Game(world.root).write(GAME)
    write_model(world.root / "art/barrel.glb", 12)
    write_model(world.root / "levels/wall.glb", 20)
    return world


@pytest.fixture
def exportable(game, monkeypatch):
    monkeypatch.setenv("GODOT", GODOT)
    game.write("export_presets.cfg", PRESET.format(export_template("release").as_posix()))
    return game


def test_every_link_leads_somewhere(tmp_path):
    assert [link for page in PAGES for link in broken_links(page)] == []
    (page := tmp_path / "a.md").write_bytes(b"# Top\n[a](#top) [b](#gone) [c](gone.md)")
    assert list(broken_links(page)) == ["a.md: #gone", "a.md: gone.md#"]


def test_the_readme_lists_every_page():
    linked = {CHECKOUT / path for path, _ in links(PAGES[0])}
    assert [p.name for p in PAGES[1:] if p not in linked and "examples" not in p.parts] == []


def test_the_reference_has_every_command():
    page = (CHECKOUT / "docs/commands.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", page, re.M))
    assert set(stepseal.list_commands(None)) <= set(re.findall(r"`(\w+)", first_cells))


def test_the_readme_installs_a_model_with_no_godot(game, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for name in ("GODOT", "GODOT4", "STEPSEAL_GODOT"):
        monkeypatch.delenv(name, raising=False)
    ((*lines, release),) = command_blocks("README.md")
    type_in(game, lines)
    files = {file["path"]: file["status"] for file in game.cli("audit", "--json").json["files"]}
    assert files == {"art/barrel.glb": "sealed", "levels/wall.glb": "legacy"}
    refused = game.cli(*release)
    assert refused.code == 2 and not (game.root / "build").exists()


@pytest.mark.godot
def test_the_readme_releases_a_game(exportable):
    (lines,) = command_blocks("README.md")
    assert " ".join(line[0] for line in lines) == "init adopt add build read install release"
    type_in(exportable, lines)
    assert exportable.cli("audit", "--pack", "build/game.pck").code == 0


@pytest.mark.godot
def test_the_tutorial_runs_to_its_end(exportable):
    start, add, install, change, *rest = command_blocks("docs/tutorial.md")
    type_in(exportable, [*start, *add, *install])
    write_model(exportable.root / "art/barrel.glb", 16)
    assert exportable.cli("audit").code == 1
    type_in(exportable, [*change, *(line for block in rest for line in block)])
    assert (exportable.root / "evidence/Linux.release.json").is_file()
