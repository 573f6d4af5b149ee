"""A fault at any moment leaves the last release with its record, or the new one with its own."""

import errno
import itertools
import os

import pytest

from stepseal.release import publish as module
from stepseal.storage.digests import digest_bytes

OLD = {"out/game": b"1", "out/game.pck": b"2", "out/old.so": b"3", "record.json": b"old"}
NEW = {"out/game": b"4", "out/game.pck": b"5", "out/new.so": b"6", "record.json": b"new"}


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def write(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_fault_at_each_write(tmp_path, monkeypatch, call, is_killed):
    write(tmp_path / "made", NEW)
    digests = {p.removeprefix("out/"): digest_bytes(d) for p, d in NEW.items() if "/" in p}
    real = getattr(os, call)
    for moment in itertools.count():
        place, calls = tmp_path / str(moment), itertools.count()
        write(place, OLD | {"out/readme.txt": b"theirs"})

        def failing(*arguments, calls=calls, moment=moment):
            if next(calls) == moment:
                raise OSError(errno.ENOSPC, "full")
            return real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(os, call, failing)
            if is_killed:
                patch.setattr(module, "recover", lambda folder: None)
            try:
                source, record = tmp_path / "made/out", place / "record.json"
                module.publish(source, digests, place / "out", ["old.so"], record, b"new")
                expected = NEW
            except OSError:
                expected = OLD
        if is_killed:
            module.recover(place / "out")
        assert files_in(place) == expected | {"out/readme.txt": b"theirs"}
        if expected is NEW:
            break
    assert moment > 3
