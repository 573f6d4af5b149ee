import os
import subprocess
import sys

import pytest
from support.tiers import command_line, declare, write


def execute(folder, code, **more):
    argv = command_line("stepseal", "exec", "--", "python", "-Sc", code, "--json")
    return subprocess.run(argv, cwd=folder, capture_output=True, text=True, timeout=120, **more)


def test_streams_folder_and_exit_code_pass_through_and_the_home_is_new(root, real_home):
    declare(root)
    write(root, {"films/here": "a"})
    code = "import os, sys; open('here'); open(os.path.expanduser('~/save'), 'w'); "
    done = execute(
        root / "films", code + "print(input()); sys.stderr.write('e'); sys.exit(7)", input="typed"
    )
    assert (done.returncode, done.stdout, done.stderr) == (7, "typed\n", "e")
    assert not any(real_home.iterdir()) and list(root.glob(".stepseal/exec/*/save"))


def test_a_changed_save_fails_a_command_that_exits_0(root, real_home):
    declare(root, guard=["~/saves"])
    write(real_home, {"saves/slot": "progress"})
    done = execute(root, f"open({str(real_home / 'saves/slot')!r}, 'w')")
    assert done.returncode == 1 and f"changed: {real_home / 'saves/slot'}" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")
def test_the_command_has_the_terminal_and_its_ctrl_c(root):
    declare(root)
    code = (
        "import sys, time\nopen('/dev/tty')\n"
        "try: print('ready', flush=True); time.sleep(60)\nexcept KeyboardInterrupt: sys.exit(5)"
    )
    ours, theirs = os.openpty()
    login = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    argv = command_line("stepseal", "exec", "python", "-Sc", code)
    with subprocess.Popen([sys.executable, "-Sc", login, *argv], cwd=root, stdin=theirs) as child:
        os.close(theirs)
        assert b"ready" in os.read(ours, 1000)
        os.write(ours, b"\x03")
        assert child.wait(60) == 5
    os.close(ours)
