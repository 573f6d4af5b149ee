"""A real Dask scheduler and workers, each a process with a folder of its own, all on loopback."""

import json
import sys
from contextlib import ExitStack

from support.tiers import eventually

from stepseal import process

# Without these, Dask would listen on every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
QUIET = {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"}


def hanging(pid_file):
    """Code for a check that says which process it is, and never ends."""
    say = f"print(os.getpid(), file=open({str(pid_file)!r}, 'w'), flush=True)"
    return f"import os, time; {say}; time.sleep(600)"


class Farm(ExitStack):
    def __init__(self, folder, env=(), options=()):
        super().__init__()
        self.folder, self.env, self.options = folder, QUIET | dict(env), list(options)
        self.processes = {}

    def start(self, *workers):
        file = self.folder / "scheduler.json"
        self._start("scheduler", "dask_scheduler", ["--port", "0", "--scheduler-file", file], {})
        self._wait(lambda: file.exists() and file.read_bytes().endswith(b"}"), "scheduler")
        self.address = json.loads(file.read_bytes())["address"]
        self.add(*workers)
        return self

    def add(self, *names, **env):
        """WORKER holds each one's name."""
        for name in names:
            words = [self.address, "--name", name, "--no-nanny", "--nthreads", "1"]
            words += ["--memory-limit", "0", "--local-directory", self.folder / name]
            self._start(name, "dask_worker", words, {"WORKER": name, **env})
        for name in names:
            self._wait(lambda name=name: "Registered to" in self.log(name), name)

    def kill(self, name):
        self.processes[name].kill_tree()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text(encoding="utf-8", errors="replace")

    def stored(self, name):
        """The digests of the files that a worker holds."""
        return {p.parent.name + p.name for p in (self.folder / name).glob("**/objects/*/*")}

    def _start(self, name, module, words, env):
        (self.folder / name).mkdir(parents=True)
        argv = [sys.executable, "-m", f"distributed.cli.{module}", *words, *LOOPBACK, *self.options]
        with open(self.folder / f"{name}.log", "wb") as log:
            child = process.start(argv, cwd=self.folder / name, env=self.env | env, stdout=log)
        self.processes[name] = self.enter_context(child)

    def _wait(self, ready, name):
        def settled():
            return ready() or self.processes[name].poll() is not None

        assert any(eventually(settled) for _ in range(4)) and ready(), self.log(name)
