"""Dividing a folder or file that holds a whole team's events among its annotators."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from adjudica.base.errors import InputError
from adjudica.io.common.events import EventContext
from adjudica.io.common.tables import ANNOTATOR, header_key
from adjudica.io.events.reading import event_files, read_events
from adjudica.io.events.records import open_records
from adjudica.io.files import File
from adjudica.io.folders import is_blank, open_source
from adjudica.io.memory import encode_rows
from adjudica.io.options import ReadLog, ReadOptions
from adjudica.io.sources import EVERYONE, MemorySource, Source
from adjudica.io.teams import names_documents, split_file_names

_STANDOFF = (".ann", ".a2")
_Team = dict[str, list[Source]]


def divide_events(source: Source, options: ReadOptions) -> _Team:
    """Return each annotator's sources, by name.

    They are sub-folders, or the records that name one annotator, or else files, which are named
    after the annotator or DOC_ANNOTATOR.
    """
    top = open_source(source, options)
    if not top.members:
        if team := _by_field(top):
            return team
        remedy = 'Add a field "annotator", or give each one with --annotator NAME=PATH.'
        raise top.error("this does not say whose events it holds.", remedy)
    if not top.path.is_dir():
        raise top.error("a team's events cannot be told apart inside a zip.", "Unzip it.")
    standoff = [file for file in top.members if file.ending in _STANDOFF]
    files = [file for file in standoff or event_files(top) if file.path != options.documents]
    if not files:
        raise top.error("there are no events here.", "Give each one's with --annotator NAME=PATH.")
    folders = sorted({file.name.parts[0] for file in files if file.name.parts[1:]})
    if not folders:
        return dict(sorted(_by_file(files, options).items()))
    if loose := [file for file in files if not file.name.parts[1:]]:
        raise loose[0].error("this file is in no annotator's sub-folder.", "Move it.")
    return {name.removesuffix(".zip"): [top.path / name] for name in folders}


def _by_file(files: Sequence[File], options: ReadOptions) -> _Team:
    team: _Team = defaultdict(list)
    unnamed: dict[str, list[Source]] = defaultdict(list)
    for file in files:
        named = {} if file.ending in _STANDOFF or is_blank(file) else _by_field(file)
        for annotator, sources in named.items():
            team[annotator] += sources
        if not named:
            unnamed[Path(file.name.name.removesuffix(".gz")).stem].append(file.path)
    has_parts = any("_" in stem for stem in unnamed)
    contents = {stem: _contents(unnamed[stem], options) for stem in unnamed if has_parts}
    names = split_file_names(contents, options.known)
    if not names_documents(names, options.known) and files[0].ending not in _STANDOFF:
        names = {}
    for stem, sources in unnamed.items():
        team[names[stem][1] if stem in names else stem] += sources
    return team


def _contents(sources: Sequence[Source], options: ReadOptions) -> set[str]:
    """Return the texts of some files' documents, or their ids where there is no text."""
    options = replace(options, log=ReadLog())
    return {
        record.document.text or record.document.id
        for source in sources
        if not is_blank(File.at(source, options))
        for record in read_events(source, EventContext(options.layout(EVERYONE), options=options))
    }


def _by_field(file: File) -> _Team:
    """Divide a table or JSON file by the annotator that each record names, if its records do."""
    if file.ending in _STANDOFF:
        return {}
    records = open_records(file, file.options.layout(EVERYONE))
    keys = {key: None for r in records.first if isinstance(r.value, dict) for key in r.value}
    wanted = map(header_key, (ANNOTATOR.name, *ANNOTATOR.aliases))
    if not (field := next((k for name in wanted for k in keys if header_key(k) == name), None)):
        return {}
    rows: dict[str, list[object]] = defaultdict(list)
    for record in records.all(context := EventContext(options=file.options)):
        row = record.value if isinstance(record.value, dict) else {}
        if row.get(field) is None or not (name := str(row[field]).strip()):
            raise file.error(f"this record has no {field}.", "Add one.", record.line)
        # A table's rows have each cell under its column's number too.
        kept = (key for key in row if key != field and not (records.headers and key.isdecimal()))
        rows[name].append({key: row[key] for key in kept})
    for path, line, reason in context.rejected[:1]:
        raise InputError(f"{reason}.", path=path, line=line, remedy="Correct it.")
    labels = {name: f"{file.path} ({name})" for name in sorted(rows)}
    return {
        name: [MemorySource(label, f"{file.name.stem}-{n}.jsonl", encode_rows(rows[name], label))]
        for n, (name, label) in enumerate(labels.items(), 1)
    }
