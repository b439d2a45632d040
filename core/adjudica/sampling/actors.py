"""Giving the actors of different systems the same display names, and spelling out actor codes."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import pycountry

from adjudica.base.errors import InputError
from adjudica.io.common.tables import Field
from adjudica.io.files import File
from adjudica.io.tables.rows import read_rows
from adjudica.model.event import actor_parts, is_actor_code

_DATA = Path(__file__).parent / "actor_data"
_ORGANISATION_CLASSES = ("MNC", "NGO")
"""Coders write these before their country as often as after it."""


_COLUMNS = (
    Field("actor", ("code", "from", "original"), required=True, quoted=True),
    Field("display", ("display_name", "name", "to", "label"), required=True),
)


class _ActorVocabulary(NamedTuple):
    actors: dict[str, str]
    roles: dict[str, str]
    silent: list[str]
    countries: frozenset[str]


@dataclass(frozen=True)
class ActorNames:
    """What the judge sees for each actor. The keys of `names` are in lower case."""

    names: Mapping[str, str] = field(default_factory=dict)
    spell_codes: bool = False

    @classmethod
    def load(cls, file: File | None, spell_codes: bool = False) -> Self:
        """Read a table of `actor, display`, if there is one."""
        if not file:
            return cls({}, spell_codes)
        names: dict[str, str] = {}
        for line, row in read_rows(file, _COLUMNS):
            actor, display = row["actor"], row["display"]
            if not actor or not display:
                raise InputError(
                    "a row needs both `actor` and `display`", path=file.path, line=line
                )
            if (earlier := names.setdefault(actor.casefold(), display)) != display:
                problem = f"{actor} is shown both as {earlier} and as {display}"
                raise InputError(problem, path=file.path, line=line, remedy="Keep one of the rows.")
        return cls(names, spell_codes)

    def display(self, actor: str) -> str:
        """Rename the whole actor if the table has it, or else its agent and actor apart."""
        if self.spell_codes and actor.casefold() not in self.names:
            actor = self._spell_out(actor)
        if whole := self.names.get(actor.casefold()):
            return whole
        first, *rest = (self.names.get(part.casefold(), part) for part in actor_parts(actor))
        return f"{first} ({rest[0]})" if rest else first

    def wordings(self, display_name: str) -> list[list[str]]:
        """Return the ways in which a sentence may name a displayed actor, and then its agent.

        They follow from the screen alone, so marking them says nothing of the system.
        """
        parts = reversed(actor_parts(self._spell_out(display_name)))
        aliases = [[part, *other_names(part)] for part in parts]
        return [[*aliases[0], actor_parts(display_name)[-1]], *aliases[1:]]

    def _spell_out(self, actor: str) -> str:
        parts = actor_parts(actor)
        # An agent from a column of its own, as in "MIL (ISR)", continues the actor's code.
        code = "".join(reversed(parts))
        return (all(map(is_actor_code, parts)) and spell_out_code(code, self.names)) or actor


def spell_out_code(code: str, user_names: Mapping[str, str]) -> str | None:
    """Write a code as "Role, Role (Actor)". `user_names` has names by code in lower case.

    An unknown part stays as it is. But a word in capitals can look like a code (FRANCE, POLICE,
    MILITANTS), so there is no answer unless most parts are known, or all when no actor leads.
    """
    vocabulary = _vocabulary()
    if (
        code[:3] in _ORGANISATION_CLASSES
        and code[3:6] in vocabulary.countries
        and _leading_actor(code, user_names)[0] == 3
    ):
        code = code[3:6] + code[:3] + code[6:]
    length, actor = _leading_actor(code, user_names)
    parts = [code[start : start + 3] for start in range(length, len(code), 3)]
    roles = {
        part: user_names.get(part.casefold())
        or vocabulary.roles.get(part)
        or vocabulary.actors.get(part)
        for part in parts
        if part not in vocabulary.silent
    }
    unknown = sum(role is None for role in roles.values())
    if unknown and (unknown * 2 >= len(code) // 3 or not (actor or code.startswith("---"))):
        return None
    agent = ", ".join(dict.fromkeys(role or part for part, role in roles.items()))
    return f"{agent} ({actor})" if agent and actor else agent or actor


def other_names(name: str) -> Sequence[str]:
    """Return a country's adjectives and all its names, given any one of them."""
    return _country_aliases().get(name.casefold(), ())


@cache
def _country_aliases() -> dict[str, list[str]]:
    aliases_by_code = tomllib.loads((_DATA / "other_names.toml").read_text("utf-8"))
    actors = _vocabulary().actors
    return {
        name.casefold(): [actors[code], *aliases]
        for code, aliases in aliases_by_code.items()
        for name in (*aliases, actors[code])
    }


def _leading_actor(code: str, user_names: Mapping[str, str]) -> tuple[int, str | None]:
    for length in range(len(code), 0, -3):
        start = code[:length]
        if actor := user_names.get(start.casefold()) or _vocabulary().actors.get(start):
            return length, actor
    return 0, None


@cache
def _vocabulary() -> _ActorVocabulary:
    data = tomllib.loads((_DATA / "actor_codes.toml").read_text("utf-8"))
    countries = {c.alpha_3: getattr(c, "common_name", c.name) for c in pycountry.countries}
    return _ActorVocabulary(
        countries | data["actors"],
        data["roles"],
        data["silent"],
        frozenset(countries.keys() - data["roles"].keys()),
    )
