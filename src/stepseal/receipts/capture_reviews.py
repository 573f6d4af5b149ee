"""Reads and rejections of captures, in evidence/<workload>.captures.json.

A review is bound to the capture's digest, so it outlives a new receipt with the same picture.
"""

import time
from pathlib import Path
from typing import Any, Literal

import msgspec

from stepseal.errors import StepsealError, UsageError
from stepseal.gate.reviewers import AGENT, PERSON, signers_of
from stepseal.pipeline.facts import Snapshot
from stepseal.policy.project import Project
from stepseal.receipts import store, values
from stepseal.receipts.receipt import MAX_RECEIPT_BYTES, DamagedEvidence, Receipt
from stepseal.storage.atomic import write_json
from stepseal.storage.digests import digest_json, json_has_digest
from stepseal.storage.locks import locked


class CaptureReview(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    capture: str
    digest: str  # of the picture that was looked at
    verdict: Literal["read", "rejected"]
    by: str
    agent: bool
    note: str
    date: str
    signature: str = ""

    def statement(self, workload: str) -> dict[str, Any]:
        """What the signature covers."""
        signed = ("capture", "digest", "verdict", "by", "agent", "note")
        return {"workload": workload} | {key: getattr(self, key) for key in signed}

    @property
    def namespace(self) -> str:
        return AGENT if self.agent else PERSON

    def __str__(self) -> str:
        return f"{self.verdict} by {self.by}{f': {self.note}' if self.note else ''}"


def standing_reviews(root: Path, receipt: Receipt) -> dict[str, CaptureReview]:
    """The latest review of each capture as it is today. Raises DamagedEvidence."""
    return {
        review.capture: review
        for review in _stored(root, receipt.workload)
        if (now := receipt.captures.get(review.capture)) and now.digest == review.digest
    }


def is_signed(project: Project, workload: str, review: CaptureReview) -> bool:
    from stepseal.gate.signatures import is_signed_by

    signers, statement = signers_of(Snapshot(project)), review.statement(workload)
    return is_signed_by(review.by, statement, review.namespace, review.signature, signers)


def add_reviews(
    project: Project, workload: str, reviews: list[CaptureReview], key: Path | None
) -> None:
    """Earlier reviews stay, so that a rejection is not lost when its picture comes back."""
    from stepseal.gate.signatures import sign

    if key:
        signatures = (sign(each.statement(workload), each.namespace, key) for each in reviews)
        reviews = [msgspec.structs.replace(each, signature=next(signatures)) for each in reviews]
    if wrong := [each for each in reviews if key and not is_signed(project, workload, each)]:
        raise UsageError(
            f"{project.reviews.signers_path} does not give {wrong[0].by} the key {key} for "
            f"{wrong[0].namespace}; sign with a listed name and key"
        )
    with locked(project.cache_dir, store.FOLDER):
        try:
            earlier = _stored(project.root, workload)
        except DamagedEvidence as error:
            raise StepsealError(f"{reviews_path(workload)} {error}; restore it") from None
        _refuse_lifts_by_agents(workload, earlier, reviews)
        every = msgspec.to_builtins([*earlier, *reviews])
        body = {"format": 1, "workload": workload, "reviews": every}
        write_json(project.root / reviews_path(workload), body | {"digest": digest_json(body)})


def _refuse_lifts_by_agents(
    workload: str, earlier: list[CaptureReview], reviews: list[CaptureReview]
) -> None:
    by_people = {(each.capture, each.digest): each for each in earlier if not each.agent}
    for review in reviews:
        last = by_people.get((review.capture, review.digest))
        if review.agent and review.verdict == "read" and last and last.verdict == "rejected":
            raise StepsealError(
                f"{workload}/{review.capture} was {last}; fix the capture, or a person must read it"
            )


def today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime())


def reviews_path(workload: str) -> str:
    return f"{store.FOLDER}/{workload}{store.CAPTURES_SUFFIX}"


def _stored(root: Path, workload: str) -> list[CaptureReview]:
    path = root / reviews_path(workload)
    if not path.exists():
        return []
    try:
        body = values.parse_object(store.read_start(path, MAX_RECEIPT_BYTES))
        digest = body.pop("digest", "")
        if body.get("format") != 1 or not json_has_digest(body, digest):
            raise ValueError("was edited: its content no longer matches its own digest")
        return msgspec.convert(body.get("reviews"), list[CaptureReview])
    except (ValueError, msgspec.ValidationError) as error:
        raise DamagedEvidence(str(error)) from None
