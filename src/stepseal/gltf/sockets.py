"""Sockets: named nodes of the default scene that other things attach to."""

from collections.abc import Mapping
from typing import Any

from stepseal.gltf.count import scene_nodes

ORIGIN = "@origin"

# name -> {"aliases": [node names], "or_origin": bool}
Declared = Mapping[str, Mapping[str, Any]]


def find_sockets(document: Mapping[str, Any], declared: Declared) -> dict[str, str | None]:
    """For each socket the node name that provides it, ORIGIN, or None when it is missing."""
    if not declared:
        return {}
    present = {document["nodes"][index].get("name") for index in scene_nodes(document)}
    return {
        socket: next(
            (name for name in (socket, *rule["aliases"]) if name in present),
            ORIGIN if rule["or_origin"] else None,
        )
        for socket, rule in declared.items()
    }


def missing_sockets(document: Mapping[str, Any], declared: Declared) -> list[str]:
    """One line for each declared socket that the model lacks."""
    return [
        f"no node is named {' or '.join((socket, *declared[socket]['aliases']))}; "
        f"add the socket {socket} to the model, or its node's name to the class's aliases"
        for socket, node in find_sockets(document, declared).items()
        if node is None
    ]
