"""The files that an export wrote, and which of them are the pack and the program."""

import shutil
import zipfile
from pathlib import Path
from typing import NamedTuple

from stepseal.storage.digests import digest_file


class Exported(NamedTuple):
    files: dict[str, str]  # SHA-256 by path from the export's folder
    pack: str  # the key in `files` that is, or holds, the pack
    loadable: Path  # the pack, in a form that Godot can open
    program: Path | None  # None for a pack by itself


def survey_export(target: Path, scratch: Path) -> Exported:
    """The program is a copy in `scratch`, so that running it can't change what ships."""
    folder = target.parent
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): digest_file(path) for path in paths}
    if target.suffix.lower() == ".pck":
        return Exported(files, target.name, target, None)
    if (
        target.is_file()
        and zipfile.is_zipfile(target)
        and target.suffix.lower() in (".zip", ".apk")
    ):
        return Exported(files, target.name, *_unzipped(target, scratch))
    shutil.copytree(folder, scratch)
    pack = next((name for name in files if name.endswith(".pck")), target.name)
    return Exported(files, pack, scratch / pack, _program(scratch, scratch / target.name))


def _unzipped(target: Path, scratch: Path) -> tuple[Path, Path]:
    with zipfile.ZipFile(target) as archive:
        archive.extractall(scratch)
    if (scratch / "assets").is_dir():  # Android's
        return Path(shutil.make_archive(str(scratch), "zip", scratch / "assets")), target
    named = (
        p for p in scratch.glob("*") if p.stem == target.stem and p.suffix not in (".pck", ".sh")
    )
    program = _program(scratch, next(named, target))
    program.chmod(program.stat().st_mode | 0o100)
    return next(scratch.rglob("*.pck"), program), program


def _program(folder: Path, otherwise: Path) -> Path:
    return next(folder.glob("*.app/Contents/MacOS/*"), otherwise)
