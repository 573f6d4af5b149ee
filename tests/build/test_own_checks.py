import pytest
from support.world import World

NAMING = """
def check(model):
    for node in model.document["nodes"]:
        if not node["name"].startswith("{prefix}"):
            yield f"{{node['name']}} of {{model.numbers['triangles']}} triangles is misnamed"
"""


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    world.policy["classes"]["prop"]["checks"] = [{"step": "triangles", "file": "tasks/naming.py"}]
    world.write("tasks/naming.py", NAMING.format(prefix="Bo"))
    return world.add("crate").sealed()


def test_a_check_is_an_input_of_its_step_and_can_fail_it(world):
    world.write("tasks/naming.py", NAMING.format(prefix="SM_"))
    assert 9 in world.refused_steps("crate")
    assert world.build().failed == [
        ("crate", 9, "tasks/naming.py: Body of 12 triangles is misnamed")
    ]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (None, "is missing"),
        ("def check(model:", "doesn't load"),
        ("import no_such_module", "doesn't load"),
        ("def chek(model): pass", "must define check(model)"),
        ("raise SystemExit(0)", "doesn't load"),
        ("def check(model):\n    return False", "gave False"),
        ("def check(model):\n    1 / 0", "line 2: ZeroDivisionError"),
    ],
)
def test_a_check_that_cant_give_a_verdict_is_fatal(world, source, words):
    (world.root / "tasks/naming.py").unlink()
    if source:
        world.write("tasks/naming.py", source)
    [(_, step, reason)] = world.build().failed
    assert step == 9 and words in reason and 9 in world.refused_steps("crate")
