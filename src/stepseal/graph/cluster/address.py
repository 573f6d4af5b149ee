"""What --cluster may name. Nothing here opens a socket or looks a name up."""

import contextlib
import ipaddress
from urllib.parse import urlsplit

from stepseal.errors import UsageError

LOCAL = "local"


def scheduler_address(typed: str) -> str:
    """`local`, or the address in full."""
    if typed == LOCAL:
        return typed
    address = typed if "://" in typed else f"tcp://{typed}"
    if not _is_whole(address):
        raise UsageError(f"--cluster {typed} is no address; write local, or tls://HOST:PORT")
    if not is_private(address):
        raise UsageError(
            f"--cluster {typed} is beyond this machine, where anyone could read or alter the work; "
            "start the scheduler with TLS, and write tls://HOST:PORT"
        )
    return address


def is_private(address: str) -> bool:
    """Whether it is encrypted, or stays on this machine."""
    parts = urlsplit(address)
    if parts.scheme == "tls" or parts.hostname == "localhost":
        return True
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(parts.hostname or "").is_loopback
    return False


def _is_whole(address: str) -> bool:
    try:
        parts = urlsplit(address)
        plain = address == f"{parts.scheme}://{parts.netloc}" and "@" not in address
        return plain and parts.scheme in ("tcp", "tls") and bool(parts.hostname and parts.port)
    except ValueError:
        return False
