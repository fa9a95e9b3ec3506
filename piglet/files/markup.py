"""Builds XML and HTML as trees, so that whatever a ROM says stays text."""

import base64
from xml.etree.ElementTree import Element, tostring

from piglet.errors import printable

_NOT_IN_XML = {0xFFFE: "?", 0xFFFF: "?"}
_POLICY = "default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'"
_TYPES = {".png": "image/png", ".gif": "image/gif", ".mp4": "video/mp4"}


def tag(name: str, /, *children: Element | str, **attributes: object) -> Element:
    """A trailing underscore is dropped from an attribute's name, as in `class_`."""
    values = {key.rstrip("_"): _safe(value) for key, value in attributes.items()}
    element = Element(name, values)
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + _safe(child)
        else:
            element.text = (element.text or "") + _safe(child)
    return element


def encode_html(title: str, style: str, body: Element) -> bytes:
    """A page that may load no other file and run no script."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", **{"http-equiv": "Content-Security-Policy"}, content=_POLICY),
        tag("title", title),
        tag("style", style),
    )
    page = tostring(tag("html", head, body, lang="en"), "unicode", method="html")
    return f"<!DOCTYPE html>\n{page}\n".encode()


def data_address(data: bytes, suffix: str) -> str:
    """A `data:` URL that holds a file with this extension."""
    kind = _TYPES.get(suffix, "application/octet-stream")
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def _safe(text: object) -> str:
    whole = str(text)
    if whole.isprintable():
        return whole
    return "\n".join(map(printable, whole.split("\n"))).translate(_NOT_IN_XML)
