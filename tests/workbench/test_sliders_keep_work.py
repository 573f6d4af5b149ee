"""Nothing that the artist set is lost, and what the page says of a draft is what a build finds."""

import json

import pytest
from playwright.sync_api import expect
from support.workbench import KIT, NESTED, add_kit

from stepseal.steps.theme_state import measure_parts
from stepseal.workbench.drafts import read_draft

pytestmark = pytest.mark.browser

POSTS = '''\
"""A post."""
from stepseal.kit import Model, box, choice, num

SCHEMA = [num("height", 0.5, 1.75, default=1, step=0.5), choice("wood", ["ash", "larch", "elm"])]
BASES = {"crate": {}}
FAMILY = {}

def build(values):
    model = Model()
    model.part("post", box(1, values["height"], 1))
    return model
'''


@pytest.fixture
def room(page, studio):
    kits = [add_kit(studio.world, "posts", POSTS.replace("FAMILY = {}", ""))]
    kits.append(add_kit(studio.world, "torn", "def ("))
    page.goto(studio.url)
    expect(page.locator("#triangles")).to_have_text("24")
    yield page
    for kit in kits:
        kit.unlink()


def choose(page, kit):
    page.get_by_label("Kit", exact=True).select_option(kit)


def type_in(page, label, value):
    page.get_by_label(label).fill(str(value))
    page.get_by_label(label).press("Escape")


def offered_name(page):
    page.locator("#open-save").click()
    name = page.get_by_label("Name", exact=True).input_value()
    page.get_by_role("button", name="Cancel").click()
    return name


def test_undo_redo_a_reload_and_other_kits_lose_nothing(room):
    count = room.get_by_label("Exact count")
    room.keyboard.press("o")
    room.get_by_role("button", name="crate crates").click()
    expect(room.get_by_label("Exact size.0")).to_have_value("2")
    type_in(room, "Exact count", 5)
    room.get_by_label("Lock size.0").click()
    room.get_by_label("Give count a range").click()
    type_in(room, "Least count to draw", 3)
    room.get_by_role("radio", name="major").check()
    type_in(room, "How many", 2)
    room.keyboard.press("v")

    def all_is_there():
        expect(count).to_have_value("5")
        expect(room.get_by_label("Lock size.0")).to_have_attribute("aria-pressed", "true")
        expect(room.get_by_label("Least count to draw")).to_have_value("3")
        expect(room.get_by_role("radio", name="major")).to_be_checked()
        expect(room.locator(".variant img")).to_have_count(2)
        assert offered_name(room) == "crate"

    choose(room, "torn")
    expect(room.locator("#kit-error")).to_contain_text("SyntaxError")
    room.keyboard.press("z")
    all_is_there()
    choose(room, "posts")
    type_in(room, "Exact height", 1.5)
    assert offered_name(room) == "crate-2"  # its base has the name of another kit's model
    choose(room, "crates")
    room.reload()
    all_is_there()
    room.keyboard.press("z")
    expect(room.get_by_label("Exact height")).to_have_value("1.5")
    assert offered_name(room) == "crate-2"
    room.keyboard.press("Control+Shift+Z")
    all_is_there()
    expect(room.locator("#redo")).to_be_disabled()


def test_a_draft_is_judged_by_its_count_after_the_carve(room, studio):
    kit = add_kit(studio.world, "nested", NESTED)
    choose(room, "nested")
    type_in(room, "Exact count", 6)
    tally = "72 triangles · 12 after the carve within the target"  # the cap is 60
    expect(room.locator(".tally")).to_have_text(tally)
    kit.unlink()


def test_menus_ignore_letters_and_sliders_reach_their_ends(room):
    choose(room, "posts")
    wood = room.get_by_label("wood", exact=True)
    wood.focus()
    room.keyboard.type("el")
    expect(room.locator("#night")).to_have_attribute("aria-pressed", "true")
    expect(wood).to_have_value("ash")
    wood.press("ArrowDown")
    expect(wood).to_have_value("larch")
    for key, value in (("End", "1.75"), ("ArrowLeft", "1.5"), ("Home", "0.5")):
        room.get_by_role("slider", name="height").press(key)
        expect(room.get_by_label("Exact height")).to_have_value(value)


def test_a_pick_shows_its_picture_and_says_when_its_kit_has_changed(room, studio):
    kit = add_kit(studio.world, "picked")
    assert studio.tell("picks", spec={"generator": "picked", "name": "pair"}).is_success
    room.keyboard.press("o")
    room.get_by_role("button", name="pair picked").click()
    expect(room.locator("#pick")).to_contain_text("The pick pair, 24 triangles")
    assert room.locator("#pick img").evaluate("e => e.decode().then(() => e.naturalWidth)") == 512
    expect(room.locator("#pick-changed")).to_be_hidden()
    add_kit(studio.world, "picked", KIT.replace("default=2", "default=7"))
    expect(room.locator("#pick-changed")).to_be_visible()
    expect(room.get_by_label("Exact count")).to_have_value("2")
    kit.unlink()


def test_a_preset_counts_at_once_and_a_broken_file_is_left_alone(room, studio):
    file = studio.world.write("presets.json", '{"minor": 2, "major": 44}')
    expect(room.get_by_label("major, in percent")).to_have_value("44")
    file.write_bytes(b'{"minor": 2, "major": 44,}')
    expect(room.locator("#trouble")).to_contain_text("presets.json")
    type_in(room, "How many", 1)
    room.get_by_label("minor, in percent").fill("9")
    with room.expect_request("**/api/variants*") as request:
        room.locator("#draw").click()
    assert request.value.post_data_json["percent"] == 9
    expect(room.locator("#toast")).to_contain_text("not saved")
    expect(room.get_by_label("major, in percent")).to_have_value("44")
    assert file.read_bytes() == b'{"minor": 2, "major": 44,}'
    file.unlink()


def test_a_draft_and_its_variants_are_warned_off_their_familys_root(room, studio):
    kit = add_kit(studio.world, "posts", POSTS)
    choose(room, "posts")
    expect(room.locator("#family")).to_contain_text("doesn't cover it")
    key = studio.draft("posts").json()["key"]
    parts = measure_parts(read_draft(studio.world.root / f".stepseal/drafts/{key}.zip"))
    table = json.dumps({"crate": {"parts": parts}})
    kit.write_text(POSTS.replace("{}\n\ndef", f"{table}\n\ndef"), "utf-8")
    expect(room.locator("#family")).to_be_hidden()
    expect(room.locator("#verdict")).to_be_visible()
    expect(room.locator("#family")).to_be_hidden()
    type_in(room, "Exact height", 1.5)
    expect(room.locator("#family")).to_contain_text("differs from the root crate")
    type_in(room, "How many", 1)
    room.keyboard.press("v")
    expect(room.locator(".variant")).to_contain_text("!")
    expect(room.locator("#strays")).to_be_visible()
