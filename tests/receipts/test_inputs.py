"""Files that decide a workload's results, though `inputs` leaves them out."""

import os
import time

import pytest
from support.receipts import World, passing, steady

from stepseal.receipts.verify import verify_problems


def forgetful(root, **entry):
    world = World(root, inputs=["data"], **entry)
    world.write("data/map", "")
    world.write("data/.settings", "")
    return world


def as_first_released(world):
    """A receipt that holds only the listed files."""

    def forget(receipt):
        del receipt["inputs"]["written"]
        receipt["inputs"]["files"] = {"data/map": receipt["inputs"]["files"]["data/map"]}

    time.sleep(0.1)
    world.qualify(steady)
    world.edit_receipt(forget, reseal=True)


@pytest.mark.parametrize("path", ["sim.py", "data/.settings"])
def test_a_named_or_hidden_file_makes_a_receipt_stale(tmp_path, path):
    world = forgetful(tmp_path)
    world.qualify(steady)
    world.write(path, "broken(")
    assert f"{path} changed" in verify_problems(world.project)[0]


@pytest.mark.parametrize("was_there", [False, True])
def test_what_prepare_builds_is_no_input(tmp_path, was_there):
    build = "import os; open('program', 'w').write(open('sim.py').read() + f'#{os.getpid()}')"
    world = World(tmp_path, prepare=["python", "-Sc", build], run=["python", "program"])
    if was_there:
        world.write("program", "old")
    qualified = world.qualify()
    assert qualified.receipt.inputs.written == ["program"] and not qualified.warnings
    assert world.reproduce().outcome == "reproduced" and not verify_problems(world.project)
    (tmp_path / "program").unlink()
    assert not verify_problems(world.project)


def test_an_older_receipt_stands_while_file_times_show_its_script_unchanged(tmp_path):
    world = forgetful(tmp_path)
    as_first_released(world)
    assert not verify_problems(world.project)
    world.write("sim.py", "broken(")
    assert "sim.py may have changed" in verify_problems(world.project)[0]


@pytest.mark.parametrize("broken", [None, "before the commit", "after it"])
def test_an_older_receipt_stands_in_a_clone_while_git_shows_the_same(tmp_path, broken):
    world = forgetful(tmp_path)
    world.commit()
    as_first_released(world)
    for moment in ("before the commit", "after it"):
        world.write("sim.py" if moment == broken else "notes", moment)
        world.write("log", moment)
        world.commit()
    os.utime(world.receipt_path, (time.time() + 60,) * 2)  # as a later checkout leaves it
    assert bool(verify_problems(world.project)) == bool(broken)


def test_qualifying_again_records_what_an_older_receipt_left_out(tmp_path):
    world = forgetful(tmp_path)
    as_first_released(world)
    assert "sim.py" in world.qualify(steady).receipt.inputs.files


def test_qualify_warns_when_results_rest_on_a_file_that_is_no_input(tmp_path):
    world = World(tmp_path, "write({'tuned': os.path.exists('tuning.ini')})")
    assert world.qualify().warnings == []
    world.write("tuning.ini", "")
    assert "its results differ" in world.qualify().warnings[0]


def test_a_compilers_first_error_is_quoted_and_prepare_explains_vary(tmp_path):
    world = World(tmp_path, prepare=["cc", "-O${LEVEL}"], vary={"LEVEL": ["0", "2"]})
    output = "a.c: In function 'main':\na.c:3:1: error: expected ';'\n  ^\n1 error generated.\n"
    problems = world.problems(lambda command: passing(failure="failed", code=1, output=output))
    assert "(first error: a.c:3:1: error: expected ';')" in problems
    assert "can't use LEVEL, which is under `vary`" in problems
    assert "can't use LEVEL" in world.qualify(steady).warnings[0]
