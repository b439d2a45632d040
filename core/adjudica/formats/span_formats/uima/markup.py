"""Editing the elements under an XML root, and no byte besides."""

import re
from collections.abc import Mapping, Sequence
from xml.parsers import expat
from xml.sax.saxutils import escape

_ATTRIBUTE = r"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')"""
_TAG = re.compile(rf"<([^\s/>]+)((?:{_ATTRIBUTE})*)\s*(/?)>", re.ASCII)
_QUOTED = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_BYTES = "latin-1"
"""A character for each byte, whatever the encoding. What is added is plain ASCII, names aside."""


class XmlEditor:
    """Of a file that `parse_xml` has accepted."""

    def __init__(self, data: bytes) -> None:
        self._source = source = data.decode(_BYTES)
        self._places: list[tuple[int, int]] = []
        opened: list[int] = []
        parser = expat.ParserCreate()

        def close(_: str) -> None:
            start = opened.pop()
            if len(opened) == 1 and (tag := _TAG.match(source, start)):
                end = tag.end() if tag[5] else source.index(">", parser.CurrentByteIndex) + 1
                self._places.append((start, end))

        parser.StartElementHandler = lambda *_: opened.append(parser.CurrentByteIndex)
        parser.EndElementHandler = close
        parser.Parse(data, True)
        self.elements = [source[start:end] for start, end in self._places]

    def prefix(self, namespace: str) -> str | None:
        """The one that the root gives it."""
        head, name = self._source[: self._places[0][0]], re.escape(_raw(namespace))
        found = re.search(rf"""xmlns:([^\s=]+)\s*=\s*["']{name}["']""", head, re.ASCII)
        return found[1] if found else None

    def data(self, elements: Sequence[str], before: int) -> bytes:
        """With these in place of its own. Any more go in front of the one at `before`."""
        added = elements[len(self._places) :]
        pieces, reached = [], 0
        for place, (start, end) in enumerate(self._places):
            gap, element = self._source[reached:start], elements[place]
            indent = gap[len(gap.rstrip(" \t\r\n")) :]
            own = [*(added if place == before else ()), *filter(None, [element])]
            pieces += [gap.removesuffix(indent), *(indent + each for each in own)]
            reached = end
        return "".join([*pieces, self._source[reached:]]).encode(_BYTES)


def new_element(name: str, attributes: Mapping[str, str]) -> str:
    return with_attributes(f"<{_raw(name)}/>", attributes)


def with_attributes(element: str, values: Mapping[str, str]) -> str:
    """An empty value takes the attribute away."""
    tag = _TAG.match(element)
    assert tag
    own = {match[1]: match[0] for match in re.finditer(_ATTRIBUTE, tag[2], re.ASCII)}
    for name, value in values.items():
        own[_raw(name)] = f' {_raw(name)}="{_escaped(value)}"' if value else ""
    return element[: tag.start(2)] + "".join(own.values()) + element[tag.end(2) :]


def with_children(element: str, name: str, values: Sequence[str]) -> str:
    """With these as the values of a feature that takes several."""
    tag, name = _TAG.match(element), _raw(name)
    assert tag
    old = rf"\s*<{re.escape(name)}\s*(/>|>[^<]*</{re.escape(name)}\s*>)"
    rest = f"</{tag[1]}>" if tag[5] else re.sub(old, "", element[tag.end() :])
    children = "".join(f"<{name}>{_escaped(value)}</{name}>" for value in values)
    return f"{element[: tag.end(2)]}>{children}{rest}"


def _raw(name: str) -> str:
    return name.encode().decode(_BYTES)


def _escaped(value: str) -> str:
    return escape(value, _QUOTED).encode("ascii", "xmlcharrefreplace").decode()
