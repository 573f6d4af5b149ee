"""Fuzzes the readers of receipts, traces and harness results. Any other exception is a fault.

pip install atheris msgspec rfc8785
PYTHONPATH=src python fuzz/receipt.py -max_total_time=60
"""

import contextlib
import json
import lzma
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import atheris

with atheris.instrument_imports(include=["stepseal"]):
    from stepseal.receipts import timings, trace, values
    from stepseal.receipts.receipt import DamagedEvidence, parse_receipt
    from stepseal.storage.digests import digest_json

FROZEN = Path(__file__).parent.parent / "tests/receipts/format1/evidence"
RECEIPT = (FROZEN / "sim.receipt.json").read_bytes()
TRACE = (FROZEN / "sim.trace.tar.xz").read_bytes()
ODD_VALUES = [None, True, 0, -1, 2**53 - 1, 1e308, 5e-324, "", "(", "\0", "{9999999999}", [], {}]


def read_receipt(data: bytes) -> None:
    receipt = parse_receipt(data)
    receipt.results.by_label()
    for timing in receipt.measurements.speed:
        timings.described(timing)


def read_resealed_receipt(data: bytes) -> None:
    """Changes fields and seals the receipt again, to get past its digest."""
    choices, receipt = atheris.FuzzedDataProvider(data), json.loads(RECEIPT)
    del receipt["digest"]
    for _ in range(choices.ConsumeIntInRange(1, 3)):
        if not (places := list(_places(receipt))):
            return
        holder, key = choices.PickValueInList(places)
        other, other_key = choices.PickValueInList(places)
        new = [*ODD_VALUES, choices.ConsumeUnicodeNoSurrogates(6), other[other_key]]
        holder[key] = json.loads(json.dumps(choices.PickValueInList(new)))
        if choices.ConsumeIntInRange(0, 7) == 7:
            del holder[key]
    read_receipt(json.dumps(receipt | {"digest": digest_json(receipt)}).encode())


def read_repacked_trace(data: bytes) -> None:
    """Repairs the checksums of tar and xz, to get past them."""
    blocks = [bytearray(data[at : at + 512]) for at in range(0, len(data), 512)]
    for block in blocks:
        if block[257:262] == b"ustar" and len(block) == 512:
            block[148:156] = b"%06o\0 " % tarfile.calc_chksums(block)[0]  # type: ignore[attr-defined]
    for name in trace.unpack(lzma.compress(b"".join(blocks), preset=0)):
        assert ".." not in name.split("/") and not name.startswith("/") and "\\" not in name


def read_results(data: bytes) -> None:
    try:
        results = values.storable(values.parse_object(data), str)
    except ValueError:
        return
    digest_json(values.portable(results))
    assert not list(values.differences(results, json.loads(values.exact_bytes(results))))


READERS = [read_receipt, read_resealed_receipt, trace.unpack, read_repacked_trace, read_results]
STARTS = [RECEIPT, bytes(12), TRACE, lzma.decompress(TRACE), b'{"a": [1.0, -0.0, "\\ud800", 1e22]}']


def _places(value: Any) -> Any:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def test_one_input(data: bytes) -> None:
    if data:
        with contextlib.suppress(DamagedEvidence):
            READERS[data[0] % len(READERS)](data[1:])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for index, start in enumerate(STARTS):
            Path(corpus, str(index)).write_bytes(bytes([index]) + start)
        atheris.Setup([*sys.argv, corpus, "-rss_limit_mb=300", "-timeout=10"], test_one_input)
        atheris.Fuzz()
