"""The files that a session was drawn from, which a top-up reads again."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from adjudica.base.errors import InputError
from adjudica.base.hashes import Input
from adjudica.base.progress import Progress
from adjudica.io.events.fields import check_event_options
from adjudica.io.options import ReadOptions, ReadSettings
from adjudica.io.sources import MemorySource, NamedSources, describe
from adjudica.session.batches import Batch
from adjudica.session.folder import Session
from adjudica.tasks.events.key import EventKey


def keeping(batch: Batch, inputs: Sequence[Input], sources: Iterable[object], number: int) -> Batch:
    """Give a batch's key its inputs. The batch of this `number` keeps the `sources` in memory."""
    assert batch.key
    kept = [source for source in sources if isinstance(source, MemorySource)]
    names = {(source.label, describe("", source).sha256): source.name for source in kept}
    inputs = [
        replace(entry, path=f"batches/{number:04}/key/{name}", kept=True)
        if (name := names.get((entry.path, entry.sha256)))
        else entry
        for entry in inputs
    ]
    files = {source.name: source for source in kept}
    return dataclasses.replace(batch, key=replace(batch.key, inputs=inputs), key_files=files)


def join_inputs(
    session: Session, given: NamedSources, options: ReadOptions, progress: Progress
) -> tuple[NamedSources, ReadOptions, list[Input]]:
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
    systems = {**{name: paths["events", name] for name in key.systems}, **given}
    stored = ReadOptions(
        documents=next(iter(paths["documents", "documents"]), None),
        ontology=next(iter(paths["ontology", "ontology"]), None),
        **{
            k: v
            for k, v in to_builtins(key.settings).items()
            if k in ReadSettings.__struct_fields__
        },
    )
    added = [name for name in given if name not in key.systems]
    check_event_options(options, added)
    options = stored.extended(options, added)
    _check_present(systems, options)
    inputs = options.inputs(systems)
    _check_unchanged(key.inputs, inputs)
    copies = {str((session.path / each.path).absolute()): each for each in key.inputs if each.kept}
    return systems, options, [copies.get(each.path, each) for each in inputs]


def _check_present(systems: NamedSources, options: ReadOptions) -> None:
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
