"""Signatures, made and checked by `ssh-keygen -Y`."""

import tempfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from stepseal import process
from stepseal.errors import StepsealError, UsageError
from stepseal.storage.digests import canonical_json

_SECONDS = 120  # long enough to touch a hardware key


def sign(statement: Mapping[str, Any], namespace: str, key: Path) -> str:
    key = key.expanduser().absolute()
    if not key.is_file():
        raise UsageError(f"{key} is missing; give --key the path of an SSH key")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "statement").write_bytes(canonical_json(statement))
        code, said = _ssh_keygen(folder, "sign", "-n", namespace, "-f", str(key))
        if code == 0:
            return (folder / "output").read_text(encoding="ascii")
    raise UsageError(
        f"{key} can't sign ({said}); if it has a passphrase, load it with `ssh-add` first"
    )


def is_signed_by(
    who: str, statement: Mapping[str, Any], namespace: str, signature: object, signers: str
) -> bool:
    """Whether `signers`, the text of an allowed_signers file, gives `who` the key that signed."""
    if not (type(signature) is str and signature.isascii() and signers and who.isprintable()):
        return False
    try:
        message = canonical_json(statement)
    except ValueError:
        return False
    return _verifies(who, message, namespace, signature, signers)


def names_of_key(signature: str, signers: str) -> list[str]:
    """Whom `signers` gives the key that made a signature. This verifies nothing."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "statement").touch()
        (folder / "signature").write_bytes(signature.encode())
        (folder / "signers").write_bytes(signers.encode())
        code, _ = _ssh_keygen(folder, "find-principals", "-f", "signers", "-s", "signature")
        names = (folder / "output").read_text(encoding="utf-8", errors="replace")
    return names.splitlines() if code == 0 else []


@lru_cache(maxsize=4096)
def _verifies(who: str, message: bytes, namespace: str, signature: str, signers: str) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "statement").write_bytes(message)
        (folder / "signature").write_bytes(signature.encode())
        (folder / "signers").write_bytes(signers.encode())
        arguments = ("-n", namespace, "-I", who, "-f", "signers", "-s", "signature")
        return _ssh_keygen(folder, "verify", *arguments)[0] == 0


def _ssh_keygen(folder: Path, *arguments: str) -> tuple[int | None, str]:
    """Runs it on `folder`/statement. Gives its exit code and the last line of its errors."""
    with (
        open(folder / "statement", "rb") as statement,
        open(folder / "output", "wb") as output,
        open(folder / "errors", "wb") as errors,
    ):
        try:
            with process.start(
                ["ssh-keygen", "-Y", *arguments],
                cwd=folder,
                stdin=statement,
                stdout=output,
                stderr=errors,
            ) as child:
                code = child.wait(_SECONDS)
        except process.MissingProgram:
            raise StepsealError(
                "signatures need ssh-keygen, which is not on PATH; install OpenSSH 8.2 or later"
            ) from None
    said = (folder / "errors").read_text(encoding="utf-8", errors="replace").strip()
    return code, said.rpartition("\n")[2] or "it gave no answer"
