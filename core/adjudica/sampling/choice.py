"""Choosing how events are pooled: by source and target in SQL, or with any roles."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

from adjudica.base.database import connect
from adjudica.base.progress import Progress
from adjudica.io.events.reading import is_dyad_table
from adjudica.io.ontology import AUTO, read_ontology
from adjudica.model.ontology import Ontology
from adjudica.sampling.codes import OtherCodes
from adjudica.sampling.dyads import load_events
from adjudica.sampling.options import EventOptions, Systems, named_files
from adjudica.sampling.pooled import Pool
from adjudica.sampling.roles.loading import count_types, load_roles
from adjudica.sampling.roles.scan import given_documents, scan_files

_NOT_CAMEO = (
    "CAMEO has the codes of {:,} of {:,} events, so the types are taken as they are found.\n"
    "If they should be CAMEO's, --ontology cameo names the others."
)


@contextmanager
def pooling(
    systems: Systems,
    options: EventOptions,
    progress: Progress,
    *,
    translated: Sequence[str] = (),
    ontology: Ontology | None = None,
    with_roles: bool | None = None,
) -> Iterator[Pool]:
    """Read events for judging. A session that grows says which `ontology` and which way it has."""
    options.check(systems)
    if not ontology and options.ontology not in (None, AUTO):
        ontology = read_ontology(options.ontology)
    if with_roles is None and (options.ontology == AUTO or (ontology and ontology.has_roles)):
        with_roles = True
    with ExitStack() as stack:
        reading = _PoolReader(stack, systems, options, ontology, translated, progress)
        if with_roles is None:
            yield reading.as_tables() or reading.as_found()
        else:
            yield reading.as_found(always_roles=True) if with_roles else reading.as_dyads()


class _PoolReader(NamedTuple):
    held: ExitStack
    systems: Systems
    options: EventOptions
    ontology: Ontology | None
    translated: Sequence[str]
    progress: Progress

    def as_dyads(self) -> Pool:
        return load_events(
            self.held.enter_context(connect()),
            self.systems,
            self.options,
            self.progress,
            for_judging=True,
            translated=self.translated,
            ontology=self.ontology,
        )

    def as_tables(self) -> Pool | None:
        """None unless all are tables of known codes, sources and targets.

        It simply reads them: counting their codes first would cost each a second scan.
        """
        files = named_files(self.systems)
        if not all(is_dyad_table(path, self.options.layout(name)) for name, path in files):
            return None
        try:
            return self.as_dyads()
        except OtherCodes:
            if self.ontology:
                raise
        self.held.close()
        return None

    def as_found(self, always_roles: bool = False) -> Pool:
        documents = given_documents(self.options, self.progress)
        scans = scan_files(self.systems, self.options, documents, self.progress)
        ontology, notices = self.ontology, []
        if not always_roles:
            cameo, counts = read_ontology(), count_types(scans)
            dyads = all(scan.only_dyads for scan in scans)
            # Small numbers are many a classifier's labels, and CAMEO's only with its two roles.
            known = sum(n for t, n in counts.items() if (cameo.restore if dyads else cameo.find)(t))
            ontology = ontology or (cameo if 2 * known > counts.total() else None)
            if dyads and ontology == cameo:
                return self.as_dyads()
            if dyads and not ontology and any(map(str.isdecimal, counts)):
                notices.append(_NOT_CAMEO.format(known, counts.total()))
        connection = self.held.enter_context(connect())
        pool = load_roles(connection, scans, self.options, ontology, documents, self.progress)
        return replace(pool, notices=[*notices, *pool.notices])
