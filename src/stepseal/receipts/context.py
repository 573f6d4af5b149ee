"""Where and when a workload ran: the kind of machine, and the versions of its tools."""

import contextlib
import os
import platform
import re
import time
from pathlib import Path
from typing import Any

from stepseal.receipts import sites
from stepseal.receipts.bench import Bench, NotComparable, exit_fault

_VERSION = re.compile(r"(?<![\d.])\d+(?:\.\d+)+")
# As in "gcc (Debian 12.2.0-14) 12.2.0", where the packager's number comes first.
_ASIDE = re.compile(r"\([^()\n]*\)")


def tool_versions(bench: Bench) -> dict[str, str]:
    """Raises NotComparable for a tool that is missing or outside its pin."""
    versions = {}
    for name, tool in sorted(bench.workload.parameters.get("tools", {}).items()):
        run = bench.plan(f"tool {name}", {}, argv=tool["run"])
        result = bench.attempt(run)
        version = version_in(result.output)
        # Some programs, Godot 3 among them, print their version and then exit with an error.
        if (fault := exit_fault(run, result)) and (result.code != 255 or not version):
            raise NotComparable(f"tool {name}: {fault}")
        version = version or bench.scrubber.log(result.output.strip().partition("\n")[0])[:80]
        if "version" in tool and not within_pin(version, tool["version"]):
            raise NotComparable(
                f"tool {name} is {version or 'of no known version'}, outside its pin of "
                f"{tool['version']}; install that version, or change the pin"
            )
        versions[name] = version
    return versions


def version_in(output: str) -> str | None:
    found = _VERSION.search(_ASIDE.sub("", output)) or _VERSION.search(output)
    return found[0] if found else None


def within_pin(version: str, pin: str) -> bool:
    return version == pin or version.startswith(f"{pin}.")


def today(root: Path, tools: dict[str, str]) -> dict[str, Any]:
    commit = sites.commit_of(root, "HEAD")
    host = {
        "system": platform.system(),
        "machine": platform.machine(),
        "cpu": _cpu(),
        "cores": os.cpu_count() or 0,
    }
    date = time.strftime("%Y-%m-%d", time.gmtime())
    return {"date": date, "host": host, "tools": tools} | ({"commit": commit} if commit else {})


def _cpu() -> str:
    with contextlib.suppress(OSError):
        listing = Path("/proc/cpuinfo").read_text(encoding="utf-8", errors="replace")
        if found := re.search(r"^model name\s*:\s*(.+)", listing, re.MULTILINE):
            return found[1]
    return platform.processor()
