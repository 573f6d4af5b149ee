"""The files that a model names."""

import re
from collections.abc import Mapping
from typing import Any

from stepseal.gltf.container import GltfError

_NOT_RELATIVE = re.compile(r"[/\\]|[A-Za-z][A-Za-z0-9+.-]*:")


def references(document: Mapping[str, Any]) -> list[str]:
    """Buffer and image URIs other than `data:`, percent-decoded, each once, sorted."""
    found = set()
    for kind in ("buffers", "images"):
        items = document.get(kind, [])
        if type(items) is not list:
            raise GltfError(f"/{kind} is not a list; export the model again", "TYPE_MISMATCH")
        for item in items:
            uri = item.get("uri") if type(item) is dict else None
            if type(uri) is str and not is_data_uri(uri):
                found.add(decode_uri(uri))
    return sorted(found)


def is_data_uri(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def is_remote(uri: str) -> bool:
    """Whether a reference has a scheme, a drive or an absolute path. Those are never read."""
    return _NOT_RELATIVE.match(uri) is not None and not is_data_uri(uri)


def decode_uri(uri: str) -> str:
    """Windows exporters write backslashes, which the Khronos validator reads as slashes too."""
    uri = uri.replace("\\", "/")
    if "%" not in uri:
        return uri
    from urllib.parse import unquote

    return unquote(uri)
