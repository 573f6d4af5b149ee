"""Changes that git makes to a file as it checks it out. A build is the wrong fix for them."""

from stepseal.storage.digests import digest_bytes
from stepseal.storage.files import FileFault, Files

_LONGEST_POINTER = 1024


def checkout_fault(files: Files, path: str, recorded: str) -> str | None:
    """For a file that differs from its `recorded` digest: the cause and fix, if git did it."""
    is_text = path.lower().endswith(".gltf")
    try:
        data = files.read(path, None if is_text else _LONGEST_POINTER)
    except FileFault:
        return None
    from stepseal.gltf.foreign import lfs_hint

    if hint := lfs_hint(data):
        return f"{path}: {hint}"
    plain = data.replace(b"\r\n", b"\n")
    if is_text and recorded in map(digest_bytes, (plain, plain.replace(b"\n", b"\r\n"))):
        return (
            f"{path} has changed, but only in its line ends; if git did that, "
            "add `*.gltf -text` to .gitattributes and check the file out again"
        )
    return None
