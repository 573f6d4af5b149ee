"""Fuzzes the readers of records, manifests and pipeline.yaml, and the gate behind them.

A fault is any exception but a StepsealError, or a pass for a model that nobody has read.

    pip install atheris
    python fuzz/record.py -max_total_time=60
"""

import contextlib
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import atheris

with atheris.instrument_imports(include=["stepseal"]):
    from stepseal.build.plan import first_work
    from stepseal.errors import StepsealError
    from stepseal.gate.status import status_of
    from stepseal.gate.verdict import judge_facts
    from stepseal.pipeline.facts import Facts, Snapshot
    from stepseal.policy.load import load_project, parse_project
    from stepseal.records.entry import stamped

FROZEN = Path(__file__).parent.parent / "tests/records/format1"
SCRATCH = tempfile.TemporaryDirectory()
PROJECT = load_project(Path(shutil.copytree(FROZEN, Path(SCRATCH.name, "project"))))
NAMES = list(PROJECT.models)
RECORDS = {name: PROJECT.record_path(name).read_bytes() for name in NAMES}
MANIFEST = PROJECT.manifest_path("figure").read_bytes()
ODD_VALUES = [None, True, 0, -1, 13, 1e308, "", "\0", "../a", "passed", [], [[]], {}, {"a": {}}]


def judged(name: str, record: bytes, manifest: bytes = MANIFEST) -> Facts:
    PROJECT.record_path(name).write_bytes(record)
    PROJECT.manifest_path("figure").write_bytes(manifest)
    try:
        facts = Facts(Snapshot(PROJECT), PROJECT.models[name])
        for facts.stands_alone in (False, True):
            verdict = judge_facts(facts, "approved")
            assert not verdict.passed or "by" in facts.record.steps[13]
            json.dumps([verdict.lines(), status_of(facts, False).as_json(), str(first_work(facts))])
        return facts
    finally:
        PROJECT.record_path(name).write_bytes(RECORDS[name])


def read_record(data: bytes) -> None:
    judged("figure", data)


def read_manifest(data: bytes) -> None:
    judged("figure", RECORDS["figure"], data)


def read_restamped_record(data: bytes) -> None:
    """Changes fields and digests each entry again, to get past the entries' own digests."""
    choices = atheris.FuzzedDataProvider(data)
    name = choices.PickValueInList(NAMES)
    record = json.loads(RECORDS[name])
    for _ in range(choices.ConsumeIntInRange(1, 3)):
        entries = record[choices.PickValueInList(["steps", "steps", "drawn"])]
        index = choices.ConsumeIntInRange(0, len(entries) - 1)
        holder, key = choices.PickValueInList(list(_places(entries[index])))
        holder[key] = json.loads(json.dumps(choices.PickValueInList(ODD_VALUES)))
        if choices.ConsumeIntInRange(0, 5) == 5:
            del holder[key]
        with contextlib.suppress(ValueError):
            entries[index] = stamped(entries[index])
    judged(name, json.dumps(record).encode())


def read_pipeline(data: bytes) -> None:
    with contextlib.suppress(StepsealError):
        parse_project(PROJECT.root, data)


READERS = [read_record, read_manifest, read_restamped_record, read_pipeline]
STARTS = [RECORDS["figure"], MANIFEST, bytes(16), (FROZEN / "pipeline.yaml").read_bytes()]


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def test_one_input(data: bytes) -> None:
    if data:
        READERS[data[0] % len(READERS)](data[1:])


if __name__ == "__main__":
    with SCRATCH, tempfile.TemporaryDirectory() as corpus:
        for index, start in enumerate(STARTS):
            Path(corpus, str(index)).write_bytes(bytes([index]) + start)
        atheris.Setup([*sys.argv, corpus, "-rss_limit_mb=300", "-timeout=10"], test_one_input)
        atheris.Fuzz()
