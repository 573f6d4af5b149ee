"""A kit's mistakes and misbehaviour fail its own model, in one helpful line."""

import os

import pytest
from support.kits import KitWorld, block, built, complaint

from stepseal.gltf.container import parse


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('raise ValueError("the arch\\nfell")', "ValueError: the arch fell"),
        ("import sys; sys.exit(0)", "the kit called sys.exit(0)"),
        ("input()", "EOFError"),
        ('values["sise"]', "no knob and no base gives the value sise; did you mean size?"),
        ('open("palette.json")', "list it there"),
        ("import no_such_package", "install it"),
        ("from stepseal.kit import lofts", "'stepseal.kit'; did you mean loft?"),
        ("ball()", "write `from stepseal.kit import ball`"),
        ("box(1, 1, 1).move(1)", "did you mean moved?"),
        ("box((1, 1, 1))", "it is box(x, y, z, *, bevel=0)"),
        ("box(1, 1, 1).moved((1, 2, 3))", "expected three finite numbers"),
        ('box(1, 1, 1).painted("red")', 'give "#rrggbb"'),
        ('Model().part("a", [(0, 0, 0)])', "the part a needs a Shape"),
        ('Model().part("a", box(1, 1, 1).skinned("arm"))', "there is no bone arm"),
        ("x = (", "SyntaxError"),
    ],
)
def test_an_error_gives_the_kits_line_and_a_fix(line, words):
    message = complaint(block(line))
    assert message.startswith("k.py:4: ")
    assert words in message
    assert os.sep + "stepseal" not in message


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (block("return"), "build returned nothing; return a stepseal.kit.Model"),
        (block("return box(1, 1, 1)"), "add it to a Model"),
        (block("return Model()"), "the model is empty"),
        (block("return b'solid'"), "the model that it wrote can't be used"),
        (block().replace("build(values)", "build()"), "build takes one argument"),
        (block().replace("build", "make"), "a kit needs a function build"),
        (block() + "FILES = list('a')", "k.py:8: FILES is read without running the kit"),
    ],
)
def test_a_kit_of_the_wrong_form_is_told_the_right_one(source, words):
    assert words in complaint(source)


def test_an_error_in_a_helper_gives_the_helpers_line():
    assert complaint(block("import _a"), _a="\n1 / 0").startswith("_a.py:2: ZeroDivisionError")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (block("import os; os.abort()"), "k.py:4: the kit crashed"),
        (block("import os; os._exit(0)"), "k.py: the kit crashed"),
        (block("import time; time.sleep(600)") + "TIMEOUT = 0.5", "still running after 0.5 s"),
    ],
)
def test_after_a_crash_or_a_hang_the_next_kit_builds(source, words):
    assert words in complaint(source)
    assert parse(built(block()).data).document["nodes"][0]["name"] == "block"


def test_what_a_kit_prints_goes_nowhere(capfd):
    noisy = block("import os; print('{' * 200_000); os.write(1, b'\\xff{'); os.write(2, b'!')")
    assert built(noisy) == built(block())
    assert capfd.readouterr() == ("", "")


def test_a_job_leaves_nothing_for_the_next():
    kit = block(
        "import os, _a; _a.n += 1; assert 'A' not in os.environ; os.environ['A'] = ''", "_a.n"
    )
    assert built(kit, _a="n = 0") == built(kit, _a="n = 0") != built(kit, _a="n = 1")


def test_a_kit_may_return_a_files_bytes():
    assert built(block().replace("return model", "return model.glb()")) == built(block())


def test_a_failing_kit_stops_no_other_model(tmp_path):
    world = KitWorld(tmp_path).kit("good", block()).kit("bad", block("raise OSError('no clay')"))
    failures = world.generated("bad", "bad").generated("good", "good").failures()
    assert failures == {("bad", 2): "kernels/kits/bad.py:4: OSError: no clay"}
    assert world.refused_steps("good") == [13]


@pytest.mark.parametrize(
    "width",
    [
        "1 + __import__('random').random()",
        "1 + __import__('numpy').random.rand()",
        "1 + hash('a') % 99991 / 99991",
        "2 + __import__('time').timezone / 86400",
    ],
)
def test_step_12_names_the_file_the_accessor_and_the_difference(tmp_path, width):
    if os.name == "nt" and "timezone" in width:
        pytest.skip("Windows has its own form of TZ")
    failures = KitWorld(tmp_path).kit("k", block(width=width)).generated("m", "k").failures()
    assert failures.keys() == {("m", 12)}
    assert "m.glb: accessor" in failures["m", 12]
    assert "(POSITION of mesh block) differs by up to 0." in failures["m", 12]


def edit_unseen(path, old, new):
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_an_edit_that_keeps_size_and_mtime_is_seen_in_every_file_of_a_kit(tmp_path):
    first = "from ._near import A; from kernels.far import B; C = int(open('c.txt').read())"
    world = KitWorld(tmp_path).kit("k", block(first, "A + B + C + 1") + "FILES = ['*.txt']")
    files = {
        world.root / "kernels/kits/k.py": b"+ ",
        world.write("kernels/kits/_near.py", "A = 1"): b"",
        world.write("kernels/deep.py", "B = 1"): b"",
        world.write("kernels/kits/c.txt", "1"): b"",
    }
    world.write("kernels/far.py", "from .deep import B")
    world.generated("m", "k").sealed()
    world.kit("_unused", "1 / 0")
    assert world.refusals("m") == []
    for width, (path, before) in enumerate(files.items(), 5):
        edit_unseen(path, before + b"1", before + b"2")
        assert 2 in world.refused_steps("m")
        assert world.failures() == {}
        document = parse((world.root / "models/m/m.glb").read_bytes()).document
        position = document["meshes"][0]["primitives"][0]["attributes"]["POSITION"]
        assert document["accessors"][position]["max"][0] == width / 2


def test_an_edit_that_gives_the_same_bytes_keeps_the_read(tmp_path):
    world = KitWorld(tmp_path).kit("k", block()).generated("m", "k").sealed()
    world.write("kernels/kits/k.py", block().replace("\n", "\r\n"))
    assert world.refusals("m") == []
    world.kit("k", block() + "# A comment.\n")
    assert 2 in world.refused_steps("m")
    assert world.failures() == {}
    assert world.refusals("m") == []


def test_ranges_reports_the_end_that_fails(tmp_path):
    world = KitWorld(tmp_path).kit("good", block())
    world.kit("bad", block("assert values['size.1'] < 4, 'too tall'"))
    assert world.cli("ranges", "good")[:2] == (0, "good: 5 builds, 0 failed\n")
    ran = world.cli("ranges", "bad", "--json")
    reason = "kernels/kits/bad.py:4: AssertionError: too tall"
    assert ran.code == 1
    assert ran.json["kits"][0]["failed"] == [
        {"base": None, "values": {"size.1": 4}, "reason": reason}
    ]
    assert world.cli("ranges", "god").code == 2
