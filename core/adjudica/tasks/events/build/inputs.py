"""The files that a session was drawn from, which a top-up reads again."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from adjudica.base.errors import InputError
from adjudica.base.hashes import Input
from adjudica.base.progress import Progress
from adjudica.sampling.options import EventOptions, ReadSettings, Systems
from adjudica.session.batches import Batch
from adjudica.session.folder import Session
from adjudica.tasks.events.key import EventKey


def keeping(batch: Batch, inputs: Sequence[Input], kept: Collection[Path], number: int) -> Batch:
    """Give a batch's key its inputs. The batch of this `number` holds a copy of those `kept`."""
    assert batch.key
    copies = {str(path.absolute()): path for path in kept}
    inputs = [
        replace(each, path=f"batches/{number:04}/key/{copies[each.path].name}", kept=True)
        if each.path in copies
        else each
        for each in inputs
    ]
    files = {path.name: path for path in kept}
    return dataclasses.replace(batch, key=replace(batch.key, inputs=inputs), key_files=files)


def join_inputs(
    session: Session, given: Systems, options: EventOptions, progress: Progress
) -> tuple[Systems, EventOptions, list[Input]]:
    """A session's inputs together with those `given` now, if none of its own has changed.

    An old system's name, the documents or the ontology may be given again, to say where they moved.
    """
    progress("Checking the inputs", None)
    key = session.key_as(EventKey)
    paths: defaultdict[tuple[str, str], list[Path]] = defaultdict(list)
    for each in key.inputs:
        paths[each.role, each.name].append(
            session.path / each.path if each.kept else Path(each.path)
        )
    systems = {name: paths["events", name] for name in key.systems} | dict(given)
    stored = EventOptions(
        documents=next(iter(paths["documents", "documents"]), None),
        ontology=next(iter(paths["ontology", "ontology"]), None),
        **{
            k: v
            for k, v in to_builtins(key.settings).items()
            if k in ReadSettings.__struct_fields__
        },
    )
    options = stored.extended(options, [name for name in given if name not in key.systems])
    _check_present(systems, options)
    inputs = options.inputs(systems)
    _check_unchanged(key.inputs, inputs)
    copies = {str((session.path / each.path).absolute()): each for each in key.inputs if each.kept}
    return systems, options, [copies.get(each.path, each) for each in inputs]


def _check_present(systems: Systems, options: EventOptions) -> None:
    places = {path: f"--system {name}=FILE" for name, paths in systems.items() for path in paths}
    others = {options.documents: "--documents PATH", options.ontology: "--ontology FILE"}
    for path, option in (places | others).items():
        if isinstance(path, Path) and not path.exists():
            raise InputError(
                "there is no such file, and extending reads every input again.",
                path=path,
                remedy=f"Say where it is now with {option}.",
            )


def _check_unchanged(old: Sequence[Input], new: Sequence[Input]) -> None:
    def contents(inputs: Sequence[Input]) -> set[tuple[str, str, str]]:
        return {(each.role, each.name, each.sha256) for each in inputs}

    before, now = contents(old), contents(new)
    known = {(role, name) for role, name, _ in before}
    for each in [*new, *old]:
        if (each.role, each.name) in known and contents([each]) <= before ^ now:
            raise InputError(
                f"the input {each.name} has changed since the session was drawn from it.",
                path=each.path,
                remedy="Restore it. A system's new output is added under a name of its own: "
                "--system NEW_NAME=FILE.",
            )
