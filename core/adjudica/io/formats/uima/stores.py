"""Changing a CAS in the form that it was saved in."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any, Protocol, cast
from xml.parsers import expat

from adjudica.io.files import File
from adjudica.io.formats.uima.cas import (
    ARRAY,
    STRINGS,
    STRUCTURES,
    VIEW,
    XMI,
    Cas,
    is_array,
    parse_json_root,
    structures_by_id,
)

_ATTRIBUTE = r"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')"""
_TAG = re.compile(rf"<([^\s/>]+)((?:{_ATTRIBUTE})*)\s*(/?)>", re.ASCII)
_QUOTED = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_BYTES = "latin-1"
"""A character for each byte, whatever the encoding. What is added is plain ASCII, names aside."""

STRING, _ANNOTATION = "uima.cas.String", "uima.tcas.Annotation"
_LITERAL_TYPE = re.compile(r"uima\.cas\.(Boolean|Byte|Short|Integer|Long|Float|Double)\b")
_LITERAL = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?|true|false")
_USE_OTHER_FORMAT = "Export with --format."


class Store(Protocol):
    """A saved CAS whose structures can be changed, by their ids."""

    def add(self, type_name: str, has_sofa: bool = True) -> str:
        """Add a structure of this type to the text's view, and return its id."""

    def set(self, key: str, features: Mapping[str, str]) -> None:
        """Set features. An empty value removes the feature."""

    def point(self, key: str, features: Mapping[str, str]) -> None:
        """Set features whose values are ids. An empty value removes the feature."""

    def set_values(self, key: str, feature: str, values: Sequence[str]) -> None:
        """Set a feature that takes several values."""

    def set_slots(self, key: str, feature: str, slots: Sequence[str], is_shared: bool) -> None:
        """Set a feature that takes several ids."""

    def data(self, hidden: Collection[str], deleted: Collection[str]) -> bytes:
        """Return the file, with what was added in the view and what is `hidden` out of it."""


class XmlEditor:
    """An editor of the root's children that keeps all other bytes, for XML that has been parsed."""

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
        """Return the prefix that the root gives a namespace."""
        head, name = self._source[: self._places[0][0]], re.escape(_as_bytes(namespace))
        match = re.search(rf"""xmlns:([^\s=]+)\s*=\s*["']{name}["']""", head, re.ASCII)
        return match[1] if match else None

    def data(self, elements: Sequence[str], before: int) -> bytes:
        """Return the file with these elements in place of its own.

        Extra ones go before `before`.
        """
        added = elements[len(self._places) :]
        pieces, reached = [], 0
        for place, (start, end) in enumerate(self._places):
            gap, element = self._source[reached:start], elements[place]
            indent = gap[len(gap.rstrip(" \t\r\n")) :]
            written = [*(added if place == before else ()), *filter(None, [element])]
            pieces += [gap.removesuffix(indent), *(indent + markup for markup in written)]
            reached = end
        return "".join([*pieces, self._source[reached:]]).encode(_BYTES)


class XmiStore:
    """The `Store` of a CAS that was saved as XMI."""

    def __init__(self, file: File, cas: Cas) -> None:
        if b"\0" in (data := file.read())[:100]:
            raise file.error("XMI in UTF-16 cannot be written back.", _USE_OTHER_FORMAT)
        self._cas, self._markup, self._ids = cas, XmlEditor(data), _free_ids(cas)
        self._elements = list(self._markup.elements)
        self._places = {structure.id: place for place, structure in enumerate(cas.structures)}
        self._added: list[str] = []

    def add(self, type_name: str, has_sofa: bool = True) -> str:
        self._added.append(key := self._create(type_name))
        self.set(key, {"sofa": self._cas.sofa} if has_sofa else {})
        return key

    def _create(self, type_name: str) -> str:
        package, _, name = type_name.rpartition(".")
        prefix, key = self._markup.prefix(namespace_of(package)), next(self._ids)
        attributes = {} if prefix else {"xmlns:gold": namespace_of(package)}
        attributes[f"{self._markup.prefix(XMI) or 'xmi'}:id"] = key
        self._places[key] = len(self._elements)
        self._elements.append(_new_element(f"{prefix or 'gold'}:{name}", attributes))
        return key

    def set_slots(self, key: str, feature: str, slots: Sequence[str], is_shared: bool) -> None:
        ids = " ".join(slots)
        if is_shared and slots:
            self.set(array := self._create(ARRAY), {"elements": ids})
        self.set(key, {feature: array if is_shared and slots else ids})

    def set(self, key: str, features: Mapping[str, str]) -> None:
        place = self._places[key]
        self._elements[place] = _with_attributes(self._elements[place], features)

    def point(self, key: str, features: Mapping[str, str]) -> None:
        self.set(key, features)

    def set_values(self, key: str, feature: str, values: Sequence[str]) -> None:
        place = self._places[key]
        self._elements[place] = _with_children(self._elements[place], feature, values)

    def data(self, hidden: Collection[str], deleted: Collection[str]) -> bytes:
        elements, main_view = (
            self._elements,
            rf"""\ssofa\s*=\s*["']{re.escape(self._cas.sofa)}["']""",
        )
        for place, structure in enumerate(self._cas.structures):
            if structure.type_name == "uima.cas.View":
                members = [
                    k for k in structure.features.get("members", "").split() if k not in hidden
                ]
                members += self._added if re.search(main_view, elements[place]) else []
                elements[place] = _with_attributes(elements[place], {"members": " ".join(members)})
            elif structure.type_name == ARRAY:
                ids = (
                    k for k in structure.features.get("elements", "").split() if k not in deleted
                )
                if (left := " ".join(ids)) != structure.features.get("elements", ""):
                    elements[place] = _with_attributes(elements[place], {"elements": left})
            elif structure.id in deleted:
                elements[place] = ""
        return self._markup.data(elements, self._places[self._cas.sofa])


