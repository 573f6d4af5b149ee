import pytest
from playwright.sync_api import expect
from support.gltf_files import picture, write_model
from support.workbench import served
from support.world import World

pytestmark = pytest.mark.browser

READER = "<b>reviewer</b>"
PIXELS = """picture => {
    const canvas = document.createElement("canvas");
    canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
    return canvas.toDataURL();
}"""


@pytest.fixture
def desk(page, cellar):
    with served(cellar) as client:
        page.goto(client.url)
        page.get_by_label("Your name").press_sequentially(READER)
        page.keyboard.press("Enter")
        expect(page.locator("#matrix tbody tr")).to_have_count(3)
        yield page


def on_screen(page, title):
    expect(page.locator("#reader-title")).to_have_text(title)
    expect(page.locator("#read")).to_be_enabled()


def test_keys_go_through_the_queue(desk, cellar):
    keys = desk.keyboard
    expect(desk.locator("#waiting")).to_have_text("4")
    keys.press("q")
    on_screen(desk, "keg")
    desk.get_by_label("Note", exact=True).press_sequentially("A fair keg.\n")
    keys.down("r")
    on_screen(desk, "door")
    keys.down("r")  # held down, which must not read the door
    keys.up("r")
    keys.press("x")
    keys.type("<script>No hinge.</script>\n")
    on_screen(desk, "wall")
    keys.press("ArrowRight")
    on_screen(desk, "keg, in place of wall")
    keys.press("f")
    assert desk.locator("#reader-picture img").evaluate("e => e.width === e.naturalWidth")
    keys.press("r")
    on_screen(desk, "wall")
    keys.press("a")
    keys.type("Ship it.\n")
    expect(desk.locator("#toast")).to_have_text("Approved wall.")
    keys.press("m")
    desk.get_by_role("row", name="keg").get_by_role("button", name="keg").first.click()
    expect(desk.locator("#reader-state")).to_contain_text("A fair keg.")
    keys.press("m")
    expect(desk.get_by_role("row", name="keg")).to_contain_text(f"Compared by {READER}unsigned")
    expect(desk.get_by_role("row", name="door")).to_contain_text("<script>No hinge.</script>")
    assert [cellar.refused_steps(name) for name in ("keg", "door", "wall")] == [[], [13], [13]]
    assert 19 not in cellar.refused_steps("wall", "approved")


def test_a_model_rebuilt_behind_the_picture_is_refused_until_it_is_shown(desk, cellar):
    desk.keyboard.press("q")
    on_screen(desk, "keg")
    write_model(cellar.root / "art/keg.glb", 60)
    cellar.build()
    expect(desk.locator("#reader-state")).to_contain_text("rebuilt")
    desk.keyboard.press("r")
    expect(desk.locator("#toast")).to_contain_text("Refused keg: it has changed")
    assert 13 in cellar.refused_steps("keg")
    desk.get_by_role("button", name="Show the new one").click()
    desk.locator("#read").click()
    on_screen(desk, "door")
    assert 13 not in cellar.refused_steps("keg")


def test_a_comparison_with_another_model_is_not_the_one_that_the_browser_kept(desk, cellar):
    desk.locator('[data-item="14 keg"]').click()
    on_screen(desk, "keg, in place of wall")
    before = desk.locator("#reader-picture img").evaluate(PIXELS)
    cellar.policy["models"]["keg"]["replaces"] = {"model": "door"}
    cellar.save().build()
    desk.get_by_role("button", name="Show the new one").click()
    on_screen(desk, "keg, in place of door")
    assert desk.locator("#reader-picture img").evaluate(PIXELS) != before


def test_a_contact_sheet_reads_the_ticked_models_of_one_texture(desk, cellar):
    desk.keyboard.press("t")
    expect(desk.locator("#contact-read")).to_contain_text("Read 3 models")
    cellar.write("art/cellar/Textures/atlas.png", picture((0, 0, 255)))
    cellar.build()
    expect(desk.locator("#contact-state")).to_be_visible()
    desk.reload()  # the notice may have come half way through the build
    desk.locator("#show-contact").click()
    desk.locator("#contact-group").select_option("art/cellar/Textures/atlas.png")
    expect(desk.locator(".tile img")).to_have_count(4)
    expect(desk.get_by_alt_text("door before")).to_have_js_property("complete", True)
    expect(desk.locator("#contact-read")).to_contain_text("Read 2 models")
    desk.get_by_role("checkbox", name="wall").uncheck()
    desk.keyboard.press("r")
    expect(desk.locator("#toast")).to_have_text("Read 1 model.")
    assert [cellar.refused_steps(name) for name in ("door", "wall", "keg")] == [[], [13], [13, 14]]


def test_an_empty_project_and_a_missing_token_are_explained(page, tmp_path):
    with served(World(tmp_path)) as client:
        page.goto(client.url.partition("?")[0])
        expect(page.get_by_text("This project has no models yet")).to_be_visible()
        expect(page.get_by_text("You can look, but not save")).to_be_visible()
        page.get_by_role("link", name="Sliders").click()
        expect(page.get_by_text("This project has no kits yet")).to_be_visible()
