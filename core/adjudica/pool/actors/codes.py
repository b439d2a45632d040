"""CAMEO actor codes, such as ISRMIL, in words."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pycountry

_DATA = Path(__file__).parent / "data"
_CLASSES = ("MNC", "NGO")
"""Coders write these before their country as often as after it."""
_CODE = re.compile(r"(?:[A-Z]{3}|---){1,8}")


class _ActorVocabulary(NamedTuple):
    actors: dict[str, str]
    roles: dict[str, str]
    silent: list[str]
    countries: frozenset[str]


def is_actor_code(text: str) -> bool:
    return _CODE.fullmatch(text) is not None


def spell(code: str, own: Mapping[str, str]) -> str | None:
    """Write a code as "Role, Role (Actor)". `own` has the user's words, by code in lower case.

    An unknown part stays as it is. But a word in capitals can look like a code (FRANCE, POLICE,
    MILITANTS), so there is no answer unless most parts are known, or all when no actor leads.
    """
    words = _words()
    if code[:3] in _CLASSES and code[3:6] in words.countries and _leading_actor(code, own)[0] == 3:
        code = code[3:6] + code[:3] + code[6:]
    length, actor = _leading_actor(code, own)
    parts = [code[start : start + 3] for start in range(length, len(code), 3)]
    roles = {
        part: own.get(part.casefold()) or words.roles.get(part) or words.actors.get(part)
        for part in parts
        if part not in words.silent
    }
    unknown = sum(role is None for role in roles.values())
    if unknown and (unknown * 2 >= len(code) // 3 or not (actor or code.startswith("---"))):
        return None
    agent = ", ".join(dict.fromkeys(role or part for part, role in roles.items()))
    return f"{agent} ({actor})" if agent and actor else agent or actor


def other_names(name: str) -> Sequence[str]:
    """A country's adjectives and all its names, from any one of them."""
    return _by_name().get(name.casefold(), ())


@cache
def _by_name() -> dict[str, list[str]]:
    others = tomllib.loads((_DATA / "other_names.toml").read_text("utf-8"))
    actors = _words().actors
    return {
        name.casefold(): [actors[code], *own]
        for code, own in others.items()
        for name in (*own, actors[code])
    }


def _leading_actor(code: str, own: Mapping[str, str]) -> tuple[int, str | None]:
    for length in range(len(code), 0, -3):
        start = code[:length]
        if actor := own.get(start.casefold()) or _words().actors.get(start):
            return length, actor
    return 0, None


@cache
def _words() -> _ActorVocabulary:
    data = tomllib.loads((_DATA / "actor_codes.toml").read_text("utf-8"))
    countries = {c.alpha_3: getattr(c, "common_name", c.name) for c in pycountry.countries}
    return _ActorVocabulary(
        countries | data["actors"],
        data["roles"],
        data["silent"],
        frozenset(countries.keys() - data["roles"].keys()),
    )
