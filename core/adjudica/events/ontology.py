"""An event ontology: its codes, the strata that they are judged in, and the guidelines."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

CAMEO = Path(__file__).parent / "data" / "cameo.toml"

# A code that went through a numeric column: no zero in front, and perhaps ".0" behind.
_NUMBER = re.compile(r"([1-9][0-9]*|0)(?:[.,]0+)?")


class Code(NamedTuple):
    """An event type. A top-level code is its own `top`."""

    code: str
    label: str
    goldstein: float | None
    top: str
    stratum: str


class Stratum(NamedTuple):
    """One or more top-level codes that are sampled, judged and scored together."""

    name: str
    label: str
    guideline: str


@dataclass(frozen=True)
class Ontology:
    """Codes and strata are in the order of the ontology's file."""

    name: str
    rules: str
    codes: dict[str, Code]
    strata: dict[str, Stratum]
    related_groups: tuple[tuple[str, ...], ...]
    recall_excludes: tuple[str, ...]

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """Read an ontology file, or the built-in CAMEO."""
        # Judging starts from the session's own copy and should not wait for a TOML parser.
        from adjudica.events.ontology_file import read_ontology

        return cls.from_json(read_ontology(path or CAMEO))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            name=data["name"],
            rules=data["rules"],
            codes={code["code"]: Code(**code) for code in data["codes"]},
            strata={stratum["name"]: Stratum(**stratum) for stratum in data["strata"]},
            related_groups=tuple(map(tuple, data["related"])),
            recall_excludes=tuple(data["recall_excludes"]),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "rules": self.rules,
            "codes": [code._asdict() for code in self.codes.values()],
            "strata": [stratum._asdict() for stratum in self.strata.values()],
            "related": [list(group) for group in self.related_groups],
            "recall_excludes": list(self.recall_excludes),
        }

    def find(self, text: str) -> Code | None:
        """Look a code up, whatever its letter case and the space around it."""
        return self._folded.get(text.strip().casefold())

    def restore(self, text: str) -> tuple[str, ...]:
        """Return every code that `text` could be, had a spreadsheet removed leading zeros.

        In CAMEO "42" can only be 042, "20" is 20 or 020, and "020" is itself. The code as written
        comes first, and an unknown code gives nothing.
        """
        found = self.find(text)
        candidates = [found.code] if found else []
        if number := _NUMBER.fullmatch(text.strip()):
            candidates += sorted(
                (code for code in self.codes if (code.lstrip("0") or "0") == number[1]), key=len
            )
        return tuple(dict.fromkeys(candidates))

    def related(self, top: str) -> tuple[str, ...]:
        """Return the top-level codes that are correct in place of `top`, itself among them."""
        return next((group for group in self.related_groups if top in group), (top,))

    def subcodes(self, code: str) -> list[Code]:
        """Return what a correct event's code can be put right to: its stratum's, then related."""
        own = self.codes[code]
        merged = [other.top for other in self.codes.values() if other.stratum == own.stratum]
        return list(self._below(dict.fromkeys([own.top, *merged, *self.related(own.top)])))

    def _below(self, tops: Iterable[str]) -> Iterable[Code]:
        for top in tops:
            below = [code for code in self.codes.values() if code.top == top != code.code]
            yield from below or [self.codes[top]]

    @cached_property
    def _folded(self) -> dict[str, Code]:
        return {name.casefold(): code for name, code in self.codes.items()}