class JsonStore:
    """The `Store` of a CAS that was saved as JSON."""

    @classmethod
    def opener(cls, files: Iterable[File]) -> Callable[[File, Cas], "JsonStore"]:
        """Return a constructor whose stores can declare any type that one of these files does."""
        known: dict[str, dict[str, Any]] = {}
        for file in files:
            for name, declaration in _declared_types(parse_json_root(file).fields).items():
                known[name] = declaration | known.get(name, {})
        return partial(cls, known)

    def __init__(self, known_types: Mapping[str, dict[str, Any]], file: File, cas: Cas) -> None:
        root, self._known_types = parse_json_root(file), known_types
        self._root = cast(dict[str, Any], root.fields)
        self._structures = {
            key: cast(dict[str, Any], structure.fields)
            for key, structure in structures_by_id(root).items()
        }
        if not all(re.fullmatch("[0-9]{1,18}", key) for key in self._structures):
            raise file.error(
                "Its ids are no numbers, so it cannot be written back.", _USE_OTHER_FORMAT
            )
        self._sofa, self._ids = int(cas.sofa), _free_ids(cas)
        self._indent = 2 if "\n" in file.text.strip() else None
        self._added: list[int] = []

    def add(self, type_name: str, has_sofa: bool = True) -> str:
        key = self._create(type_name, {"@sofa": self._sofa} if has_sofa else {})
        self._added.append(int(key))
        self._declare(type_name)
        return key

    def _create(self, type_name: str, fields: Mapping[str, object]) -> str:
        key = next(self._ids)
        self._structures[key] = {"%ID": int(key), "%TYPE": type_name, **fields}
        return key

    def _declare(self, type_name: str, ranges: Mapping[str, str] = {}) -> None:
        """Add a type to %TYPES with all that it refers to, as a file lists only what it uses."""
        types = self._root.get("%TYPES")
        if not isinstance(types, dict) or type_name.startswith("uima."):
            return
        before = _declared_types(self._root).get(type_name, {})
        declared: dict[str, Any] = {"%NAME": type_name, "%SUPER_TYPE": _ANNOTATION}
        declared |= self._known_types.get(type_name, {}) | before
        if type_name not in self._known_types:
            declared |= {
                name: {"%NAME": name, "%RANGE": range_name}
                for name, range_name in ranges.items()
                if name not in declared
            }
        if declared != before:
            types[type_name] = declared
            for part in (declared, *(v for v in declared.values() if isinstance(v, dict))):
                for key in filter(part.get, ("%SUPER_TYPE", "%RANGE", "%ELEMENT_TYPE")):
                    self._declare(str(part[key]).removesuffix("[]"))

    def set(self, key: str, features: Mapping[str, str]) -> None:
        fields = self._structures[key]
        self._declare(fields["%TYPE"], dict.fromkeys(features.keys() - {"begin", "end"}, STRING))
        declared = _declared_types(self._root).get(fields["%TYPE"], {})
        for name, value in features.items():
            is_literal = (
                name in ("begin", "end")
                or isinstance(fields.get(name), int | float)
                or _LITERAL_TYPE.search(str(declared.get(name)))
            )
            fields[name] = json.loads(value) if is_literal and _LITERAL.fullmatch(value) else value
            if not value:
                del fields[name]

    def point(self, key: str, features: Mapping[str, str]) -> None:
        fields = self._structures[key]
        for name, value in features.items():
            self._declare(fields["%TYPE"], {name: _ANNOTATION})
            if value:
                fields[f"@{name}"] = int(value)
            else:
                fields.pop(f"@{name}", None)

    def set_slots(self, key: str, feature: str, slots: Sequence[str], is_shared: bool) -> None:
        fields, ids = self._structures[key], list(map(int, slots))
        if is_array(old := self._structures.get(str(fields.get(f"@{feature}")), {})):
            old["%ELEMENTS"] = ids
        elif ids:
            self._declare(fields["%TYPE"], {feature: ARRAY})
            fields[f"@{feature}"] = int(self._create(ARRAY, {"%ELEMENTS": ids}))

    def set_values(self, key: str, feature: str, values: Sequence[str]) -> None:
        """Put the values in a new array, as the old one may be shared."""
        fields = self._structures[key]
        self._declare(fields["%TYPE"], {feature: STRINGS})
        fields[f"@{feature}"] = int(self._create(STRINGS, {"%ELEMENTS": list(values)}))

    def data(self, hidden: Collection[str], deleted: Collection[str]) -> bytes:
        remaining = {
            key: structure for key, structure in self._structures.items() if key not in deleted
        }
        for array in filter(is_array, remaining.values()):
            array["%ELEMENTS"] = [k for k in array.get("%ELEMENTS") or () if str(k) not in deleted]
        self._root[STRUCTURES] = (
            remaining if isinstance(self._root[STRUCTURES], dict) else list(remaining.values())
        )
        view = self._root.setdefault("%VIEWS", {}).setdefault(VIEW, {"%SOFA": self._sofa})
        members = [key for key in view.get("%MEMBERS") or () if str(key) not in hidden]
        view["%MEMBERS"] = members + self._added
        text = json.dumps(self._root, ensure_ascii=False, indent=self._indent)
        return text.encode(errors="backslashreplace")


