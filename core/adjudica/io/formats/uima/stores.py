"""Changing a CAS in the form that it was saved in."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, cast
from xml.parsers import expat
from xml.sax.saxutils import escape

from adjudica.io.files import File
from adjudica.io.formats.uima.reading import ALL, STRINGS, VIEW, XMI, Cas, by_id, is_array, root_of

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


_AGAIN = "Export with --format."


def _free_ids(cas: Cas) -> Iterator[str]:
    taken = (int(each.id) for each in cas.structures if re.fullmatch("[0-9]{1,18}", each.id))
    return map(str, count(max(taken, default=0) + 1))


class XmiStore:
    def __init__(self, file: File, cas: Cas) -> None:
        if b"\0" in (data := file.read())[:100]:
            raise file.error("XMI in UTF-16 cannot be written back.", _AGAIN)
        self._cas, self._markup, self._ids = cas, XmlEditor(data), _free_ids(cas)
        self._elements = list(self._markup.elements)
        self._places = {each.id: place for place, each in enumerate(cas.structures)}
        self._added: list[str] = []

    def new_id(self) -> str:
        return next(self._ids)

    def add(self, key: str, type_name: str) -> None:
        package, _, name = type_name.rpartition(".")
        namespace = f"http:///{package.replace('.', '/')}.ecore"
        prefix = self._markup.prefix(namespace)
        attributes = {} if prefix else {"xmlns:gold": namespace}
        attributes |= {f"{self._markup.prefix(XMI) or 'xmi'}:id": key, "sofa": self._cas.sofa}
        self._places[key] = len(self._elements)
        self._elements.append(new_element(f"{prefix or 'gold'}:{name}", attributes))
        self._added.append(key)

    def set(self, key: str, features: Mapping[str, str]) -> None:
        place = self._places[key]
        self._elements[place] = with_attributes(self._elements[place], features)

    def point(self, key: str, features: Mapping[str, str]) -> None:
        self.set(key, features)

    def set_values(self, key: str, feature: str, values: Sequence[str]) -> None:
        place = self._places[key]
        self._elements[place] = with_children(self._elements[place], feature, values)

    def data(self, hidden: Collection[str], deleted: Collection[str]) -> bytes:
        elements, ours = self._elements, rf"""\ssofa\s*=\s*["']{re.escape(self._cas.sofa)}["']"""
        for place, each in enumerate(self._cas.structures):
            if each.type_name == "uima.cas.View":
                members = [k for k in each.features.get("members", "").split() if k not in hidden]
                members += self._added if re.search(ours, elements[place]) else []
                elements[place] = with_attributes(elements[place], {"members": " ".join(members)})
            elif each.id in deleted:
                elements[place] = ""
        return self._markup.data(elements, self._places[self._cas.sofa])


class JsonStore:
    def __init__(self, file: File, cas: Cas) -> None:
        root = root_of(file)
        self._root = cast(dict[str, Any], root.fields)
        self._all = {key: cast(dict[str, Any], each.fields) for key, each in by_id(root).items()}
        if not all(re.fullmatch("[0-9]{1,18}", key) for key in self._all):
            raise file.error("Its ids are no numbers, so it cannot be written back.", _AGAIN)
        self._sofa, self._ids = int(cas.sofa), _free_ids(cas)
        self._indent = 2 if "\n" in file.text.strip() else None
        self._added: list[int] = []

    def new_id(self) -> str:
        return next(self._ids)

    def add(self, key: str, type_name: str) -> None:
        self._all[key] = {"%ID": int(key), "%TYPE": type_name, "@sofa": self._sofa}
        self._added.append(int(key))

    def set(self, key: str, features: Mapping[str, str]) -> None:
        own = self._all[key]
        for name, value in features.items():
            own[name] = int(value) if name in ("begin", "end") else _typed(value, own.get(name))
            if not value:
                del own[name]

    def point(self, key: str, features: Mapping[str, str]) -> None:
        own = self._all[key]
        for name, value in features.items():
            if is_array(old := self._all.get(str(own.get(f"@{name}")), {})):
                old["%ELEMENTS"] = list(map(int, value.split()))
            elif value:
                own[f"@{name}"] = int(value)
            else:
                own.pop(f"@{name}", None)

    def set_values(self, key: str, feature: str, values: Sequence[str]) -> None:
        """In an array of its own, as the old one may be shared."""
        array = self.new_id()
        self._all[array] = {"%ID": int(array), "%TYPE": STRINGS, "%ELEMENTS": list(values)}
        self._all[key][f"@{feature}"] = int(array)

    def data(self, hidden: Collection[str], deleted: Collection[str]) -> bytes:
        kept = {key: each for key, each in self._all.items() if key not in deleted}
        for array in filter(is_array, kept.values()):
            array["%ELEMENTS"] = [k for k in array.get("%ELEMENTS") or () if str(k) not in deleted]
        self._root[ALL] = kept if isinstance(self._root[ALL], dict) else list(kept.values())
        view = self._root.setdefault("%VIEWS", {}).setdefault(VIEW, {"%SOFA": self._sofa})
        members = [key for key in view.get("%MEMBERS") or () if str(key) not in hidden]
        view["%MEMBERS"] = members + self._added
        text = json.dumps(self._root, ensure_ascii=False, indent=self._indent)
        return text.encode(errors="backslashreplace")


def _typed(value: str, old: object) -> object:
    """A label from a feature that holds numbers or flags goes back as one."""
    is_literal = re.fullmatch(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?|true|false", value)
    return json.loads(value) if is_literal and isinstance(old, int | float) else value
