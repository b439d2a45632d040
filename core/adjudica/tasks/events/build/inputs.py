"""The files of an event session that is being extended: which are new, and which are intact."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from shlex import quote
from typing import cast

from msgspec import UNSET, to_builtins

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.base.hashes import Input
from adjudica.base.progress import Progress
from adjudica.io.events.fields import check_event_options, find_id_column
from adjudica.io.files import File
from adjudica.io.options import DOCUMENTS, ReadOptions, ReadSettings
from adjudica.io.sources import NamedSources, Source, describe_input
from adjudica.sampling.pool import UNSHARED, Pool
from adjudica.session.batches import Batch
from adjudica.session.folder import Session
from adjudica.tasks.events.build.create import attach_inputs, open_event_pool
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import EventKind

ONTOLOGY = "ontology"
InputName = tuple[str, str]
"""An input's role and its name."""


class SessionInputs:
    """A session's inputs, with the `systems` and `options` that a command adds to them.

    An old system's name or the documents may be given again, to say where they moved. A file of
    the session is opened only once somebody asks for it.
    """

    def __init__(
        self, session: Session, systems: NamedSources, options: ReadOptions, progress: Progress
    ) -> None:
        self.session, self.progress = session, progress
        self.key = session.key_as(EventKey)
        self.added = [name for name in systems if name not in self.key.system_names]
        check_event_options(options, self.added)
        self._stated = options
        self.options = self._stored_options().extended(options, self.added)
        self.notices: list[Diagnostic] = []
        self._given: dict[InputName, Sequence[Source]] = {}
        self._problems: dict[InputName, InputError | None] = {}
        for name, sources in systems.items():
            self.give(self.of_system(name), sources)
        for role, source in {DOCUMENTS: options.documents, ONTOLOGY: options.ontology}.items():
            if isinstance(source, Source):
                self.give(self.of_role(role), [source])

    def of_system(self, name: str) -> InputName:
        return "events", name

    def of_role(self, role: str) -> InputName:
        return role, role

    def give(self, name: InputName, sources: Sequence[Source]) -> None:
        """Take an input from the command. One that the session has must be unchanged."""
        self._given[name] = sources
        if self._entries(name) and (problem := self.problem(name)):
            raise problem

    def sources(self, name: InputName) -> Sequence[Source]:
        return self._given.get(name) or [
            self.session.path / entry.path if entry.kept else Path(entry.path)
            for entry in self._entries(name)
        ]

    def problem(self, name: InputName) -> InputError | None:
        """Return why an input of the session cannot be read again, if it cannot."""
        if name not in self._problems:
            self.progress("Checking the inputs", None)
            self._problems[name] = self._find_problem(name)
        return self._problems[name]

    def note_changed(self, system: str) -> None:
        """Give up on a system that was read, and had other events than were drawn from."""
        name = self.of_system(system)
        if self.changes_reading:
            raise InputError(
                f"Read with these options, {system} no longer has the events that were drawn from.",
                remedy="Leave out the options that change it, or make a new session.",
            )
        self._problems[name] = problem = self._changed_error(name)
        if name in self._given:
            raise problem

    @property
    def changes_reading(self) -> bool:
        """Whether the command's options could change the events of the session's own systems."""
        was, now = self.key.settings, self.options.settings()
        return (list(was.exclude_codes), was.missing) != (now.exclude_codes, now.missing)

    @contextmanager
    def open(self, names: Sequence[str]) -> Iterator[Pool]:
        """Read some systems' events, as the session read them."""
        if self.options.documents and (problem := self.problem(self.of_role(DOCUMENTS))):
            raise problem
        systems = {name: self.sources(self.of_system(name)) for name in names}
        kind, baseline = cast(EventKind, self.session.kind), self.key.settings.baseline
        with open_event_pool(systems, self.options, baseline, self.progress, kind) as pool:
            yield pool

    def finish(self, batch: Batch, retired: Collection[str]) -> Batch:
        """Record in a batch's key the inputs that the session has from now on."""
        replaced = {*self._given, *map(self.of_system, retired)}
        entries = [entry for entry in self.key.inputs if (entry.role, entry.name) not in replaced]
        entries += (e for name in self._given if name[1] not in retired for e in self._hash(name))
        sources, number = chain(*self._given.values()), len(self.session.batches) + 1
        return attach_inputs(batch, entries, sources, number)

    def find_ids(self, pool: Pool, strangers: Sequence[str]) -> bool:
        """Look for the session's documents in those added systems that share no event with it.

        Return whether another column has their ids, so that the pool is to be read again.
        """
        ids, columns = {item.doc_id for item in self.session.items.values()}, {}
        for name in (name for name in strangers if not pool.has_any_document(name, ids)):
            field, file = f"{name}:doc_id", self.sources(self.of_system(name))[0]
            is_settled = self.options.documents or field in self.options.columns
            if not is_settled and (at := find_id_column(File.at(file, self.options, name), ids)):
                columns[field] = at
            elif all(notice.code != UNSHARED for notice in pool.diagnostics):
                self.notices.append(_unshared_notice(name))
        self.notices += [_shared_ids_notice(field, at) for field, at in columns.items()]
        self.options = dataclasses.replace(
            self.options, columns={**self.options.columns, **columns}
        )
        return bool(columns)

    def option_for(self, name: InputName) -> str:
        """Return the option that says where an input is."""
        if name[1] in self.key.system_names:
            return f"--system {name[1]}=FILE"
        return f"--{name[1]} PATH" if name[1] in (DOCUMENTS, ONTOLOGY) else f"--gold {name[1]}=FILE"

    def _entries(self, name: InputName) -> list[Input]:
        return [entry for entry in self.key.inputs if (entry.role, entry.name) == name]

    def _hash(self, name: InputName) -> list[Input]:
        return [describe_input(name[1], source, name[0]) for source in self.sources(name)]

    def _find_problem(self, name: InputName) -> InputError | None:
        for source in self.sources(name):
            if isinstance(source, Path) and not source.exists():
                return InputError(
                    f"there is no such file, and {name[1]} has to be read again for this.",
                    path=source,
                    remedy=f"Say where it is now with {self.option_for(name)}.",
                )
        was, now = ({e.sha256 for e in es} for es in (self._entries(name), self._hash(name)))
        return None if was == now else self._changed_error(name)

    def _changed_error(self, name: InputName) -> InputError:
        return InputError(
            f"the input {name[1]} has changed since the session was drawn from it.",
            path=str(self.sources(name)[0]),
            remedy=f"Restore it, or say where a copy is with {self.option_for(name)}. "
            "A system's new output is added under a name of its own: --system NEW_NAME=FILE.",
        )

    def _stored_options(self) -> ReadOptions:
        key, settings = self.key, to_builtins(self.key.settings)
        paths = {
            entry.name: self.session.path / entry.path if entry.kept else Path(entry.path)
            for entry in key.inputs
            if (entry.role, entry.name) == self.of_role(entry.name)
        }
        stored = ReadOptions(
            documents=paths.get(DOCUMENTS),
            ontology=paths.get(ONTOLOGY),
            earlier_systems=[*(entry.name for entry in key.inputs), *(key.retired or ())],
            checked_codes=key.settings.exclude_codes,
            **{k: v for k, v in settings.items() if k in ReadSettings.__struct_fields__},
        )
        # The key tells, since a change of the team raises the format's number and keeps the key.
        names = [entry.name for entry in key.inputs if entry.name not in (DOCUMENTS, ONTOLOGY)]
        return stored.as_legacy([*dict.fromkeys(names), DOCUMENTS]) if key.cues is UNSET else stored


def _unshared_notice(name: str) -> Diagnostic:
    return Diagnostic(
        UNSHARED,
        f"{name} and the session's items share no document, so it may not have coded the same "
        "text.\nIf another column holds the id that they share, give --column doc_id=HEADER.",
    )


def _shared_ids_notice(field: str, header: str) -> Diagnostic:
    flag = f"--column {quote(f'{field}={header}')}"
    message = f"By its usual ids the new system shares no document, so it is read with {flag}."
    return Diagnostic("shared-ids", message, flag)
