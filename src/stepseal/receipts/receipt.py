"""The receipt, evidence/<workload>.receipt.json: its fields, its seal, and reading it strictly."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from stepseal.errors import StepsealError
from stepseal.policy.json_schema import schema_of
from stepseal.policy.keys import Count, Key, Positive, Text
from stepseal.policy.sections.workloads import WorkloadEntry
from stepseal.receipts import plan, timings, values
from stepseal.storage.atomic import json_bytes
from stepseal.storage.digests import digest_json, json_has_digest

FORMAT: Literal[1] = 1
MAX_RECEIPT_BYTES = 8 << 20


class DamagedEvidence(StepsealError):
    """A receipt or trace is not as it was written. The message follows the file's name."""


_Digest = Annotated[str, Meta(min_length=64, description="SHA-256, in hexadecimal.")]
_Variables = Annotated[dict[str, str], Key("Environment variables.")]
_Values = Annotated[
    dict[str, Any] | None, Key("The harness's object. A large one is in the trace.")
]
_ClaimName = Annotated[Text, Key("Its name under `speed`.")]
_Pair = Annotated[
    list[Positive], Meta(min_length=2, max_length=2, description="Seconds: baseline, candidate.")
]


class _Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A field that is None is left out of the file."""


class RecordedInputs(_Part, frozen=True):
    """What must be the same for the receipt to be current."""

    files: Annotated[dict[str, _Digest], Key("By path. In text files, CRLF is read as LF.")]
    # Not a WorkloadEntry, since it must stay as typed, with no defaults filled in.
    parameters: Annotated[dict[str, Any], Meta(extra_json_schema=schema_of(WorkloadEntry))]
    written: Annotated[
        list[str] | None, Key("Files that a command names and writes, which are no inputs.")
    ] = None


class CaseResults(_Part, frozen=True):
    """What a case gave under every setting."""

    case: _Variables
    digest: _Digest
    values: _Values = None


class ArmResults(_Part, frozen=True):
    """What an arm gave in every pair."""

    claim: _ClaimName
    size: _Variables
    arm: Annotated[Text, Key("baseline or candidate.")]
    digest: _Digest
    values: _Values = None


class Results(_Part, frozen=True):
    """What must be the same for it to be reproduced."""

    cases: Annotated[list[CaseResults], Key("One entry a case.")]
    arms: Annotated[list[ArmResults], Key("One entry a timed arm and size.")]
    controls: Annotated[list[str], Key("The negative controls that were rejected.")]

    def by_label(self) -> dict[str, CaseResults | ArmResults]:
        """Every entry that has a digest, by the words that name it to a user."""
        cases = {plan.case_label(entry.case): entry for entry in self.cases}
        return cases | {
            f"{plan.claim_label(entry.claim, entry.size)}, {entry.arm}": entry
            for entry in self.arms
        }


class Speedup(_Part, frozen=True):
    """Of baseline / candidate, over the pairs."""

    median: Positive
    least: Positive
    most: Positive


class Timing(_Part, frozen=True):
    """The timed pairs at one size."""

    claim: _ClaimName
    size: _Variables
    clock: Annotated[Text, Key("harness, if it reported its own seconds; else process.")]
    pairs: Annotated[list[_Pair], Meta(min_length=1, description="In the order run.")]
    speedup: Speedup
    commits: Annotated[
        dict[str, str] | None, Key("The commit that each arm with a git ref ran.")
    ] = None
    same_code: Annotated[bool | None, Key("True if the arms had one command and inputs.")] = None

    @property
    def label(self) -> str:
        return plan.claim_label(self.claim, self.size)


class RunMeasurements(_Part, frozen=True):
    """What a run wrote to $STEPSEAL_MEASUREMENTS."""

    run: Annotated[Text, Key("Which run.")]
    digest: _Digest
    values: _Values = None


class Measurements(_Part, frozen=True):
    """What differs from run to run."""

    speed: Annotated[list[Timing], Key("One entry a claim and size.")]
    runs: Annotated[list[RunMeasurements], Key("One entry a run that measured something.")]


class Capture(_Part, frozen=True):
    """A picture or film in the trace."""

    digest: _Digest
    bytes: Annotated[Count, Key("Its size.")]
    media_type: Annotated[Text, Key("Such as image/png.")]
    width: Annotated[Count, Key("Pixels.")]
    height: Annotated[Count, Key("Pixels.")]
    frames: Annotated[Count, Key("1 for a still picture.")]


class Host(_Part, frozen=True):
    """The kind of machine."""

    system: str
    machine: str
    cpu: str
    cores: Annotated[Count, Key("Logical cores.")]


class Context(_Part, frozen=True):
    """Where and when. Reported, never compared."""

    date: Annotated[Text, Key("UTC.")]
    host: Host
    tools: Annotated[dict[str, str], Key("The version of each declared tool.")]
    commit: Annotated[
        Text | None, Key("The commit that was checked out; the inputs may have been ahead of it.")
    ] = None
    dirty: Annotated[bool | None, Key("True if the project's files differed from that.")] = None


class TraceFile(_Part, frozen=True):
    """The archive beside it."""

    digest: _Digest
    bytes: Annotated[Count, Key("Size.")]


class Receipt(_Part, frozen=True):
    """Proof that a workload ran on these inputs and gave these results."""

    format: Literal[1]
    workload: Annotated[Text, Key("Its name in pipeline.yaml.")]
    inputs: RecordedInputs
    results: Results
    measurements: Measurements
    captures: Annotated[dict[str, Capture], Key("By file name.")]
    context: Context
    trace: TraceFile
    digest: Annotated[
        str, Meta(min_length=64, description="SHA-256 of all the rest, as RFC 8785 writes it.")
    ]

    def recorded_workload(self) -> plan.Workload:
        entry = msgspec.convert(self.inputs.parameters, WorkloadEntry)
        return plan.Workload(self.workload, entry, self.inputs.parameters)


def sealed(receipt: Receipt) -> bytes:
    """The receipt's file, with its `digest` worked out."""
    try:
        body = _without_digest(msgspec.to_builtins(receipt))
        data = json_bytes({**body, "digest": digest_json(body)})
    except ValueError as error:
        raise StepsealError(f"workload {receipt.workload} can't be recorded: {error}") from None
    if len(data) > MAX_RECEIPT_BYTES * 0.9:  # room for the CRs that a checkout may add
        raise StepsealError(f"workload {receipt.workload} is too large for one receipt; split it")
    return data


