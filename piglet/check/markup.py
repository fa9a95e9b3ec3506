"""Builds XML and HTML as trees, so that whatever a ROM says stays text."""

from xml.etree.ElementTree import Element

from piglet.errors import printable

_NOT_IN_XML = {0xFFFE: "?", 0xFFFF: "?"}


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


def _safe(text: object) -> str:
    whole = str(text)
    if whole.isprintable():
        return whole
    return "\n".join(map(printable, whole.split("\n"))).translate(_NOT_IN_XML)
