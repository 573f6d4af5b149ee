import os
import signal
import subprocess
import sys

import psutil
import pytest
from support.tiers import eventually, family, is_running, pids_in

from stepseal import process
from stepseal.process.running import OUTPUT_LIMIT

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and sessions")


def run(code, cwd, **options):
    return process.run(["python", "-S", "-c", code], cwd=cwd, **options)


def test_gives_the_code_and_both_streams(tmp_path):
    code = "import os; os.write(1, b'out\\r\\n'); os.write(2, b'err\\n'); os._exit(3)"
    finished = run(code, tmp_path, log=tmp_path / "logs" / "a.log")
    assert (finished.code, finished.output, finished.timed_out) == (3, "out\nerr\n", False)
    assert (tmp_path / "logs" / "a.log").read_bytes() == b"out\r\nerr\n"


def test_env_adds_to_what_is_inherited_and_input_is_empty(tmp_path, monkeypatch):
    monkeypatch.setenv("KEPT", "1")
    monkeypatch.setenv("DROPPED", "2")
    code = "import os, sys; print([*map(os.getenv, ['KEPT', 'DROPPED', 'NEW']), sys.stdin.read()])"
    finished = run(code, tmp_path, env={"NEW": "$3", "DROPPED": None})
    assert finished.output == "['1', None, '$3', '']\n"


def test_python_is_this_python_whatever_the_path_holds(tmp_path):
    finished = run("import sys; print(sys.executable)", tmp_path, env={"PATH": str(tmp_path)})
    assert finished.output.strip() == sys.executable


def test_a_script_of_an_unactivated_environment_is_found(tmp_path):
    assert process.run(["doit", "--version"], cwd=tmp_path, env={"PATH": str(tmp_path)}).code == 0


@posix
def test_a_relative_program_starts_from_cwd_and_says_why_it_cannot(tmp_path):
    script = tmp_path / "tool"
    script.write_bytes(b"#!/bin/sh\r\nexit 7\n")
    with pytest.raises(process.MissingProgram, match="chmod"):
        process.run(["./tool"], cwd=tmp_path)
    script.chmod(0o755)
    with pytest.raises(process.MissingProgram, match="#! line"):
        process.run(["./tool"], cwd=tmp_path)
    script.write_bytes(b"#!/bin/sh\nexit 7\n")
    assert process.run(["./tool"], cwd=tmp_path).code == 7


@pytest.mark.parametrize(
    ("word", "fix"), [("no-such-tool", "install it"), ("make all", "no shell"), ("a/b", "build")]
)
def test_a_missing_program_gets_a_fix(tmp_path, word, fix):
    with pytest.raises(process.MissingProgram, match=fix):
        process.run([word], cwd=tmp_path)


def test_a_shell_string_is_refused(tmp_path):
    with pytest.raises(TypeError):
        process.run("python -V", cwd=tmp_path)


def test_a_time_out_ends_the_child_and_its_own(tmp_path):
    for seconds in (0.4, 2, 10):  # longer only if the machine was too busy to start them
        finished = run(family(), tmp_path, timeout=seconds)
        if (tmp_path / "pids").exists():
            break
    assert finished.timed_out and finished.code != 0
    assert not any(map(is_running, pids_in(tmp_path / "pids")))


@posix
@pytest.mark.parametrize("options", ["", "start_new_session=True", "process_group=0, env={}"])
def test_an_orphan_that_holds_the_pipe_is_ended_on_a_normal_exit(tmp_path, options):
    finished = run(family(options, "print('done')"), tmp_path)
    assert (finished.code, finished.output) == (0, "done\n")
    assert not any(map(is_running, pids_in(tmp_path / "pids")))


@posix
def test_a_detached_child_with_no_environment_is_found_through_its_parent(tmp_path):
    code = family("start_new_session=True, env={}")
    with process.start(["python", "-S", "-c", code], cwd=tmp_path):
        pids = pids_in(tmp_path / "pids")
        assert all(map(is_running, pids))
    assert not any(map(is_running, pids))


