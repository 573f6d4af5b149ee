"""A receipt's bytes: sealing them, and refusing any that are not whole."""

from collections.abc import Iterator, Mapping
from typing import Any

from stepseal.errors import StepsealError
from stepseal.policy.schemas.receipt import RECEIPT
from stepseal.receipts import plan, timings, values
from stepseal.receipts.shape import misfits
from stepseal.storage.atomic import json_bytes
from stepseal.storage.digests import digest_json, json_has_digest

Receipt = dict[str, Any]

FORMAT = 1
MAX_RECEIPT_BYTES = 8 << 20


class DamagedEvidence(StepsealError):
    """A receipt or trace is not as it was written. The message follows the file's name."""


def sealed(body: Mapping[str, Any]) -> bytes:
    try:
        data = json_bytes({**body, "digest": digest_json(body)})
    except ValueError as error:
        raise StepsealError(f"workload {body['workload']} can't be recorded: {error}") from None
    if len(data) > MAX_RECEIPT_BYTES * 0.9:  # room for the CRs that a checkout may add
        raise StepsealError(f"workload {body['workload']} is too large for one receipt; split it")
    return data


def parse_receipt(data: bytes) -> Receipt:
    """Raises DamagedEvidence, and nothing else, whatever the bytes."""
    if len(data) > MAX_RECEIPT_BYTES:
        raise DamagedEvidence(f"is over the limit of {MAX_RECEIPT_BYTES >> 20} MB")
    refuse_git_leftovers(data)
    try:
        receipt = values.parse_object(data, values.MAX_DEPTH + 8)
    except ValueError as error:
        raise DamagedEvidence(str(error)) from None
    if type(receipt.get("format")) is int and receipt["format"] > FORMAT:
        raise DamagedEvidence(f"has format {receipt['format']}, which needs a newer stepseal")
    if misfit := next(misfits(receipt, RECEIPT), None):
        raise DamagedEvidence(f"is not a whole receipt: {misfit}")
    body = {key: value for key, value in receipt.items() if key != "digest"}
    if not json_has_digest(body, receipt["digest"]):
        raise DamagedEvidence("was edited: its content no longer matches its own digest")
    try:
        contradiction = plan.first_fault(workload_of(receipt)) or next(_gaps(receipt), None)
    except ArithmeticError:
        contradiction = "a number is out of range"
    if contradiction:
        raise DamagedEvidence(f"contradicts itself: {contradiction}")
    return receipt


def refuse_git_leftovers(data: bytes) -> None:
    if data.startswith(b"version https://git-lfs"):
        raise DamagedEvidence("is a Git LFS pointer, which `git lfs pull` would fetch")
    if b"\n<<<<<<< " in data[:MAX_RECEIPT_BYTES] and data.startswith(b"{"):
        raise DamagedEvidence("holds a merge conflict")


def workload_of(receipt: Receipt) -> plan.Workload:
    return plan.Workload(receipt["workload"], receipt["inputs"]["parameters"])


def labelled_results(results: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """Every entry that has a digest, by the words that name it to a user."""
    cases = {plan.case_label(entry["case"]): entry for entry in results["cases"]}
    return cases | {
        f"{plan.claim_label(entry['claim'], entry['size'])}, {entry['arm']}": entry
        for entry in results["arms"]
    }


def _gaps(receipt: Receipt) -> Iterator[str]:
    """A receipt must hold all that its own parameters ask for, and its claims must follow."""
    workload, results = workload_of(receipt), receipt["results"]
    if [entry["case"] for entry in results["cases"]] != workload.cases:
        yield "its results are not those of its cases"
    if results["controls"] != list(workload.controls):
        yield "not every negative control was rejected"
    if not set(workload.parameters.get("captures", ())) <= receipt["captures"].keys():
        yield "a declared capture is missing"
    measured = {}
    for timing in receipt["measurements"]["speed"]:
        measured[plan.claim_label(timing["claim"], timing["size"])] = timing
        if timing["speedup"] != timings.speedup(timing["pairs"]):
            yield f"the speed-up of {timing['claim']} does not follow from its pairs"
    for claim in workload.claims:
        for label in (plan.claim_label(claim.name, size) for size in claim.sizes):
            if label not in measured or len(measured[label]["pairs"]) != claim.pairs:
                yield f"{label} lacks its pairs"
            elif broken := timings.broken_bound(measured[label], claim.entry):
                yield broken
