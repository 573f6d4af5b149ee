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
    expect(page.locator("#reject")).to_be_enabled()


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
    expect(desk.locator("#reader-history")).to_contain_text("A fair keg.")
    keys.press("m")
    expect(desk.get_by_role("row", name="keg")).to_contain_text(f"Compared by {READER} unsigned")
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


def test_a_double_click_reads_one_model(desk, cellar):
    desk.keyboard.press("q")
    on_screen(desk, "keg")
    desk.locator("#read").click()
    on_screen(desk, "door")
    desk.locator("#read").dispatch_event("click", {"detail": 2})  # a slow second click
    desk.locator("#next").click()
    on_screen(desk, "wall")
    desk.locator("#read").dblclick(delay=100)
    on_screen(desk, "keg, in place of wall")
    assert [cellar.refused_steps(name) for name in ("keg", "door", "wall")] == [[14], [13], []]


def test_a_rejection_that_arrives_is_shown_and_lifted_only_on_purpose(desk, cellar):
    desk.locator('[data-item="13 door"]').click()
    on_screen(desk, "door")
    cellar.cli("reject", "door", "--by", "kim", "--note", "No hinge.")
    desk.keyboard.press("r")
    expect(desk.locator("#toast")).to_contain_text("No hinge.")
    desk.get_by_role("button", name="Show the new one").click()
    on_screen(desk, "door")
    desk.keyboard.press("r")
    expect(desk.locator("#ask-help")).to_contain_text("No hinge.")
    assert cellar.refused_steps("door") == [13]
    desk.get_by_role("button", name="Lift the rejection").click()
    expect(desk.get_by_role("row", name="door")).to_contain_text(f"lifted by {READER}")


def test_a_note_and_the_place_outlive_the_comparison_back_and_a_reload(desk):
    note = desk.get_by_label("Note", exact=True)
    desk.keyboard.press("q")
    note.press_sequentially("Too tall?\n")
    desk.keyboard.press("c")
    on_screen(desk, "keg, in place of wall")
    expect(note).to_have_value("Too tall?")
    desk.reload()
    on_screen(desk, "keg, in place of wall")
    desk.go_back()
    on_screen(desk, "keg")
    expect(note).to_have_value("Too tall?")
    desk.go_back()
    desk.set_viewport_size({"width": 800, "height": 640})
    expect(desk.locator("#matrix td.why").first).to_be_in_viewport(ratio=0.99)
    assert desk.locator("#matrix").evaluate("e => e.scrollWidth <= e.clientWidth")


def test_r_does_not_read_what_waits_for_approval(desk, cellar):
    cellar.cli("read", "door", "--by", "kim")

    def as_if_marked(route):
        overview = route.fetch().json()
        overview["models"][1]["level"] = "game"
        route.fulfill(json=overview)

    desk.route("**/api/models*", as_if_marked)
    desk.locator('[data-item="19 door"]').click()
    on_screen(desk, "door")
    desk.keyboard.press("r")
    expect(desk.locator("#toast")).to_contain_text("waits for approval")
    desk.unroute_all(behavior="wait")
    assert "reviews" not in cellar.record("door")


def test_a_comparison_is_drawn_again_when_the_replaced_model_changes(desk, cellar):
    desk.locator('[data-item="14 keg"]').click()
    on_screen(desk, "keg, in place of wall")
    before = desk.locator("#reader-picture img").evaluate(PIXELS)
    cellar.write("art/cellar/Textures/atlas.png", picture((0, 0, 255)))
    cellar.build()
    desk.keyboard.press("r")
    expect(desk.locator("#toast")).to_contain_text("Refused keg: it has changed")
    desk.reload()
    on_screen(desk, "keg, in place of wall")
    assert desk.locator("#reader-picture img").evaluate(PIXELS) != before


def test_an_open_contact_sheet_follows_a_build_with_the_most_changed_first(desk, cellar):
    cellar.cli("read", "door", "wall", "--by", "kim")
    assert cellar.cli("install", "door", "wall").code == 0
    cellar.policy["packs"][0]["brief"] = "The same bytes."
    cellar.save().build("door")
    desk.reload()
    desk.locator("#show-contact").click()
    expect(desk.locator(".tile").last).to_contain_text("no pixel changed")
    write_model(cellar.root / "art/cellar/wall.glb", 96, texture="Textures/atlas.png")
    cellar.build()
    expect(desk.locator(".tile .check")).to_have_text(["keg", "wall", "door"])
    expect(desk.locator(".tile").nth(1)).to_contain_text("pixels changed")


def test_losses_are_named_before_they_are_accepted(desk, cellar):
    cellar.add("axe", sockets=["grip"]).build()
    cellar.cli("read", "axe", "--by", "kim")
    assert cellar.cli("install", "axe").code == 0
    cellar.add("axe", sockets=["handle"]).build()
    desk.locator('[data-item="14 axe"]').click()
    on_screen(desk, "axe, in place of the version in the game")
    expect(desk.locator("#reader-state")).to_contain_text("grip")
    desk.keyboard.press("r")
    expect(desk.locator("#ask-help")).to_contain_text("grip")
    assert 14 in cellar.refused_steps("axe")
    desk.locator("#ask-submit").click()
    expect(desk.locator("#toast")).to_have_text("Read axe.")
    assert 14 not in cellar.refused_steps("axe")


def test_an_empty_project_and_a_missing_token_are_explained(page, tmp_path):
    with served(World(tmp_path)) as client:
        page.goto(client.url.partition("?")[0])
        expect(page.get_by_text("This project has no models yet")).to_be_visible()
        expect(page.get_by_text("You can look, but not save")).to_be_visible()
        page.get_by_role("link", name="Sliders").click()
        expect(page.get_by_text("This project has no kits yet")).to_be_visible()
