import pytest
from support.kits import EXAMPLES, KitWorld, block

GOLEM = EXAMPLES["kernels/kits/golem.py"]
BODY = 'model.part("body", box(0.8, 1.4, 0.5).moved(y=0.7)'


def golem(tmp_path, source=GOLEM, **spec):
    return KitWorld(tmp_path).kit("golem", source).generated("m", "golem", **spec)


@pytest.mark.parametrize(
    ("old", "new", "base", "words"),
    [
        ('if values["helmet"]', "if True", "plain", "it has helmet, not part of the root plain"),
        (BODY, BODY + " + box(1, 1, 1).moved(y=1)", "plain", "body has 24 triangles for 12"),
        ("box(0.8, 1.4, 0.5)", "box(0.9, 1.4, 0.5)", "plain", "body has other geometry"),
        ("ball(0.3)", "ball(0.3).turned(y=1)", "guard", "head has other geometry"),
        ('part("helmet"', 'part("crown"', "guard", "it has crown"),
        ('if values["helmet"]', "if False", "guard", "it lacks helmet"),
        ('"guard": {"root"', '"other": {"root"', "guard", "doesn't cover it; `stepseal family m`"),
    ],
)
def test_a_model_that_strays_from_the_table_fails_step_6(tmp_path, old, new, base, words):
    world = golem(tmp_path, GOLEM.replace(old, new), base=base)
    assert words in world.failures()["m", 6]
    assert 6 in world.refused_steps("m")


def test_a_root_repainted_and_a_variant_pass_and_a_loner_stands_alone(tmp_path):
    world = golem(tmp_path, GOLEM.replace(BODY, BODY + '.painted("#aa5500")'), base="plain")
    world.generated("guard", "golem", base="guard").kit("block", block()).generated("b", "block")
    assert world.failures() == {}
    states = [world.numbers(name, 6)["state"] for name in ("m", "guard", "b")]
    assert states == ["root", "variant", "stands alone"]


def test_the_gate_reads_the_table_without_running_the_kit(tmp_path):
    trace = tmp_path / "ran.txt"
    source = f"{GOLEM}\nopen({str(trace)!r}, 'w').close()\n"
    world = golem(tmp_path / "project", source, base="guard").sealed()
    trace.unlink()
    assert world.refusals("m") == []
    world.kit("golem", source.replace('["helmet"]},', "[]},"))
    assert 6 in world.refused_steps("m")
    assert not trace.exists()


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("FAMILY = dict(a=1)", "FAMILY is read without running the kit"),
        ("FAMILY = {}\nFAMILY['m'] = {}", "FAMILY is read without running the kit"),
        ("FAMILY = {'m': {'parts': {'block': 12}}}", "name: [triangles, digest]"),
        ("FAMILY = {'m': {'root': 'gone', 'adds': []}}", "not a root in this table"),
    ],
)
def test_a_table_that_is_not_plain_is_refused(tmp_path, table, words):
    assert words in "".join(golem(tmp_path, block() + table).failures().values())


def test_the_printed_table_covers_a_new_shape_and_leaves_the_others(tmp_path):
    source = block() + "BASES = {'plain': {}}\n"
    world = golem(tmp_path, source + "FAMILY = {'plain': {'parts': {}}}", base="plain")
    world.generated("wide", "golem", base="plain", values={"size.0": 3})
    for name in ("m", "wide"):
        world.kit("golem", source + world.cli("family", name).out)
    assert world.failures() == {}
    assert world.cli("family", "m", "--json").json.keys() == {"plain", "wide"}


def test_a_double_under_another_name_is_flagged_and_a_variant_is_not(tmp_path):
    world = golem(tmp_path, base="plain").installed()
    world.generated("statue", "golem", base="plain").generated("guard", "golem", base="guard")
    flagged = {name: words for name, step, words, _ in world.build().warnings if step == 14}
    assert flagged.keys() == {"statue"}
    assert "resembles the installed m" in flagged["statue"]
