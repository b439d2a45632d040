"""Giving unlike systems' actors the same names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from adjudica.base.errors import InputError
from adjudica.formats.files import File
from adjudica.formats.tables.read import Field, read_rows
from adjudica.model.actor import actor_parts
from adjudica.pool.actors.codes import is_actor_code, other_names, spell

_COLUMNS = (
    Field("actor", ("code", "from", "original"), required=True),
    Field("display", ("display_name", "name", "to", "label"), required=True),
)


@dataclass(frozen=True)
class ActorNames:
    """What the judge sees for each actor. The keys of `names` are in lower case."""

    names: Mapping[str, str] = field(default_factory=dict)
    spell_codes: bool = False

    @classmethod
    def load(cls, path: Path | None, spell_codes: bool = False) -> Self:
        """Read a table of `actor, display`, if there is one."""
        names: dict[str, str] = {}
        for line, row in read_rows(File.at(path, owner="actor-names"), _COLUMNS) if path else ():
            actor, display = row["actor"], row["display"]
            if not actor or not display:
                raise InputError("a row needs both `actor` and `display`", path=path, line=line)
            if (earlier := names.setdefault(actor.casefold(), display)) != display:
                problem = f"{actor} is shown both as {earlier} and as {display}"
                raise InputError(problem, path=path, line=line, remedy="Keep one of the rows.")
        return cls(names, spell_codes)

    def display(self, actor: str) -> str:
        """Rename the whole actor if the table has it, or else its agent and actor apart."""
        if self.spell_codes and actor.casefold() not in self.names:
            actor = self._spelled(actor)
        if whole := self.names.get(actor.casefold()):
            return whole
        first, *rest = (self.names.get(part.casefold(), part) for part in actor_parts(actor))
        return f"{first} ({rest[0]})" if rest else first

    def wordings(self, shown: str) -> list[list[str]]:
        """How a sentence may name the actor of what is shown, and then its agent.

        They follow from the screen alone, so marking them says nothing of the system.
        """
        parts = reversed(actor_parts(self._spelled(shown)))
        found = [[part, *other_names(part)] for part in parts]
        return [[*found[0], actor_parts(shown)[-1]], *found[1:]]

    def _spelled(self, actor: str) -> str:
        parts = actor_parts(actor)
        # An agent from a column of its own, as in "MIL (ISR)", continues the actor's code.
        code = "".join(reversed(parts))
        return (all(map(is_actor_code, parts)) and spell(code, self.names)) or actor
