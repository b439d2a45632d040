"""Choosing how events are pooled: by source and target in SQL, or with any roles."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

from adjudica.base.database import connect
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.progress import Progress
from adjudica.io.documents import read_option_documents
from adjudica.io.events.fields import check_event_options
from adjudica.io.events.reading import check_files_of, is_dyad_table, list_sources
from adjudica.io.events.zeros import check_zeros, has_kept_zeros, says_top_level
from adjudica.io.ontology import AUTO, count_known, fits_ontology, read_ontology, stated_ontology
from adjudica.io.options import ReadOptions
from adjudica.io.rivals import may_have_rivals
from adjudica.io.sources import NamedSources
from adjudica.model.ontology import Ontology
from adjudica.sampling.codes import ForeignCodesError
from adjudica.sampling.dyads import pool_dyads
from adjudica.sampling.pool import Pool, column_flags, shared_id_columns
from adjudica.sampling.roles import count_types, pool_roles
from adjudica.sampling.scan import Scan, scan_files, share_documents
from adjudica.sampling.sources import table_file

_NOT_CAMEO = (
    "CAMEO has the codes of {:,} of {:,} events, so the types are taken as they are found.\n"
    "If they should be CAMEO's, --ontology cameo names the others."
)


@contextmanager
def open_pool(
    systems: NamedSources,
    options: ReadOptions,
    progress: Progress,
    *,
    translated: Sequence[str] = (),
    ontology: Ontology | None = None,
    with_roles: bool | None = None,
) -> Iterator[Pool]:
    """Read events for judging, by source and target where possible and otherwise with roles.

    A session that is being extended fixes the `ontology` and `with_roles`. Its pool has all the
    fingerprints, by which versions are compared.
    """
    check_event_options(options, systems)
    is_new = with_roles is None
    ontology = ontology or stated_ontology(options)
    if with_roles is None and (options.ontology == AUTO or (ontology and ontology.has_roles)):
        with_roles = True
    with ExitStack() as stack:
        reader = _PoolReader(stack, systems, options, ontology, translated, progress, not is_new)
        pool = reader.read(with_roles)
        yield reader.by_shared_ids(pool, with_roles) if is_new else pool


class _PoolReader(NamedTuple):
    stack: ExitStack
    systems: NamedSources
    options: ReadOptions
    ontology: Ontology | None
    translated: Sequence[str]
    progress: Progress
    all_fingerprints: bool

    def read(self, with_roles: bool | None) -> Pool:
        if with_roles is None:
            return self.try_dyad_tables() or self.scan_and_read()
        return self.scan_and_read(always_roles=True) if with_roles else self.read_dyads()

    def by_shared_ids(self, pool: Pool, with_roles: bool | None) -> Pool:
        """Read again where systems share no document, but another column holds the same ids."""
        options = self.options
        is_stated = options.documents or any(field.endswith("doc_id") for field in options.columns)
        if is_stated or not (columns := shared_id_columns(pool)):
            return pool
        flags = column_flags(columns, pool.files)
        message = (
            f"By their usual ids the systems share no document, so they are read with {flags}."
        )
        self.stack.close()
        settled = replace(options, columns={**options.columns, **columns})
        pool = self._replace(options=settled).read(with_roles)
        notice = Diagnostic("shared-ids", message, flags)
        return replace(pool, diagnostics=[*pool.diagnostics, notice])

    def read_dyads(self) -> Pool:
        return pool_dyads(
            self.stack.enter_context(connect()),
            self.systems,
            self.options,
            self.progress,
            for_judging=True,
            translated=self.translated,
            ontology=self.ontology,
            all_fingerprints=self.all_fingerprints,
        )

    def try_dyad_tables(self) -> Pool | None:
        """Return the pool, or None unless all inputs are tables of known codes and actors.

        It simply reads them: counting their codes first would cost each a second scan.
        """
        options = self.options
        files = [table_file(source, options, name) for name, source in list_sources(self.systems)]
        if not all(is_dyad_table(file, options.layout(file.owner)) for file in files):
            return None
        try:
            return self.read_dyads()
        except ForeignCodesError:
            if self.ontology:
                raise
        self.stack.close()
        for file in files:  # A zip's table is about to be logged again, under the zip's name.
            options.log.cells.pop(file.log_key, None)
        return None

    def scan_and_read(self, always_roles: bool = False) -> Pool:
        """Scan the inputs, and pool them as dyads if they are CAMEO's, or else with roles."""
        documents = read_option_documents(self.options, self.progress)
        scans = scan_files(self.systems, self.options, documents, self.progress)
        _check_rivals(scans, self.systems, self.options)
        ontology, diagnostics = self.ontology, []
        if not always_roles:
            cameo, counts = read_ontology(), count_types(scans)
            dyads = all(scan.only_dyads for scan in scans)
            ontology = ontology or (cameo if fits_ontology(cameo, counts, dyads) else None)
            if dyads and ontology == cameo:
                return self.read_dyads()
            if ontology:
                _check_zeros(scans, ontology, self.options)
            if dyads and not ontology and any(map(str.isdecimal, counts)):
                message = _NOT_CAMEO.format(count_known(cameo, counts, dyads), counts.total())
                diagnostics.append(Diagnostic("not-cameo", message, "--ontology cameo"))
        connection = self.stack.enter_context(connect())
        pool = pool_roles(connection, scans, self.options, ontology, documents, self.progress)
        return replace(pool, diagnostics=[*diagnostics, *pool.diagnostics])


def _check_rivals(scans: Sequence[Scan], systems: NamedSources, options: ReadOptions) -> None:
    for name, sources in systems.items():
        parts = [scan for scan in scans if scan.system == name]
        has_files = len({path for scan in parts for path in scan.paths}) > 1
        if has_files and may_have_rivals(name, options) and share_documents(parts):
            check_files_of(name, sources, options)
        options.log.one_output.add(name)


def _check_zeros(scans: Sequence[Scan], ontology: Ontology, options: ReadOptions) -> None:
    for name, path in {scan.system: scan.path for scan in scans}.items():
        used = count_types(scan for scan in scans if scan.system == name)
        is_settled = says_top_level(name, options) or has_kept_zeros(used, ontology)
        check_zeros(name, path, used, ontology, is_settled)
