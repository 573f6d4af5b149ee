"""Small projects with checks, and ways to watch the processes that they start."""

import os
import subprocess
import sys
import textwrap
import time

import psutil
import yaml

from stepseal.graph.tiers import run_tier
from stepseal.policy.load import load_project


def python(code, **settings):
    return {"run": ["python", "-S", "-c", code], **settings}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(textwrap.dedent(text), encoding="utf-8")


def declare(root, **sections):
    """Write pipeline.yaml. `fast`, `medium` and `full` go under `tiers`."""
    tiers = {tier: sections.pop(tier) for tier in ("fast", "medium", "full") if tier in sections}
    settings = {"format": 1, **({"tiers": tiers} if tiers else {}), **sections}
    write(root, {"pipeline.yaml": yaml.safe_dump(settings, sort_keys=False)})


def run(root, tier="fast", jobs=2, **options):
    return run_tier(load_project(root), tier, jobs, **options)


def statuses(result):
    return {check.name: check.status for check in result.checks if check.name != "user_folder"}


def check_named(result, name):
    return next(check for check in result.checks if check.name == name)


def command_line(tool, *arguments):
    if tool == "doit":
        return [sys.executable, "-m", "doit", *arguments]
    return [sys.executable, "-c", "from stepseal.cli import main; main()", *arguments]


def call(root, tool, *arguments, **variables):
    return subprocess.run(
        command_line(tool, *arguments),
        cwd=root,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )


def move_home(monkeypatch, home):
    """Give the test a "real" home of its own."""
    home.mkdir()
    for name in list(os.environ):
        if name.startswith(("XDG_", "GIT_")) or name in ("APPDATA", "LOCALAPPDATA"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    return home


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def pids_in(path):
    """Waits for the file, which a child ends with a line break."""
    assert eventually(lambda: path.exists() and path.read_bytes().endswith(b"\n"))
    return [int(word) for word in path.read_bytes().split()]


def family(options="", then="time.sleep(600)"):
    """Code that starts a sleeping child, writes both pids to the file `pids`, and goes on."""
    return (
        "import os, subprocess, sys, time\n"
        f"child = subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(600)'], "
        f"{options})\n"
        "with open('pids', 'w') as file: print(os.getpid(), child.pid, file=file)\n"
        f"{then}\n"
    )