def namespace_of(package: str) -> str:
    """Return the XML namespace of a package of types."""
    return f"http:///{package.replace('.', '/')}.ecore"


def _declared_types(root: Mapping[str, object]) -> dict[str, dict[str, Any]]:
    types = root.get("%TYPES")
    declared = types.items() if isinstance(types, dict) else ()
    return {name: fields for name, fields in declared if isinstance(fields, dict)}


def _new_element(name: str, attributes: Mapping[str, str]) -> str:
    return _with_attributes(f"<{_as_bytes(name)}/>", attributes)


def _with_attributes(element: str, values: Mapping[str, str]) -> str:
    """Return an element with these attributes set. An empty value removes the attribute."""
    tag = _TAG.match(element)
    assert tag
    attributes = {match[1]: match[0] for match in re.finditer(_ATTRIBUTE, tag[2], re.ASCII)}
    for name, value in values.items():
        attributes[_as_bytes(name)] = (
            f' {_as_bytes(name)}="{_escape_value(value)}"' if value else ""
        )
    return element[: tag.start(2)] + "".join(attributes.values()) + element[tag.end(2) :]


def _with_children(element: str, name: str, values: Sequence[str]) -> str:
    """Return an element with these as the values of a feature that takes several."""
    tag, name = _TAG.match(element), _as_bytes(name)
    assert tag
    old = rf"\s*<{re.escape(name)}\s*(/>|>[^<]*</{re.escape(name)}\s*>)"
    remainder = f"</{tag[1]}>" if tag[5] else re.sub(old, "", element[tag.end() :])
    children = "".join(f"<{name}>{_escape_value(value)}</{name}>" for value in values)
    return f"{element[: tag.end(2)]}>{children}{remainder}"


def _as_bytes(name: str) -> str:
    return name.encode().decode(_BYTES)


def _escape_value(value: str) -> str:
    from xml.sax.saxutils import escape  # It imports urllib, which would slow every command.

    return escape(value, _QUOTED).encode("ascii", "xmlcharrefreplace").decode()


def _free_ids(cas: Cas) -> Iterator[str]:
    taken = (
        int(structure.id)
        for structure in cas.structures
        if re.fullmatch("[0-9]{1,18}", structure.id)
    )
    return map(str, count(max(taken, default=0) + 1))
