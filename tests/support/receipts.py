"""Small projects with workloads, and ways to damage their evidence."""

import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile

import pytest
import rfc8785

from stepseal.commands.command import CommandResult
from stepseal.policy.load import load_project
from stepseal.receipts.campaign import Options, WorkloadFailed
from stepseal.receipts.qualify import qualify
from stepseal.receipts.reproduce import find_evidence, reproduce

PRELUDE = """\
import json, os, sys
env = os.environ
def write(text, variable="STEPSEAL_RESULTS"):
    with open(env[variable], "w", encoding="utf-8") as file:
        file.write(text if isinstance(text, str) else json.dumps(text))
"""


class World:
    """A project with one workload, `sim`, whose harness is sim.py."""

    def __init__(self, root, harness="write({'sum': 3})", **entry):
        self.root = root
        self.settings = {"format": 1, "guard": [], "workloads": {}}
        self.receipt_path = root / "evidence/sim.receipt.json"
        self.trace_path = root / "evidence/sim.trace.tar.xz"
        self.write("sim.py", PRELUDE + harness + "\n")
        self.declare(**entry)

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def declare(self, name="sim", **entry):
        plain = {"run": ["python", "-S", "sim.py"], "inputs": ["sim.py"]}
        self.settings["workloads"][name] = self.settings["workloads"].get(name, plain) | entry
        self.save()

    def save(self):
        self.write("pipeline.yaml", json.dumps(self.settings, indent=1, ensure_ascii=False))

    @property
    def project(self):
        return load_project(self.root)

    def qualify(self, fake=None, name="sim", **more):
        return qualify(self.project, name, _options(fake), **more)

    def problems(self, fake=None):
        with pytest.raises(WorkloadFailed) as caught:
            self.qualify(fake)
        return "\n".join(caught.value.problems)

    def reproduce(self, fake=None, **more):
        project = self.project
        return reproduce(project, find_evidence(project, "sim"), _options(fake), **more)

    def evidence(self):
        return {path.name: path.read_bytes() for path in (self.root / "evidence").glob("*")}

    def trace(self):
        with tarfile.open(self.trace_path) as tar:
            return {member.name: tar.extractfile(member).read() for member in tar}

    def edit_receipt(self, change, reseal=False):
        receipt = json.loads(self.receipt_path.read_bytes())
        change(receipt)
        if reseal:
            del receipt["digest"]
            receipt["digest"] = hashlib.sha256(rfc8785.dumps(receipt)).hexdigest()
        self.receipt_path.write_text(json.dumps(receipt), encoding="utf-8")

    def forge_trace(self, data):
        """Put `data` in as the trace, with a receipt that vouches for it."""
        self.trace_path.write_bytes(data)
        about = {"digest": hashlib.sha256(data).hexdigest(), "bytes": len(data)}
        self.edit_receipt(lambda receipt: receipt.update(trace=about), reseal=True)

    def git(self, *words):
        identity = ["-c", "user.name=tester", "-c", "user.email=tester@example.invalid"]
        quiet = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(
            ["git", *identity, *map(str, words)],
            cwd=self.root,
            env=os.environ | quiet,
            check=True,
            capture_output=True,
        )
        return done.stdout.decode()

    def commit(self):
        self.write(".gitignore", ".stepseal/\n")
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Work"]):
            self.git(*words)


def stepseal(folder, *words):
    command = [sys.executable, "-m", "stepseal", *map(str, words)]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=300)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def passing(results=None, seconds=None, **fields):
    """What a run that passed gives back, for tests that start no process."""
    measured = None if seconds is None else json.dumps({"seconds": seconds}).encode()
    data = json.dumps({"sum": 3} if results is None else results).encode()
    return CommandResult(**{"results": data, "measurements": measured, "seconds": 1} | fields)


def steady(request):
    return passing({"seed": request.env.get("SEED")})


def archive(*members):
    """A .tar.xz of (name, bytes) or (name, bytes, header fields)."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:xz", format=tarfile.GNU_FORMAT, preset=0) as tar:
        for name, data, *fields in members:
            header = tarfile.TarInfo(name)
            header.size = len(data)
            for key, value in dict(*fields).items():
                setattr(header, key, value)
            tar.addfile(header, io.BytesIO(data))
    return buffer.getvalue()


def _options(fake):
    return Options(runner=fake, check_inputs=False) if fake else Options()
