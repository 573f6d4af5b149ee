import base64
import io
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from PIL import Image
from support.tiers import python
from support.world import World

from stepseal.receipts.viewing import Pairs
from stepseal.report.plot import plot_pairs

MARKUP = "<script>alert(1)</script> `` [link](x) @all &amp;"
HARNESS = """\
import json, os, shutil
env = os.environ
json.dump({"sum": 3}, open(env["STEPSEAL_RESULTS"], "w"))
json.dump({"seconds": float(env.get("TAKES", 1))}, open(env["STEPSEAL_MEASUREMENTS"], "w"))
if env["STEPSEAL_CAPTURING"] == "1":
    shutil.copy("cave.png", env["STEPSEAL_CAPTURES"])
"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    @property
    def pictures(self):
        images = [found for tag, found in self.tags if tag == "img"]
        return {each["alt"]: base64.b64decode(each["src"].partition(",")[2]) for each in images}


def report(world, *arguments):
    ran = world.cli("report", "--json", *arguments)
    assert ran.code == 0, ran
    return Page(Path(ran.json["path"]).read_text("utf-8"))


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A model that passes, one rejected and one unbuilt; two failed runs; and a receipt."""
    world = World(tmp_path_factory.mktemp("busy")).add("barrel").add("keg", triangles=24)
    world.build()
    world.cli("read", "barrel", "--by", MARKUP, "--agent")
    world.cli("reject", "keg", "--by", "reviewer", "--note", MARKUP)
    world.write("sim.py", HARNESS)
    Image.linear_gradient("L").save(world.root / "cave.png")
    arms = {"baseline": {"env": {"TAKES": "3"}}, "candidate": {"env": {"TAKES": "1"}}}
    sim = {"run": ["python", "-S", "sim.py"], "inputs": ["sim.py"], "cases": {"SEED": [1]}}
    world.policy["workloads"] = {"sim": sim | {"speed": {"quick": arms | {"pairs": 3}}}}
    world.policy["guard"] = []
    assert world.add("unbuilt").cli("qualify", "sim").code == 0
    for words in ("the first failure", MARKUP):
        failing = python(f"print({words!r}); exit(1)")
        world.policy["tiers"] = {"fast": {"smoke": failing}, "full": {"soak": python("pass")}}
        assert world.save().cli("run", "fast").code == 1
    return world


@pytest.fixture
def copy(busy, tmp_path):
    shutil.copytree(busy.root, World(tmp_path).root, dirs_exist_ok=True)
    world = World(tmp_path)
    world.policy = busy.policy
    return world.save()


def test_it_says_what_the_gate_says_with_thumbnails(busy):
    page = report(busy)
    for model in busy.cli("gate", "--json").json["models"]:
        assert f"{model['model']} {'PASS' if model['passed'] else 'REFUSED'}" in page.text
        assert all(refusal["reason"] in page.text for refusal in model["refusals"])
    assert "1 of 3 pass" in page.text and f"Read by {MARKUP} agentunsigned" in page.text
    assert set(page.pictures) == {"barrel", "keg", "cave.png"}
    assert "0 of 1 pass the gate at level game" in report(busy, "barrel", "--level", "game").text


def test_it_shows_tiers_failed_runs_and_receipts(busy):
    page = report(busy)
    assert "fast FAIL, full not run" in page.text and "the first failure" in page.text
    assert "sim current" in page.text and "median speed-up 3.00" in page.text
    assert page.pictures["cave.png"] == (busy.root / "cave.png").read_bytes()
    assert sum(tag == "circle" for tag, _ in page.tags) == 2 * 3 + 2  # the pairs, and the legend


def test_it_is_self_contained_keeps_text_as_text_and_changes_nothing(busy):
    before, page = busy.snapshot(), report(busy)
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    targets = [found[key] for _, found in page.tags for key in ("src", "href") if key in found]
    assert all(target.startswith(("data:", "#")) for target in targets)
    assert not re.search(r"url\(|@import", page.text) and page.text.count(MARKUP) >= 3
    assert busy.snapshot() == before


def test_the_markdown_is_short_and_makes_no_markup_of_a_note(busy):
    summary = busy.cli("report", "--markdown").out
    page = Page(MarkdownIt().render(summary))
    assert {tag for tag, _ in page.tags} == {"h2", "h3", "ul", "li", "strong", "code"}
    assert f"keg: step 13 sheets: rejected by reviewer: {MARKUP}" in page.text
    assert "fast: smoke" in page.text and "1 by agents, 1 unsigned" in page.text
    assert len(summary.splitlines()) < 30


def test_damage_is_reported_and_never_shown_as_a_pass(copy):
    copy.write("models/barrel/barrel.glb", b"other bytes")
    copy.write("models/keg/keg.pipeline.json", "{")
    copy.write("evidence/sim.trace.tar.xz", b"other bytes")
    page = report(copy)
    assert "0 of 3 pass" in page.text and "sim damaged" in page.text and not page.pictures


def test_a_thumbnail_is_drawn_when_the_cache_has_gone(copy):
    shutil.rmtree(copy.root / ".stepseal")
    with Image.open(io.BytesIO(report(copy, "barrel").pictures["barrel"])) as thumbnail:
        red, _, blue = thumbnail.getpixel((20, 200))
        assert thumbnail.getpixel((112, 112)) != thumbnail.getpixel((20, 200)) and red > blue


def test_an_empty_project_has_a_report_and_no_other_file_is_overwritten(tmp_path):
    world = World(tmp_path)
    assert "lists no models" in report(world, "-o", "out/r.html").text
    before = world.snapshot()
    assert world.cli("report", "-o", "pipeline.yaml").code == 2 and world.snapshot() == before


@pytest.mark.parametrize("scale", [1e-7, 0.004, 1, 5000])
def test_the_plot_puts_each_time_on_one_axis_from_zero(scale):
    times = [4 * scale, scale, 5 * scale, 2 * scale]
    plot = plot_pairs(Pairs("speed", [times[:2], times[2:]], {}, None, None))
    zero, *_, end = (float(line.get("x1")) for line in plot.iterfind("line[@class='rule']"))
    xs = [float(dot.get("cx")) - zero for dot in plot.iterfind("circle[title]")]
    assert [x / xs[1] for x in xs] == pytest.approx([4, 1, 5, 2], rel=0.01)
    assert (end - zero) / 2 < max(xs) <= end - zero
