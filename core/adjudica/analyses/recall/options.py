"""What a user can say about a measurement of recall."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from adjudica.base.errors import InputError, listing
from adjudica.matching.criteria import CRITERIA
from adjudica.model.ontology import Ontology
from adjudica.pool.coverage import covered_codes


@dataclass(frozen=True)
class RecallOptions:
    covered: Mapping[str, Sequence[Path]] = field(default_factory=dict)
    """Tables of the documents that a gold coder covered, by name, or "" for every coder."""
    read: Mapping[str, Sequence[Path]] = field(default_factory=dict)
    """Likewise, as a coder's session knows them. `covered` can then only narrow them."""
    documents_are_read: bool = False
    """Whether the documents are just those that were read, so that a system has many others."""
    covered_codes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The top-level codes that a gold coder looked for, likewise. The default is all of them."""
    criterion: str = "primary"
    """The criterion of the tables by code, and of what counts as unmatched."""
    proposer: str | None = None
    """The system whose proposed actors the gold holds. Needed only among several systems."""
    all_codes: bool = False
    """Keep the codes that the ontology leaves out of recall."""
    actor_names: Path | None = None
    """A table of `actor, display` that renames actors before they are compared."""
    spell_actors: bool = False
    """Spell out CAMEO actor codes such as ISRMIL before actors are compared."""

    def lists_of(self, name: str) -> list[Path]:
        return [*self.covered.get("", ()), *self.covered.get(name, ())]

    def codes_of(self, name: str, ontology: Ontology) -> frozenset[str]:
        return covered_codes(self.covered_codes.get(name, self.covered_codes.get("")), ontology)

    def check(self, gold: Collection[str], systems: Collection[str]) -> None:
        if not gold:
            raise InputError(
                "Recall needs events that humans coded.", remedy="Give --gold NAME=FILE."
            )
        for name in gold:
            if name in systems:
                raise InputError(f"{name} names both a gold coder and a system.")
        _check_among("--covered", set(self.covered) - {""}, gold, "gold coder")
        _check_among("--covered-codes", set(self.covered_codes) - {""}, gold, "gold coder")
        _check_among("--proposer", [self.proposer] if self.proposer else [], systems, "system")
        _check_among("--criterion", [self.criterion], CRITERIA, "criterion")


def _check_among(option: str, given: Collection[str], valid: Collection[str], noun: str) -> None:
    for name in sorted(given):
        if name not in valid:
            remedy = f"Choose from {listing(valid)}." if valid else None
            raise InputError(f"{option}: there is no {noun} named {name!r}.", remedy=remedy)