def parse_receipt(data: bytes) -> Receipt:
    """Raises DamagedEvidence, and nothing else, whatever the bytes."""
    if len(data) > MAX_RECEIPT_BYTES:
        raise DamagedEvidence(f"is over the limit of {MAX_RECEIPT_BYTES >> 20} MB")
    refuse_git_leftovers(data)
    try:
        stored = values.parse_object(data, values.MAX_DEPTH + 8)
    except ValueError as error:
        raise DamagedEvidence(str(error)) from None
    if type(stored.get("format")) is int and stored["format"] > FORMAT:
        raise DamagedEvidence(f"has format {stored['format']}, which needs a newer stepseal")
    try:
        receipt = msgspec.convert(stored, Receipt)
        workload = receipt.recorded_workload()
    except (msgspec.ValidationError, ValueError) as error:
        raise DamagedEvidence(f"is not a whole receipt: {error}") from None
    # msgspec takes null for a key that is left out, and the schema does not.
    if msgspec.to_builtins(receipt) != stored or _holds_null(receipt.inputs.parameters):
        raise DamagedEvidence("is not a whole receipt: it holds null where a value is due")
    if not json_has_digest(_without_digest(stored), receipt.digest):
        raise DamagedEvidence("was edited: its content no longer matches its own digest")
    try:
        contradiction = plan.first_fault(workload) or next(_gaps(receipt, workload), None)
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


def _holds_null(value: Any) -> bool:
    return value is None or (isinstance(value, dict) and any(map(_holds_null, value.values())))


def _without_digest(stored: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in stored.items() if key != "digest"}


def _gaps(receipt: Receipt, workload: plan.Workload) -> Iterator[str]:
    """A receipt must hold all that its own parameters ask for, and its claims must follow."""
    if [entry.case for entry in receipt.results.cases] != workload.cases:
        yield "its results are not those of its cases"
    if receipt.results.controls != sorted(workload.entry.controls):
        yield "not every negative control was rejected"
    if not set(workload.entry.captures) <= receipt.captures.keys():
        yield "a declared capture is missing"
    for timing in receipt.measurements.speed:
        if timing.speedup != Speedup(*timings.speedup(timing.pairs)):
            yield f"the speed-up of {timing.claim} does not follow from its pairs"
    measured = {timing.label: timing for timing in receipt.measurements.speed}
    for claim in workload.claims:
        for label in (plan.claim_label(claim.name, size) for size in claim.sizes):
            if label not in measured or len(measured[label].pairs) != claim.entry.pairs:
                yield f"{label} lacks its pairs"
            elif broken := timings.broken_bound(measured[label], claim):
                yield broken
