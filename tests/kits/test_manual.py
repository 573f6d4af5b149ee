"""docs/kits.md is true."""

import inspect
import re

from support.kits import EXAMPLES, MANUAL, KitWorld

from stepseal import kit


def test_the_first_example_installs_as_it_stands_and_has_no_failing_range(tmp_path):
    world = KitWorld(tmp_path)
    for path, text in EXAMPLES.items():
        world.write(path, text)
    world.installed()
    assert (tmp_path / "game/models/crate/crate.glb").is_file()
    assert world.cli("ranges", "crate").code == 0


def test_the_other_examples_build(tmp_path):
    world = KitWorld(tmp_path).example("sign", "spike", "_make_spike")
    assert world.generated("sign", "sign").generated("spike", "spike").failures() == {}


def test_every_public_name_is_in_the_manual_with_its_parameters():
    members = {name: getattr(kit, name) for name in kit.__all__}
    for holder in (kit.Model, kit.Shape, kit.Random):
        members |= {n: each for n, each in vars(holder).items() if n[0] != "_" and n not in members}
    for name, member in members.items():
        shown = " ".join(re.findall(rf"`{name}\([^`]*\)`", MANUAL))
        assert shown, name
        for parameter in inspect.signature(member).parameters.keys() - {"self"}:
            assert parameter in shown, name
        kinds = {parameter.kind for parameter in inspect.signature(member).parameters.values()}
        assert inspect.Parameter.KEYWORD_ONLY not in kinds or "*, " in shown, name
