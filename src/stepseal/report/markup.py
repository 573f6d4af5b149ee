"""HTML as a tree, so that a name or a log can only ever be text."""

import base64
from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element


def el(selector: str, *children: Any, **attributes: object) -> Element:
    """`el("p.note", "text", child, [more], aria_label="...")`. Empty children are left out."""
    tag, *classes = selector.split(".")
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    node = Element(tag, named | ({"class": " ".join(classes)} if classes else {}))
    _append(node, children)
    return node


def tag(text: str, good: bool | None) -> Element:
    return el(f"span.tag.{tone(good)}", text)


def tone(good: bool | None) -> str:
    return {True: "good", False: "bad", None: "plain"}[good]


def picture(data: bytes, media_type: str, alt: str) -> Element:
    return el("img", src=f"data:{media_type};base64,{base64.b64encode(data).decode()}", alt=alt)


def _append(node: Element, children: Iterable[Any]) -> None:
    for child in children:
        if isinstance(child, Element):
            node.append(child)
        elif isinstance(child, str) and len(node):
            node[-1].tail = (node[-1].tail or "") + child
        elif isinstance(child, str):
            node.text = (node.text or "") + child
        elif child:
            _append(node, child)
