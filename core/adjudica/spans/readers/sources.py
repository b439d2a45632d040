"""Finding the files behind a path, and the reader for each."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from adjudica.errors import InputError
from adjudica.files import decode, json_records, parse_json, read_bytes
from adjudica.spans.readers import doccano, jsonl, label_studio, prodigy
from adjudica.spans.readers.brat import read_brat
from adjudica.spans.readers.project import is_project, read_project
from adjudica.spans.readers.records import Record
from adjudica.spans.readers.sheets import Context, Entry, Sheet
from adjudica.spans.readers.webanno import is_webanno, read_webanno
from adjudica.spans.readers.xmi import read_xmi

FORMS = (
    "Spans can be JSON Lines (Adjudica, Prodigy, doccano), Label Studio JSON, brat, WebAnno TSV 3, "
    "UIMA XMI, an INCEpTION or WebAnno project, or a table of doc_id, start and end."
)
_JSON = (".json", ".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".parquet", ".gz")


def read_source(path: Path, several: bool, context: Context) -> list[Sheet]:
    """Read a file, folder or zip. If it holds `several` annotators, its layout may name them."""
    if not path.exists():
        raise InputError("There is no such file or folder.", path=path)
    if not path.is_dir() and path.suffix.lower() != ".zip":
        return _read_lone_file(path, context)
    entries = sorted(_entries(path), key=lambda entry: entry.name)
    if is_project(entries):
        return read_project(path, entries, context)
    entries = _unwrapped(entries)
    return list(_read_team(entries, context) if several else _read_files(entries, context))


def _entries(path: Path) -> Iterator[Entry]:
    """Every file in a folder or zip, and in the zips inside it, but no hidden one."""
    files = [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]
    for file in files:
        name = PurePosixPath(file.relative_to(path).as_posix())
        if _is_hidden(name):
            continue
        if file.suffix.lower() != ".zip":
            yield Entry(name, file, partial(read_bytes, file))
            continue
        from adjudica.archives import zip_members

        for inner, data in zip_members(file):
            if not _is_hidden(inner):
                yield Entry(name / inner, file / inner, partial(bytes, data))


def _is_hidden(name: PurePosixPath) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in name.parts)


def _below(entry: Entry) -> Entry:
    return entry._replace(name=PurePosixPath(*entry.name.parts[1:]))


def _unwrapped(entries: list[Entry]) -> list[Entry]:
    """Zipping a folder puts everything under its name, which is then no part of an id."""
    zipped = entries and not entries[0].path.exists()
    if zipped and all(len(entry.name.parts) > 1 for entry in entries):
        return (
            list(map(_below, entries)) if len({e.name.parts[0] for e in entries}) == 1 else entries
        )
    return entries


def _read_team(entries: Sequence[Entry], context: Context) -> Iterator[Sheet]:
    """Each sub-folder is an annotator, and so is each file that does not name its own."""
    folders: dict[str, list[Entry]] = {}
    for entry in entries:
        if len(entry.name.parts) > 1:
            folders.setdefault(entry.name.parts[0], []).append(_below(entry))
        elif entry.suffix in _JSON + _TABLES and not is_webanno(entry):
            sheets = _read_collection(entry, context)
            named = any(sheet.annotator for sheet in sheets)
            yield from (s if named else s._replace(annotator=entry.name.stem) for s in sheets)
        elif _is_document(entry):
            context.skip(entry.path, None, "This file is in no annotator's sub-folder.")
    for folder, files in folders.items():
        for sheet in _read_files(_unwrapped(files), context):
            yield sheet._replace(annotator=folder.removesuffix(".zip"))


def _is_document(entry: Entry) -> bool:
    return entry.suffix in (".ann", ".xmi") or is_webanno(entry)


def _read_files(entries: Sequence[Entry], context: Context) -> Iterator[Sheet]:
    by_name = {entry.name: entry for entry in entries}
    documents = {entry.name for entry in entries if _is_document(entry)}
    for entry in entries:
        if entry.name in documents:
            yield _read_document(entry, by_name.get(entry.name.with_suffix(".txt")), context)
        elif entry.suffix in _JSON + _TABLES and documents:
            context.skip(entry.path, None, "The files beside this one are of another format.")
        elif entry.suffix in _JSON + _TABLES:
            yield from _read_collection(entry, context)


def _read_lone_file(path: Path, context: Context) -> list[Sheet]:
    entry, beside = (
        Entry(PurePosixPath(file.name), file, partial(read_bytes, file))
        for file in (path, path.with_suffix(".txt"))
    )
    if entry.suffix != ".xml" and not _is_document(entry):
        return _read_collection(entry, context)
    sheet = _read_document(entry, beside if beside.path.is_file() else None, context)
    # Such a file is as often named after its annotator as after its document.
    return [sheet._replace(doc_id=None, serial=sheet.doc_id)]


def _read_document(entry: Entry, beside: Entry | None, context: Context) -> Sheet:
    if entry.suffix == ".ann":
        return read_brat(entry, beside, context)
    return read_webanno(entry) if entry.suffix == ".tsv" else read_xmi(entry)


def _read_collection(entry: Entry, context: Context) -> list[Sheet]:
    """Read a file that holds many documents."""
    if {suffix.lower() for suffix in entry.name.suffixes[-2:]} & set(_JSON):
        records = [Record.of(value, entry.path, line) for line, value in _json_values(entry)]
        for form in (prodigy, label_studio, jsonl, doccano):
            if any(map(form.fits, records)):
                return list(form.read(records, context))
        if not records:
            return []
        if not context.columns and not any("start" in key.lower() for key in records[0].fields):
            raise InputError("This JSON holds no spans.", path=entry.path, remedy=FORMS)
    elif entry.suffix not in _TABLES:
        raise InputError("This is no kind of file that holds spans.", path=entry.path, remedy=FORMS)
    if not entry.path.exists():
        raise InputError(
            "A table cannot be read inside a zip.", path=entry.path, remedy="Unzip it."
        )
    from adjudica.spans.readers.table import read_table  # DuckDB is slow to import.

    return read_table(entry.path, context)


def _json_values(entry: Entry) -> Iterator[tuple[int | None, object]]:
    if entry.path.exists():
        yield from json_records(entry.path)
    elif entry.suffix == ".json":
        value = parse_json(decode(entry.read(), entry.path), entry.path)
        yield from ((None, item) for item in (value if isinstance(value, list) else [value]))
    else:
        lines = enumerate(decode(entry.read(), entry.path).split("\n"), 1)
        yield from ((n, parse_json(line, entry.path, n)) for n, line in lines if line.strip())