@posix
def test_an_orphan_beyond_reach_cannot_hang_us(tmp_path):
    finished = run(family("start_new_session=True, env={}", "print('done')"), tmp_path)
    psutil.Process(pids_in(tmp_path / "pids")[1]).kill()
    assert finished.output == "done\n"


def test_ending_one_tree_spares_another(tmp_path):
    with process.start(["python", "-S", "-c", "input()"], cwd=tmp_path) as other:
        run("pass", tmp_path)
        assert other.poll() is None


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_ends_the_tree_that_a_thread_started(tmp_path, name):
    parent = f"""
import pathlib, signal, threading
from stepseal import process
signal.signal(signal.SIGINT, signal.default_int_handler)
process.end_all_on_signals()
def work():
    process.run(["python", "-S", "-c", {family("start_new_session=True")!r}], cwd=pathlib.Path())
    open("carried-on", "w")
thread = threading.Thread(target=work)
thread.start()
thread.join()
"""
    popen = subprocess.Popen([sys.executable, "-c", parent], cwd=tmp_path)
    pids = pids_in(tmp_path / "pids")
    popen.send_signal(getattr(signal, name))
    assert popen.wait(30) != 0
    assert eventually(lambda: not any(map(is_running, pids)))
    assert not (tmp_path / "carried-on").exists()


def test_a_flood_is_bounded_and_still_searched_in_full(tmp_path):
    code = (
        "import sys; out = sys.stdout.buffer; flood = (b'x' * 99 + b'\\n') * 100_000\n"
        "out.write(b'first\\n' + flood + b'a SCRIPT ERROR here\\n' + flood + b'last\\n')"
    )
    log = tmp_path / "log"
    finished = run(code, tmp_path, log=log, look_for=["SCRIPT ERROR", "absent"])
    assert finished.found == {"SCRIPT ERROR": "a SCRIPT ERROR here"}
    assert "SCRIPT ERROR" not in finished.output and len(finished.output) < OUTPUT_LIMIT + 100
    assert finished.output.startswith("first\n") and finished.output.endswith("last\n")
    assert log.read_bytes() == finished.output.encode()


def test_output_of_gives_exact_bytes_or_none(tmp_path):
    code = "import os, sys; os.write(1, b'a\\0\\xff\\r\\n'); os.write(2, b'noise'); sys.exit(%d)"
    assert process.output_of(["python", "-S", "-c", code % 0], cwd=tmp_path) == b"a\0\xff\r\n"
    assert process.output_of(["python", "-S", "-c", code % 1], cwd=tmp_path) is None


@posix
def test_no_descriptor_leaks(tmp_path):
    run("pass", tmp_path)
    before = psutil.Process(os.getpid()).num_fds()
    run("pass", tmp_path, log=tmp_path / "log")
    with pytest.raises(process.MissingProgram):
        process.run(["no-such-tool"], cwd=tmp_path)
    assert psutil.Process(os.getpid()).num_fds() <= before


@posix
def test_a_second_signal_does_not_break_the_tidying_up(tmp_path):
    code = (
        "import signal, time; from stepseal import process; process.end_all_on_signals()\n"
        "time.monotonic = lambda: 1.0\n"
        "try: signal.raise_signal(signal.SIGTERM)\n"
        "finally: signal.raise_signal(signal.SIGTERM); print('tidied')"
    )
    done = process.run([sys.executable, "-c", code], cwd=tmp_path, timeout=60)
    assert (done.code, done.output.strip()) == (128 + signal.SIGTERM, "tidied")


@posix
def test_an_orphan_with_no_environment_is_found_by_a_session_that_the_tree_began(tmp_path):
    script = "(env -i sleep 600 & echo $! > pids); sleep 600"
    code = f"import subprocess; subprocess.run(['sh', '-c', {script!r}], start_new_session=True)"
    with process.start([sys.executable, "-S", "-c", code], cwd=tmp_path):
        (orphan,) = pids_in(tmp_path / "pids")
        assert eventually(lambda: not psutil.Process(orphan).environ())
    assert not is_running(orphan)
