import json

import pytest
from playwright.sync_api import expect
from support.workbench import KIT, add_kit

pytestmark = pytest.mark.browser


@pytest.fixture
def room(page, studio):
    page.goto(studio.url)
    expect(page.locator("#triangles")).to_have_text("24")
    return page


def slider(page, key):
    return page.get_by_role("slider", name=key)


def test_knobs_drive_the_preview_and_the_budget(room):
    expect(room.locator("legend")).to_have_text(["Form", "Size", "Trouble"])
    expect(slider(room, "count")).to_have_accessible_description("How <b>many</b> boxes.")
    expect(room.get_by_label("Class", exact=True)).to_have_value("crate")
    expect(room.get_by_role("meter")).to_contain_text("target 30")
    slider(room, "count").press("ArrowRight")
    expect(room.locator(".tally")).to_have_text("36 triangles · 36 after the carve over the target")
    box = slider(room, "count").bounding_box()
    room.mouse.move(box["x"] + box["width"] / 4, box["y"] + 10)
    room.mouse.down()
    room.mouse.move(box["x"] + box["width"], box["y"] + 10, steps=3)
    expect(room.locator("#triangles")).to_have_text("108")  # not yet let go
    expect(room.locator("#verdict")).to_have_text("over the cap")
    room.mouse.up()
    room.keyboard.press("z")
    expect(room.locator("#triangles")).to_have_text("36")

    room.get_by_label("form", exact=True).select_option("tower")
    expect(slider(room, "size.1")).to_have_attribute("max", "8")
    expect(room.locator("#facts")).to_contain_text("3 \N{MULTIPLICATION SIGN} 4 ")
    room.get_by_label("Base", exact=True).select_option("tall")
    expect(room.get_by_label("Exact size.1")).to_have_value("5")
    assert "token" not in room.url
    unnamed = "e => e.filter(c => !c.labels.length && !c.ariaLabel && !c.textContent).length"
    assert room.locator("input, select, button:visible").evaluate_all(unnamed) == 0


def test_the_preview_orbits_zooms_and_goes_dark(room):
    def drag():
        room.mouse.move(600, 300)
        room.mouse.down()
        room.mouse.move(500, 300)
        room.mouse.up()

    preview = room.locator("#preview")
    for act, words in [
        (drag, "yaw%22%3A70"),
        (lambda: room.keyboard.press("+"), "zoom%22%3A1.2"),
        (lambda: room.keyboard.press("l"), "night"),
    ]:
        with room.expect_response(lambda answer, words=words: words in answer.url) as response:
            act()
        assert response.value.ok
    expect(preview).to_have_attribute("data-quality", "sharp")
    expect(room.get_by_role("button", name="Night")).to_have_attribute("aria-pressed", "true")
    assert preview.evaluate("e => e.decode().then(() => e.naturalWidth - e.clientWidth)") == 0


def test_errors_are_text_and_an_edited_kit_reloads_with_its_values(room, studio):
    alert, world = room.locator("#kit-error"), studio.world
    room.get_by_label("fault", exact=True).select_option("raise")
    expect(alert).to_contain_text("<img src=x> is no crate")
    kit = add_kit(world, "new")
    room.get_by_label("Kit", exact=True).select_option("new")
    slider(room, "count").press("End")
    expect(room.locator("#triangles")).to_have_text("108")
    kit.write_text("def (", encoding="utf-8")
    expect(alert).to_contain_text("new.py:1: SyntaxError")
    world.write("pipeline.yaml", "format: [")
    expect(room.locator("#trouble")).to_contain_text("pipeline.yaml")
    add_kit(world.save(), "new", KIT.replace('"count", 1, 9', '"count", 1, 7'))
    expect(room.locator("#triangles")).to_have_text("84")
    expect(room.get_by_role("alert")).to_have_count(0)
    kit.unlink()


def test_variants_a_pick_and_a_saved_spec(room, studio):
    root = studio.world.root
    room.get_by_label("major, in percent").fill("40")
    with room.expect_response(lambda answer: "/api/presets" in answer.url):
        room.get_by_label("major, in percent").press("Tab")
    expect(room.get_by_role("radio", name="major")).to_be_checked()
    assert json.loads((root / "presets.json").read_bytes())["major"] == 40
    (root / "presets.json").unlink()
    expect(room.get_by_label("major, in percent")).to_have_value("35")
    room.get_by_label("Lock size.0").click()
    room.get_by_label("Give count a range").click()
    room.get_by_label("Least count to draw").fill("6")
    room.get_by_label("How many").fill("4")
    room.get_by_label("How many").press("Enter")
    expect(room.locator(".variant img")).to_have_count(4)
    room.get_by_label("Start from variant 2").click()
    expect(room.locator("#triangles")).to_have_text("72")

    for key, name in (("w", "liked"), ("s", "kept")):
        room.keyboard.press(key)
        room.keyboard.type(name)
        room.keyboard.press("Tab")
        room.keyboard.type("<i>Low</i> and wide.\n")
        expect(room.locator("#toast")).to_contain_text(name)
    pick = json.loads((root / "picks/liked.pick.json").read_bytes())
    saved = json.loads((root / "models/kept.spec.json").read_bytes())
    assert saved["values"] == pick["spec"]["values"] and set(saved["values"]) == {"count", "size.1"}

    room.keyboard.press("o")
    room.get_by_role("button", name="crate crates").click()
    expect(room.get_by_label("Exact size.0")).to_have_value("2")
    room.keyboard.press("o")
    room.get_by_role("button", name="liked crates · small · <i>Low</i> and wide.").click()
    expect(room.locator("#triangles")).to_have_text("72")
