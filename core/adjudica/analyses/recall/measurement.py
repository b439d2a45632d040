"""Measuring recall from files, and the things that can be made of a measurement."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from msgspec.structs import astuple

from adjudica.analyses.recall.coders import CoderEvents, RecallOptions, read_coders
from adjudica.analyses.recall.report import build_report
from adjudica.analyses.recall.searches import CriterionMatches
from adjudica.analyses.recall.unmatched import UnmatchedEvent, find_unmatched
from adjudica.base.database import connect
from adjudica.base.errors import InputError
from adjudica.base.hashes import Input
from adjudica.base.progress import Progress
from adjudica.compare.criteria import CRITERIA
from adjudica.io.ontology import required_ontology
from adjudica.io.options import ReadOptions
from adjudica.io.sources import NamedSources, describe_input
from adjudica.io.tables.rows import write_table
from adjudica.reports.blocks import Report
from adjudica.sampling.actors import ActorNames
from adjudica.sampling.coverage import stated_coverage
from adjudica.sampling.dyads import DyadPool, pool_dyads
from adjudica.sampling.pool import SET_ASIDE_COLUMNS, set_aside_rows
from adjudica.session.create import CreatedSession, Team
from adjudica.tasks.events.build.create import Design, create_from_pool
from adjudica.tasks.events.build.display import Display


@dataclass(frozen=True)
class Measurement:
    """Coders whose files have been read. It lasts as long as the block of `measuring`."""

    loaded: DyadPool
    coders: CoderEvents
    options: RecallOptions
    inputs: Sequence[Input]

    @cached_property
    def comparisons(self) -> dict[str, CriterionMatches]:
        return {
            name: CriterionMatches(self.coders, criterion) for name, criterion in CRITERIA.items()
        }

    def report(self, list_unmatched: bool = False) -> Report:
        rows = self.unmatched if list_unmatched else None
        return build_report(self.loaded, self.comparisons, self.options, self.inputs, rows)

    @cached_property
    def unmatched(self) -> list[UnmatchedEvent]:
        return find_unmatched(self.loaded, self.comparisons[self.options.criterion])

    def write_unmatched(self, path: Path) -> None:
        write_table(
            path, UnmatchedEvent.__struct_fields__, map(astuple, self.unmatched), private=True
        )

    def write_set_aside(self, path: Path) -> None:
        write_table(
            path,
            SET_ASIDE_COLUMNS,
            set_aside_rows(self.loaded.connection, self.loaded.files),
            private=True,
        )

    def create_session(
        self, path: Path, team: Team, design: Design, seed: int | None
    ) -> CreatedSession:
        """Make a session in which the system events that no human coded are judged blind."""
        comparison = self.comparisons[self.options.criterion]
        rows = {
            (system, event.fingerprint)
            for system in self.coders.systems
            for group in comparison.by_any_human(system).missed
            for event in group.events
        }
        if not rows:
            raise InputError(
                "There is nothing to judge: no system has an event that no human coded."
            )
        return create_from_pool(
            path,
            self.loaded.restricted_to(rows),
            team,
            subset=f"events that no human coded ({comparison.criterion.label.lower()})",
            design=design,
            display=Display(None, self.options.actor_names, self.options.spell_actors),
            seed=seed,
        )


@contextmanager
def measuring(
    gold: NamedSources,
    systems: NamedSources,
    options: RecallOptions,
    reading: ReadOptions,
    progress: Progress,
) -> Iterator[Measurement]:
    options.check(gold, systems)
    ontology = required_ontology(reading)
    stated = {
        name: stated_coverage(
            options.lists_of(name),
            options.read.get(name, ()),
            options.codes_of(name, ontology),
            reading.id_header(name),
            ontology,
        )
        for name in gold
    }
    names = ActorNames.load(options.actor_names)
    if not options.all_codes:
        excluded = dict.fromkeys([*ontology.recall_excludes, *reading.exclude_codes])
        reading = replace(reading, exclude_codes=list(excluded))
    files = {**gold, **systems}
    with connect() as connection, ThreadPoolExecutor(1) as hasher:
        loaded = pool_dyads(connection, files, reading, progress, gold=gold)
        inputs = hasher.submit(_inputs, files, options, reading)
        progress("Matching", None)
        coders = read_coders(loaded, stated, options, names)
        yield Measurement(loaded, coders, options, inputs.result())


def _inputs(files: NamedSources, options: RecallOptions, reading: ReadOptions) -> list[Input]:
    lists = {f"covered {name}".strip(): paths for name, paths in options.covered.items()}
    lists |= {f"read by {name}": paths for name, paths in options.read.items()}
    if options.actor_names:
        lists["actor names"] = [options.actor_names]
    listed = (describe_input(name, file.source, "events") for name in lists for file in lists[name])
    return [*reading.inputs(files), *listed]
