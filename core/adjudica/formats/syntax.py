"""JSON and XML, parsed within the limit of depth."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import msgspec

from adjudica.base import limits
from adjudica.base.errors import InputError

_AGAIN = "Correct it, or export the file again."


def parse_json(text: str, path: Path | str, line: int | None = None) -> Any:
    try:
        try:
            value = msgspec.json.decode(text)
        except msgspec.DecodeError:
            # Slower, but it takes NaN and half an emoji, as Python writes.
            value = json.loads(text, parse_constant=_constant)
    except json.JSONDecodeError as error:
        problem = f"this is not JSON ({error.msg}, at column {error.colno})."
        raise InputError(problem, path=path, line=line or error.lineno, remedy=_AGAIN) from None
    except (RecursionError, ValueError):
        raise _too_deep(path, line) from None
    if text.count("[") + text.count("{") > limits.NESTING and _is_too_deep(value, _json_children):
        raise _too_deep(path, line)
    return value


def parse_xml(data: bytes, path: Path | str) -> Element:
    """From bytes, since XML declares its own encoding."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root: Element = ElementTree.fromstring(data)
    except DefusedXmlException:
        remedy = "Write out their text, and remove the <!ENTITY> lines."
        raise InputError("XML entities are not read.", path=path, remedy=remedy) from None
    except (ParseError, LookupError, ValueError) as error:
        line = error.position[0] if isinstance(error, ParseError) else None
        raise InputError(
            f"this is not XML ({error}).", path=path, line=line, remedy=_AGAIN
        ) from None
    if _is_too_deep(root, iter):
        raise _too_deep(path, None)
    return root


def _constant(name: str) -> float | None:
    """NaN is how pandas writes no value."""
    return None if name == "NaN" else float(name)


def _json_children(value: Any) -> Iterable[Any]:
    return value.values() if type(value) is dict else value if type(value) is list else ()


def _is_too_deep(root: Any, children: Callable[[Any], Iterable[Any]]) -> bool:
    level = [root]
    for _ in range(limits.NESTING + 1):
        level = [child for node in level for child in children(node)]
    return bool(level)


def _too_deep(path: Path | str, line: int | None) -> InputError:
    problem = f"this is nested over {limits.NESTING} deep, or holds a number without end."
    return InputError(problem, path=path, line=line, remedy="Check that it is the right file.")
