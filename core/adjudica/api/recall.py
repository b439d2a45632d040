"""Recall against events that humans coded."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Literal, Unpack

from adjudica.analyses.recall.coders import RecallOptions
from adjudica.analyses.recall.measurement import measuring
from adjudica.api.arguments import checked
from adjudica.api.call import calling, listed, path_of
from adjudica.api.options import covered_lists, draw_size
from adjudica.api.overview import team_of
from adjudica.api.people import resolve
from adjudica.api.values import Data, EventReading, FilePath, People, Result
from adjudica.base.errors import InputError
from adjudica.base.outputs import check_outputs
from adjudica.base.progress import Progress, silent
from adjudica.io.sources import paths_among
from adjudica.sampling.sizes import DrawSize
from adjudica.session.create import check_new
from adjudica.session.folder import session_path
from adjudica.tasks.events.build.create import Design


@checked
def recall(
    *,
    gold: People,
    systems: People | None = None,
    criterion: Literal["primary", "codes", "proposed", "sentence", "document"] = "primary",
    proposer: str | None = None,
    all_codes: bool = False,
    covered: Mapping[str, Data] | Data | None = None,
    covered_codes: Mapping[str, Iterable[str]] | Iterable[str] | None = None,
    list_unmatched: bool = False,
    unmatched: FilePath | None = None,
    set_aside: FilePath | None = None,
    session: str | Path | None = None,
    judges: Iterable[str] = (),
    per_code: int | str | None = None,
    double: float = 0.1,
    seed: int | None = None,
    actor_names: Data | None = None,
    spell_actors: bool = False,
    progress: Progress = silent,
    **reading: Unpack[EventReading],
) -> Result:
    """Measure how many human-coded events each system, and each other human, finds.

    `covered` and `covered_codes` hold for every gold coder, or go by name. `unmatched` and
    `set_aside` are tables to write. With a `session`, the `judges` get the system events that no
    human coded.
    """
    with calling(reading) as call:
        team, size = team_of(call, judges, double, None, None), draw_size(per_code, None, None)
        if session:
            check_new(session_path(session), team)
        elif team.judges or size:
            raise InputError("--judge and --per-code go with --session.")
        humans, machines = resolve(call, gold, "gold"), resolve(call, systems, "systems")
        humans.warn_of_words()
        how = humans.completed(stated := call.options)
        codes = covered_codes if isinstance(covered_codes, Mapping) else {"": covered_codes}
        options = RecallOptions(
            covered=covered_lists(call, covered),
            read=humans.coverage(),
            documents_are_read=how.documents != stated.documents,
            covered_codes={name: listed(own) for name, own in codes.items() if own is not None},
            criterion=criterion,
            proposer=proposer,
            all_codes=all_codes,
            actor_names=call.optional_file(actor_names, "actor_names", "actor", "display"),
            spell_actors=spell_actors,
        )
        missed, unused = path_of(unmatched), path_of(set_aside)
        names = paths_among([options.actor_names.source]) if options.actor_names else []
        check_outputs(
            [missed, unused],
            [*humans.paths, *machines.paths, path_of(reading.get("ontology")), *names],
            paths_among(
                [how.documents, *(file.source for file in chain(*options.covered.values()))]
            ),
        )
        with measuring(humans.tables(), machines.tables(), options, how, progress) as measured:
            report = measured.report(list_unmatched)
            if missed:
                measured.write_unmatched(missed)
            if unused:
                measured.write_set_aside(unused)
            if not session:
                return call.result(report)
            measured.create_session(session_path(session), team, Design(size or DrawSize()), seed)
        return call.result(report)
