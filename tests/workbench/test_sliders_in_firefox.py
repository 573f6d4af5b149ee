import json

import pytest
from support.firefox import ENTER, ESCAPE, RIGHT

pytestmark = pytest.mark.browser


def test_the_main_flows(firefox_tab, studio):
    tab = firefox_tab

    def shows(triangles):
        tab.wait_for("#triangles", "node.textContent === arguments[1]", str(triangles))

    tab.goto(studio.url)
    shows(24)
    tab.wait_for_text("#carved", "after the carve")
    tab.wait_for_text("#verdict", "within the target")
    tab.drag("#knob-1", 400)
    shows(108)
    tab.press("z")
    shows(24)
    tab.press("y")
    shows(108)

    tab.run("document.querySelector('#knob-0').focus()")
    tab.press("tl")
    tab.wait_for("#night", "node.ariaPressed === 'true'")
    assert tab.run("return document.querySelector('#knob-0').value") == "crate"
    tab.click("[aria-label='Lock count']")
    tab.run("document.querySelector('#knob-4').focus()")
    tab.press(RIGHT)
    tab.send("Refresh")
    shows(108)
    tab.wait_for("[aria-label='Exact size.0']", "node.value === '1.01'")
    tab.wait_for("[aria-label='Lock count']", "node.ariaPressed === 'true'")

    tab.click("#count", times=2)
    tab.press(f"2{ESCAPE}v")
    tab.wait_for_text("#draw-progress", "2 variants.")
    tab.click(".variant")
    tab.wait_for(".variant", "node.ariaPressed === 'true'")
    for key in "ws":
        tab.press(f"{key}row-{key}{ENTER}")
        tab.wait_for_text("#toast", f"row-{key}")
    saved = json.loads((studio.world.root / "models/row-s.spec.json").read_bytes())
    assert saved["values"]["count"] == 9
    tab.press("o")
    tab.click("[title='picks/row-w.pick.json']")
    tab.wait_for("#pick-picture", "node.checkVisibility() && node.naturalWidth > 0")
