"""A small project that is built, read and judged in the test's own process.

world = World(tmp_path).add("barrel").add_pack("dungeon", ["wall", "door"]).sealed()
world.policy["classes"]["prop"]["triangles"]["cap"] = 5; world.save()
assert world.refused_steps("barrel") == [9]
assert world.cli("install", "barrel").code == 1
"""

import contextlib
import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import yaml
from support.gltf_files import write_model

from stepseal.build.chain import follow
from stepseal.build.execute import execute
from stepseal.build.executor import project_store
from stepseal.build.plan import Plan
from stepseal.cli import main
from stepseal.gate.verdict import judge
from stepseal.graph.models import build
from stepseal.policy.load import load_project, select_models

DESCRIPTION = {
    "class": "prop",
    "brief": "A thing for the cellar.",
    "author": "The test",
    "licence": "CC0-1.0",
    "replaces": {"nothing": "It is the first."},
}
DODO = "from stepseal.dodo import DOIT_CONFIG, task_stepseal\n"


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class InlineExecutor:
    """Steps are pure, so a request that any test has made before is answered from memory."""

    answers = {}  # noqa: RUF012

    def __init__(self, project, before_step=None):
        self.store = project_store(project)
        self.before_step = before_step

    def run(self, request):
        if self.before_step:
            self.before_step(request)
        key = json.dumps(request, sort_keys=True)
        if key not in self.answers or "spec" in request.policy:
            result = execute(request, self.store)
            made = result.made.files.values() if result.made else ()
            digests = (*made, *result.pictures.values())
            self.answers[key] = result, [self.store.get(digest) for digest in digests]
        result, files = self.answers[key]
        for data in files:
            self.store.put(data)
        return result

    def prepare(self):
        pass

    def run_chain(self, chain):
        return [] if self.before_step else follow(chain, self.run)

    def close(self):
        pass


class Unheard:
    def __getattr__(self, event):
        return lambda *arguments: None


class World:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.policy = {
            "format": 1,
            "install_to": "game/models",
            "classes": {"prop": {"kind": "scenery", "triangles": {"target": 2000, "cap": 10000}}},
        }
        self.write("dodo.py", DODO)
        self.save()

    def save(self):
        """Write `policy` to pipeline.yaml."""
        self.write("pipeline.yaml", yaml.safe_dump(self.policy, sort_keys=False))
        return self

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def add(self, name, source=None, entry=(), **shape):
        """An imported model. `shape` goes to `write_model`, and `entry` to pipeline.yaml."""
        source = source or f"art/{name}.glb"
        write_model(self.root / source, **shape)
        description = {"source": source, **json.loads(json.dumps(DESCRIPTION)), **dict(entry)}
        self.policy.setdefault("models", {})[name] = description
        return self.save()

    def add_pack(self, folder, names, texture="Textures/atlas.png", entry=()):
        """Models of different sizes in art/<folder>, sharing one texture."""
        for index, name in enumerate(names):
            path = self.root / "art" / folder / f"{name}.glb"
            write_model(path, 12 + 12 * index, texture=texture)
        pack = {"match": f"art/{folder}/**/*.glb", **DESCRIPTION, **dict(entry)}
        self.policy.setdefault("packs", []).append(json.loads(json.dumps(pack)))
        return self.save()

    @property
    def project(self):
        return load_project(self.root)

    def build(self, *names, before_step=None):
        """As `stepseal build`, with no worker processes. Gives the BuildSummary."""
        project = self.project
        plan = Plan(project, select_models(project, names))
        plan.decide()
        return build(plan, InlineExecutor(project, before_step), Unheard(), 1)

    def sealed(self):
        """Build and read every model, so that each passes the gate."""
        assert self.build().failed == []
        ran = self.cli("read", "--all", "--by", "reviewer")
        assert ran.code == 0, ran
        return self

    def installed(self):
        ran = self.sealed().cli("install")
        assert ran.code == 0, ran
        return self

    def cli(self, *arguments):
        """The `stepseal` command, in this process."""
        out, err = io.StringIO(), io.StringIO()
        with (
            contextlib.chdir(self.root),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            try:
                main([str(argument) for argument in arguments])
            except SystemExit as end:
                # Whichever test happens to build first is told of the compiling.
                lines = err.getvalue().splitlines(keepends=True)
                said = "".join(line for line in lines if not line.startswith("compiling the"))
                return Ran(end.code, out.getvalue(), said)
        raise AssertionError("the command gave no exit code")

    def process(self, tool, *arguments, **variables):
        """`stepseal` or `doit`, in a process of its own."""
        done = subprocess.run(
            [sys.executable, "-m", tool, *map(str, arguments)],
            cwd=self.root,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"} | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        return Ran(done.returncode, done.stdout, done.stderr)

    def refusals(self, name, level="install"):
        project = self.project
        return judge(project, project.models[name], level).refusals

    def refused_steps(self, name, level="install"):
        return sorted({refusal.step for refusal in self.refusals(name, level)})

    def record_path(self, name):
        return self.project.record_path(name)

    def record(self, name):
        return json.loads(self.record_path(name).read_bytes())

    @contextlib.contextmanager
    def edited_record(self, name):
        record = self.record(name)
        yield record
        self.record_path(name).write_text(json.dumps(record), encoding="utf-8")

    def snapshot(self, folder="."):
        """Every file's bytes by path, the cache aside."""
        top = self.root / folder
        return {
            path.relative_to(top).as_posix(): path.read_bytes()
            for path in sorted(top.rglob("*"))
            if path.is_file() and not {".stepseal", "__pycache__"} & set(path.parts)
        }


def next_tick(folder):
    """Wait until the file system's clock has moved on, so that a build may remember files."""
    probe = folder / "probe"
    probe.touch()
    before = probe.stat().st_ctime_ns
    while probe.stat().st_ctime_ns == before:
        time.sleep(0.001)
        probe.touch()
    probe.unlink()
