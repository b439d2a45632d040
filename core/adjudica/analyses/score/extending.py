"""Extending a session of unmatched predictions, whose systems are scored against its gold again."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from msgspec.structs import replace

from adjudica.analyses.score.events import score_for_session
from adjudica.analyses.score.judging import ScoredEvents, open_unmatched, scored_systems
from adjudica.analyses.score.matcher import choose_matcher
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.io.files import File
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.sources import NamedSources
from adjudica.sampling.pool import Pool
from adjudica.sampling.roles import RolePool
from adjudica.session.batches import Batch
from adjudica.session.folder import Session
from adjudica.tasks.events.build.inputs import ONTOLOGY, InputName, SessionInputs
from adjudica.tasks.events.key import AgainstGold, EventKey
from adjudica.tasks.events.kind import EventKind, TripleKind

_PARSES = "parses"


class ScoredInputs(SessionInputs):
    """The inputs of a session that `score events` made. `gold` says where the gold moved."""

    def __init__(
        self,
        session: Session,
        systems: NamedSources,
        gold: NamedSources,
        options: ReadOptions,
        progress: Progress,
    ) -> None:
        key = session.key_as(EventKey)
        others = {*key.system_names, DOCUMENTS, ONTOLOGY, _PARSES}
        self._golds = list(dict.fromkeys(e.name for e in key.inputs if e.name not in others))
        for name in systems.keys() & self._golds:
            raise InputError(f"{name!r} names the session's gold.", remedy="Choose another name.")
        for name in gold.keys() - self._golds:
            raise InputError(f"--gold: the session's is {listing(self._golds)}, not {name!r}.")
        super().__init__(session, systems, options, progress)
        for name, sources in gold.items():
            self.give(self.of_system(name), sources)
        self._against = cast(AgainstGold, key.against_gold)
        self._last_read: tuple[ScoredEvents, RolePool] | None = None

    def of_system(self, name: str) -> InputName:
        return "", name

    def of_role(self, role: str) -> InputName:
        return "", role

    @contextmanager
    def open(self, names: Sequence[str]) -> Iterator[Pool]:
        """Score some systems as the session's were, and pool what the gold does not match."""
        for name in [*self._golds, *[DOCUMENTS] * bool(self.options.documents)]:
            if problem := self.problem(self.of_system(name)):
                raise problem
        kind, options = cast(EventKind, self.session.kind), self.options
        parses = next(
            (File.at(path, options) for path in self.sources(self.of_role(_PARSES))), None
        )
        model = self._against.model or None
        fuzzy = choose_matcher(
            self._against.matcher, model, parses, for_spans=bool(model or parses)
        )
        gold, systems = (
            {name: self.sources(self.of_system(name)) for name in side}
            for side in (self._golds, names)
        )
        reading = dataclasses.replace(options, ontology=options.ontology and kind.ontology)
        scored = score_for_session(
            gold, systems, reading, fuzzy, self._against.measure, self.progress
        )
        options.log.diagnostics += scored.results.diagnostics
        with open_unmatched(scored, options, kind.ontology, self.progress) as unmatched:
            pool = dataclasses.replace(unmatched, are_triples=isinstance(kind, TripleKind))
            self._last_read = scored, pool
            yield pool

    def find_ids(self, pool: Pool, strangers: Sequence[str]) -> bool:
        """Leave the ids as they are, since scoring has checked them against the gold's."""
        return False

    def finish(self, batch: Batch, retired: Collection[str]) -> Batch:
        """Record the inputs, and the scores of the systems that were read."""
        key = cast(EventKey, batch.key)
        if self._last_read and (against := key.against_gold):
            # A verdict numbers the arguments as the stored item shows them.
            items = (self.session.items.get(item.id, item) for item in batch.items)
            systems = {**against.systems, **scored_systems(*self._last_read, key, items)}
            key = replace(key, against_gold=replace(against, systems=systems))
        return super().finish(dataclasses.replace(batch, key=key), retired)
