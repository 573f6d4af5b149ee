"""A kit that is any command which writes a glTF file."""

import posixpath
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from stepseal import process
from stepseal.errors import StepsealError
from stepseal.generate.child import COPY, OUTPUT, VALUES
from stepseal.generate.explain import LIST_IT
from stepseal.gltf.bundle import Bundle
from stepseal.process.running import describe_exit

_PLACEHOLDER = re.compile(r"\{(values|glb|gltf)\}")


def run_command(kit: Bundle, command: Sequence[str], scratch: Path, timeout: float) -> Path:
    """Runs it in the copy of the kit's folder, and gives the file that it wrote."""
    kind = next((kind for kind in ("glb", "gltf") if f"{{{kind}}}" in " ".join(command)), None)
    if kind is None:
        raise StepsealError(
            f"{kit.entry}: COMMAND never says where to write; give it {{glb}} or {{gltf}}"
        )
    folder, output = (
        scratch / COPY / posixpath.dirname(kit.entry),
        scratch / OUTPUT / f"model.{kind}",
    )
    paths = {"values": scratch / VALUES, "glb": output, "gltf": output}
    argv = [_PLACEHOLDER.sub(lambda found: str(paths[found[1]]), word) for word in command]
    if kit.path_of(argv[0]) in kit.files:
        (folder / argv[0]).chmod(0o755)
        argv[0] = str(folder / argv[0])
    finished = process.run(argv, cwd=folder, timeout=timeout)
    if finished.timed_out:
        fault = f"ran past its limit of {timeout:g} s; fix it, or set TIMEOUT in the kit"
    elif finished.code:
        fault = f"{describe_exit(finished.code)}: {_last_words(finished.output)}"
    elif not output.is_file():
        fault = f"wrote no file to {{{kind}}}: {_last_words(finished.output)}"
    else:
        return output
    raise StepsealError(f"{kit.entry}: its COMMAND {fault}")


def command_version(argv: Sequence[str]) -> dict[str, str]:
    """The program's name, and the first line that COMMAND_VERSION prints."""
    if not argv:
        return {}
    finished = process.run(argv, cwd=Path(tempfile.gettempdir()), timeout=120)
    if finished.code or not finished.output.strip():
        raise StepsealError(
            f"COMMAND_VERSION, {' '.join(argv)}, {describe_exit(finished.code)}: "
            f"{_last_words(finished.output)}"
        )
    return {argv[0]: finished.output.strip().splitlines()[0].strip()}


def _last_words(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()] or ["it printed nothing"]
    errors = [line for line in lines if re.search(r"error|fatal|exception", line, re.IGNORECASE)]
    message = (errors or lines)[-1][:400]
    if re.search(r"no such file|ENOENT|cannot find|no module named", message, re.IGNORECASE):
        return f"{message}; {LIST_IT}"
    return message
