"""Proof that a model in a pack comes from the bytes and settings that were checked."""

import posixpath
from collections.abc import Callable, Iterator
from pathlib import Path

from stepseal.engines.godot.game import RES, SIDECAR, md5
from stepseal.engines.godot.pack_files import IMPORTED, REMAP, PackFiles
from stepseal.engines.godot.variant import Unreadable
from stepseal.release.cleared import Clearance, Cleared
from stepseal.release.contents import Contents
from stepseal.release.refusal import Refusal
from stepseal.release.stage import composed
from stepseal.storage.digests import digest_bytes
from stepseal.wording import listing

SCRIPTS = (".gd", ".cs")
_KINDS = {"Mesh": "vertices", "Material": "materials", "Texture": "textures", "Animation": "clips"}

Check = Callable[[str], str | None]  # what is wrong with a name that the pack has


def origin_faults(
    contents: Contents, clearance: Clearance, check: Check, fix: str
) -> Iterator[Refusal]:
    """`check` is asked about each model, and about each texture or material that it uses."""
    for model in contents.models:
        try:
            if fault := _fault(contents, clearance.models[composed(model)], model, check):
                yield Refusal(contents.path_of(model), f"{fault}; {fix}")
        except Unreadable as error:
            yield Refusal(contents.path_of(model), str(error))
    # A scene may use a mesh that an import saved, even if the model itself is left out.
    for name in sorted(filter(contents.files.has, clearance.saved_files)):
        if fault := _fault_in_parts(contents.files, name, check):
            yield Refusal(contents.path_of(name), f"{fault}; {fix}")


def _fault(contents: Contents, cleared: Cleared, model: str, check: Check) -> str | None:
    files, sizes = contents.files, contents.files.pack.sizes
    if model in sizes:  # the file itself, for a game that reads it as it runs
        for name in sizes:
            wanted = cleared.files.get(composed(contents.path_of(name)))
            if wanted and digest_bytes(files.pack.read(name)) != wanted:
                return f"the pack's {name} is not the file that was checked"
        if files.files_of(model) == {"path": model}:
            return None
    return _fault_in_parts(files, model, check)


def _fault_in_parts(files: PackFiles, model: str, check: Check) -> str | None:
    for name in files.needed_by(model):
        if name.endswith(SCRIPTS):
            continue
        subject = "it" if name == model else f"{RES}{name}, which it uses,"
        stored = files.files_of(name).values()
        if not stored or any(file not in files.pack.sizes for file in stored):
            return f"{subject} is missing from the pack, or failed to import"
        if fault := check(name):
            return f"{subject} {fault}"
    return None


def as_imported_in(stage: Path, files: PackFiles) -> Check:
    """For a pack of ours. Godot notes the MD5 of the source beside each file that it imports."""

    def check(name: str) -> str | None:
        if name + SIDECAR not in files.pack.sizes and not (stage / (name + SIDECAR)).exists():
            return "is redirected by a .remap file" if (stage / (name + REMAP)).exists() else None
        stem = f"{IMPORTED}{posixpath.basename(name)}-{md5((RES + name).encode())}"
        note, source = stage / f"{stem}.md5", stage / name
        stored = files.files_of(name).values()
        if name + REMAP in files.pack.sizes or not all(f.startswith(f"{stem}.") for f in stored):
            return f"is redirected to {RES}{listing(stored, 1)}"
        if not (note.is_file() and source.is_file()) or (
            f'source_md5="{md5(source.read_bytes())}"'.encode() not in note.read_bytes()
        ):
            return "was not imported from its own file"
        for file in stored:
            if not (stage / file).is_file() or (stage / file).read_bytes() != files.pack.read(file):
                return "was changed after its import"
        return None

    return check


def same_as(reference: PackFiles, files: PackFiles) -> Check:
    """For any pack: all that Godot stores must be equal, but for its random IDs."""

    def check(name: str) -> str | None:
        fresh = reference.files_of(name)
        for key, file in files.files_of(name).items():
            if fresh.get(key) not in reference.pack.sizes:
                return "is not what a fresh import makes"
            theirs, ours = files.content(file), reference.content(fresh[key])
            if theirs[""] != ours[""]:
                kinds = " ".join(k for k in {*theirs, *ours} if theirs.get(k) != ours.get(k))
                parts = [word for kind, word in _KINDS.items() if kind in kinds]
                what = f" in its {' and '.join(parts)}" if parts else ""
                return f"differs from a fresh import{what}"
        return None

    return check
