import pytest
from support.firefox import ENTER
from support.gltf_files import picture
from support.workbench import served

pytestmark = pytest.mark.browser


def on_screen(tab, title):
    tab.wait_for("#reader-title", "node.textContent === arguments[1]", title)
    tab.wait_for("#reject", "!node.disabled")


def test_the_main_flows(firefox_tab, cellar):
    tab = firefox_tab
    with served(cellar) as client:
        tab.goto(client.url)
        tab.wait_for_text("#waiting", "4")
        tab.click("#reader-name")
        tab.press(f"sam{ENTER}q")
        on_screen(tab, "keg")
        tab.click("#read", times=2)
        on_screen(tab, "door")
        tab.press(f"xNo hinge.{ENTER}")
        on_screen(tab, "wall")
        tab.send("Refresh")
        on_screen(tab, "wall")
        tab.press("r")
        on_screen(tab, "keg, in place of wall")
        tab.send("Back")
        on_screen(tab, "wall")
        tab.wait_for_text("#reader-history", "Read by sam")
        tab.press(f"aShip it.{ENTER}")
        tab.wait_for_text("#matrix", "Ship it.")
        assert [cellar.refused_steps(name) for name in ("keg", "door", "wall")] == [[14], [13], []]

        assert cellar.cli("install", "wall").code == 0
        cellar.write("art/cellar/Textures/atlas.png", picture((0, 0, 255)))
        cellar.build()
        tab.send("Refresh")
        tab.click("#show-contact")
        tab.wait_for_text("#contact-tiles", "% of its pixels changed")
        tab.wait_for_text("#contact-tiles", "No hinge.")
        tab.wait_for_text("#contact-read", "Read 1 model")
        tab.press("r")
        tab.wait_for_text("#toast", "Read 1 model.")
        assert [cellar.refused_steps(name) for name in ("door", "wall")] == [[13], []]

        tab.resize(800, 700)
        tab.press("m")
        tab.wait_for("#matrix", "node.checkVisibility() && node.scrollWidth <= node.clientWidth")
