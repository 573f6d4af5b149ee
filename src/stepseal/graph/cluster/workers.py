"""The workers that may be given jobs, and which one gets the next."""

import sys
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from stepseal.graph.cluster import serving
from stepseal.graph.cluster.address import is_private
from stepseal.graph.cluster.connection import root_cause, wait_on
from stepseal.graph.cluster.jobs import ClusterError, Job
from stepseal.graph.cluster.versions import difference, software
from stepseal.process.child import stop_if_interrupted
from stepseal.storage.text import one_line

WAIT_SECONDS = 60  # for a worker, when the scheduler has none that may be used
_SECONDS_BETWEEN_LOOKS = 1


@dataclass(eq=False)
class Member:
    address: str
    name: str
    slots: int
    busy: int = 0
    given: int = 0  # groups and lone jobs so far
    refusal: str | None = None
    unfit: dict[str, str] = field(default_factory=dict)  # a job's `tools` -> why it is refused
    sent: dict[str, float] = field(default_factory=dict)  # digest -> when it arrived
    sending: threading.Lock = field(default_factory=threading.Lock)

    @property
    def label(self) -> str:
        return self.address if self.name == self.address else f"{self.name} ({self.address})"

    def refusal_for(self, tools: str) -> str | None:
        return self.refusal or self.unfit.get(tools)


class Roster:
    """Workers may come and go at any time. Each is examined before its first job."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._members: dict[str, Member] = {}
        self._homes: dict[str, Member] = {}  # by group
        self._looked = float("-inf")
        self._none_since: float | None = None
        self._turn = threading.RLock()

    def slots(self) -> int:
        return sum(member.slots for member in self._fit_for(""))

    def take(self, job: Job) -> Member:
        """The caller gives it back."""
        fit = self._fit_for(job.tools)
        with self._turn:
            member = self._homes.get(job.group or "")
            if member not in fit:
                member = min(fit, key=lambda each: (each.busy / each.slots, each.given))
                member.given += 1
            if job.group:
                self._homes[job.group] = member
            member.busy += 1
            return member

    def give_back(self, member: Member) -> None:
        with self._turn:
            member.busy -= 1

    def has(self, member: Member, *, now: bool = False) -> bool:
        return member in self._present(now)

    def refuse(self, member: Member, tools: str, reason: str) -> None:
        with self._turn:
            if tools not in member.unfit:
                member.unfit[tools] = reason
                _announce(member, reason)

    def _fit_for(self, tools: str) -> list[Member]:
        while True:
            present = self._present()
            if fit := [member for member in present if not member.refusal_for(tools)]:
                self._none_since = None
                return fit
            if present:
                first, more = present[0], f" and {len(present) - 1} more" * (len(present) > 1)
                raise ClusterError(
                    f"every worker was refused: {first.label}{more}: {first.refusal_for(tools)}; "
                    "give the workers the versions that this machine has"
                )
            self._wait_for_a_worker()

    def _wait_for_a_worker(self) -> None:
        with self._turn:
            if self._none_since is None:
                self._none_since = time.monotonic()
                print(f"waiting for a worker to join {self._address}", file=sys.stderr, flush=True)
            if time.monotonic() - self._none_since > WAIT_SECONDS:
                raise ClusterError(f"{self._address} has no workers; start some with `dask worker`")
        time.sleep(0.2)
        stop_if_interrupted()

    def _present(self, now: bool = False) -> list[Member]:
        with self._turn:
            if now or time.monotonic() - self._looked > _SECONDS_BETWEEN_LOOKS:
                try:
                    self._look()
                except OSError as error:
                    raise ClusterError(
                        f"the scheduler at {self._address} is gone ({root_cause(error)}); "
                        "start it again"
                    ) from None
            return list(self._members.values())

    def _look(self) -> None:
        client = self._client
        if client.status != "running":
            raise ConnectionError("the connection has closed")
        slots = wait_on(client, client.nthreads)
        members = {address: each for address, each in self._members.items() if address in slots}
        new = [address for address in slots if address not in members]
        for address, answer in sorted(self._introductions(new).items()):
            if not isinstance(answer, OSError):  # such a worker has just left
                members[address] = _examined(address, slots[address], answer)
        self._members, self._looked = members, time.monotonic()

    def _introductions(self, addresses: list[str]) -> dict[str, Any]:
        answers: dict[str, Any] = dict.fromkeys(addresses)
        if private := list(filter(is_private, addresses)):
            ask = self._client.run
            answers |= wait_on(
                self._client, lambda: ask(serving.introduce, workers=private, on_error="return")
            )
        return answers


def _examined(address: str, slots: int, answer: Any) -> Member:
    member = Member(address, address, slots)
    if not is_private(address):
        member.refusal = "it is beyond this machine, and has no TLS"
    elif isinstance(answer, dict):
        member.name, member.refusal = answer["name"], difference(answer["software"], software())
    else:
        member.refusal = f"it can't load stepseal ({root_cause(answer)})"
    if member.refusal:
        _announce(member, member.refusal)
    return member


def _announce(member: Member, reason: str) -> None:
    print(one_line(f"refused the worker {member.label}: {reason}"), file=sys.stderr, flush=True)
