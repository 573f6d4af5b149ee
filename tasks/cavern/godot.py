"""The `cavern-godot` workload: the kernel against the GDScript oracle in headless Godot."""

import base64
import json
import os
import re
import shutil
import struct
import tempfile
from pathlib import Path
from typing import NamedTuple

from kernels.cavern.rules import Settings
from stepseal import process, workload
from stepseal.workload import require
from tasks.cavern.film import side_by_side
from tasks.cavern.parts import choose_parts
from tasks.cavern.probes import Placement, Probe, ask, probes_for
from tasks.godot import find_godot

HERE = Path(__file__).parent
SCRIPTS = [HERE / "answer.gd", HERE.parents[1] / "kernels" / "cavern" / "oracle.gd"]
TIME_LIMIT = 300  # seconds; a script's error can leave Godot running


class Answer(NamedTuple):
    data: bytes
    error: int
    seconds: float


def ask_godot(probes: list[Probe]) -> list[Answer]:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        for script in SCRIPTS:
            shutil.copy(script, project)
        (project / "project.godot").write_text("[application]\n", encoding="utf-8")
        encoded = json.dumps([base64.b64encode(_encode(probe)).decode() for probe in probes])
        (project / "probes.gd").write_text(f"const ENCODED = {encoded}\n", encoding="utf-8")
        output = _run(project)
    # Godot exits with 0 after a script's error, so the output has to prove that all went well.
    lines = re.findall(r"^ANSWER (\d+) (\S+)", output, re.MULTILINE)
    remarks = re.sub(r"^ANSWER .*\n", "", output, flags=re.MULTILINE)[-2000:]
    require("SCRIPT ERROR" not in output, f"a script failed in Godot:\n{remarks}")
    require(len(lines) == len(probes), f"Godot gave {len(lines)} of {len(probes)}:\n{remarks}")
    replies = [(base64.b64decode(reply), int(micros) / 1e6) for micros, reply in lines]
    return [Answer(reply[1:], reply[0], seconds) for reply, seconds in replies]


def _run(project: Path) -> str:
    godot = find_godot()
    command = [godot, "--headless", "--no-window", "--path", str(project), "-s", "answer.gd"]
    finished = process.run(command, cwd=project, home=project / "home", timeout=TIME_LIMIT)
    require(not finished.timed_out, f"{godot} did not finish in {TIME_LIMIT} s")
    require(finished.code == 0, f"{godot} failed:\n{finished.output[-2000:]}")
    return finished.output


def _encode(probe: Probe) -> bytes:
    if isinstance(probe, Placement):
        floats = [*(value for position in probe.positions for value in position), *probe.radii]
        head = struct.pack("<Bd3fq", 2, probe.cell_size, *probe.origin, len(probe.positions))
        return head + struct.pack(f"<{len(floats)}f", *floats)
    shared = probe.width, probe.height, probe.smoothing_steps, probe.minimum_region_size
    if isinstance(probe, Settings):
        return struct.pack("<B6q", 0, *shared, probe.seed, probe.fill_percent)
    return struct.pack("<B4q", 1, *shared) + probe.mask


def main() -> None:
    generator = choose_parts(workload.control()).generator()
    settings = Settings(seed=int(os.environ.get("SEED", "1")))
    probes = probes_for(settings)
    answers = ask_godot(probes)
    for number, (probe, answer) in enumerate(zip(probes, answers, strict=True)):
        require(ask(generator, probe) == answer[:2], f"probe {number} differs from GDScript's")
    if path := workload.capture_path("kernel-and-godot.png"):
        in_godot = answers[probes.index(settings)].data
        caves = {"kernel": generator.generate(settings).data, "Godot": in_godot}
        side_by_side(caves, settings.width, settings.height).save(path)
    data = workload.digest(*(answer.data for answer in answers))
    workload.write_results({"probes": len(probes), "answers": data})


if __name__ == "__main__":
    main()
