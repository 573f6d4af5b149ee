"""Receipts and model records as in-toto v1 Statements. Only what verifies today is stated."""

import contextlib
import json

import msgspec

from stepseal.policy.project import Project
from stepseal.receipts import store, verify
from stepseal.records.in_toto import Export, statement
from stepseal.storage.digests import digest_file
from stepseal.storage.text import decode_text


def export_receipt(project: Project, workload: str) -> Export:
    """The subjects are the inputs, by their exact bytes in this checkout, and the trace."""
    found = verify.receipt_status(project, workload)
    if found.problem or not (receipt := found.receipt):
        return Export("receipt", workload, refusals=[str(found.problem)])
    subjects = {path: digest_file(project.root / path) for path in receipt.inputs.files}
    subjects[f"{store.FOLDER}/{workload}{store.TRACE_SUFFIX}"] = receipt.trace.digest
    return Export("receipt", workload, statement("receipt", subjects, msgspec.to_builtins(receipt)))


def export_record(project: Project, model: str) -> Export:
    """The subjects are the model's files, by their paths from the record."""
    from stepseal.gate.verdict import judge

    path, judged = project.record_path(model), None
    with contextlib.suppress(OSError):
        judged = path.read_bytes()
    verdict = judge(project, project.models[model], level="install")
    if not verdict.passed:
        return Export("record", model, refusals=verdict.lines())
    if judged is None or judged != path.read_bytes():
        return Export("record", model, refusals=[f"{path.name} changed meanwhile; export again"])
    record = json.loads(decode_text(judged))
    return Export("record", model, statement("record", record["files"], record))
