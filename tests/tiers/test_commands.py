"""`stepseal run` and `doit`, as a user calls them."""

import json
import re
import signal
import subprocess
import sys

import pytest
from support.tiers import (
    call,
    command_line,
    declare,
    family,
    is_running,
    pids_in,
    python,
    run,
    statuses,
    write,
)

DODO = "from stepseal.dodo import DOIT_CONFIG, task_stepseal\n"


@pytest.fixture
def failing(root):
    declare(root, fast={"石": python("print('why'); 1 / 0")}, medium={"later": python("pass")})
    write(root, {"dodo.py": DODO})
    return root


def test_doit_and_run_say_the_same(failing):
    said = []
    for words in (["stepseal", "run", "medium"], ["doit", "-s", "medium"]):
        done = call(failing, *words, "--junit", f"{words[0]}.xml", PYTHONIOENCODING="ascii")
        assert done.returncode == 1 and "Traceback" not in done.stderr
        assert (failing / f"{words[0]}.xml").exists()
        said.append(re.sub(r"[\d.]+ s\b|runs/\d+", "", done.stdout))
    assert said[0] == said[1] and "  | why" in said[0] and "medium: FAIL" in said[0]


def test_doit_ignore_does_not_make_a_pass(failing):
    call(failing, "doit", "ignore", "fast")
    assert call(failing, "doit", "fast").returncode == 1


def test_json_is_alone_on_standard_output_from_any_folder(root):
    declare(root, fast={"a": python("print('noise')")})
    write(root, {"tasks/t.py": "print('noise')\ndef task_t(): return {'actions': None}"})
    done = call(root / "tasks", "stepseal", "run", "fast", "--json")
    value = json.loads(done.stdout)
    assert (done.returncode, value["tier"], value["result"]) == (0, "fast", "PASS")
    pairs = [(check["name"], check["status"]) for check in value["checks"]]
    assert pairs == [("a", "passed"), ("user_folder", "passed")]


def test_a_plain_task_runs_under_doit_and_cannot_end_it_by_exit(root):
    declare(root)
    source = """
        def task_hello(): return {"actions": [["python", "-S", "-c", "print('100%')"], "echo hi"]}
        def task_quits(): return {"actions": [lambda: exit(0)], "task_dep": ["hello"]}
        """
    write(root, {"dodo.py": DODO, "tasks/own.py": source})
    done = call(root, "doit", "quits")
    assert done.returncode != 0 and "100%\nhi" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("words", [["stepseal", "run", "full"], ["doit", "full"]])
def test_sigterm_ends_the_checks_and_leaves_no_pass(root, words):
    code = "import os\nif not os.path.exists('hang'): os._exit(0)\n" + family()
    declare(root, fast={"a": python(code, inputs=["pipeline.yaml"])})
    assert run(root).passed
    write(root, {"dodo.py": DODO, "hang": ""})
    with subprocess.Popen(command_line(*words), cwd=root) as parent:
        pids = pids_in(root / "pids")
        parent.send_signal(signal.SIGTERM)
    assert parent.returncode != 0 and not any(map(is_running, pids))
    (root / "hang").unlink()
    assert statuses(run(root)) == {"a": "passed"}


def test_a_check_that_runs_its_own_tier_fails_and_does_not_wait_for_ever(root):
    declare(root, fast={"a": {"run": command_line("stepseal", "run", "fast"), "timeout": 60}})
    assert "its own project" in run(root).checks[0].tail


def test_doit_exits_2_where_stepseal_does(root):
    declare(root, medium={"a": python("pass")})
    write(root, {"dodo.py": DODO})
    done = call(root, "doit", "fast")
    assert done.returncode == 2 and "has no checks" in done.stderr


def test_doit_always_reuses_no_pass(root):
    declare(root, fast={"a": python("pass", inputs=["dodo.py"])})
    write(root, {"dodo.py": DODO})
    assert run(root).passed and statuses(run(root)) == {"a": "fresh"}
    assert "passed  a" in call(root, "doit", "-a", "fast").stdout


def test_a_fault_of_the_system_is_raised_as_itself(root):
    def closed_pipe(result):
        if result.name == "a":
            raise BrokenPipeError

    declare(root, fast={"a": python("pass")})
    with pytest.raises(BrokenPipeError):
        run(root, on_result=closed_pipe)


def test_a_check_may_delete_the_cache_folder(root):
    declare(root, fast={"a": python("import shutil; shutil.rmtree('.stepseal', True)")})
    assert statuses(run(root)) == {"a": "passed"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_signal_that_another_thread_takes_still_ends_the_run(root):
    declare(root)
    source = """
        import signal, threading, time
        def signalled():
            time.sleep(0.3)  # until the main thread waits for the result
            signal.pthread_kill(threading.get_ident(), signal.SIGTERM)
            time.sleep(600)
        def task_signalled(): return {"actions": [signalled]}
        """
    write(root, {"dodo.py": DODO, "tasks/own.py": source})
    assert call(root, "doit", "-n", "2", "signalled").returncode == 128 + signal.SIGTERM


@pytest.mark.slow
def test_doit_keeps_the_order_of_tasks_that_write(root):
    harness = "import os; open(os.environ['STEPSEAL_RESULTS'], 'w').write('{}')"
    workloads = {"w": python(harness, inputs=["dodo.py"])}
    declare(root, medium={"a": python("1 / 0")}, workloads=workloads)
    write(root, {"dodo.py": DODO})
    assert call(root, "doit", "-n", "2", "qualify:w", "fast", "reproduce:w").returncode == 0
    done = call(root, "doit", "-n", "2", "medium", "install")
    assert done.returncode == 1 and "install: not run" in done.stdout
