"""The five ways in which two events can count as one."""

from typing import Literal, NamedTuple

from adjudica.compare.fillers import Matchable

MatchScope = tuple[str, str, str]
"""A document, sentence and family of codes. Only events of one cell can match."""


class Criterion(NamedTuple):
    name: str
    label: str
    actors: Literal["offsets or codes", "codes"] | None = None
    whole_document: bool = False
    only_as_proposed: bool = False

    @property
    def by_offsets(self) -> bool:
        return self.actors == "offsets or codes"

    def cell(self, event: Matchable) -> MatchScope:
        return event.doc_id, "" if self.whole_document else event.sentence, event.family


PRIMARY = Criterion("primary", "Type and actors", "offsets or codes")
CODES = Criterion("codes", "Type and actor codes", "codes")
PROPOSED = Criterion("proposed", "Actors coded right", "offsets or codes", only_as_proposed=True)
SENTENCE = Criterion("sentence", "Type in sentence")
DOCUMENT = Criterion("document", "Type in document", whole_document=True)

CRITERIA = {each.name: each for each in (PRIMARY, CODES, PROPOSED, SENTENCE, DOCUMENT)}
