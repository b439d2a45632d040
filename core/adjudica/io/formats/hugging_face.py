"""Hugging Face's token classification: rows of `tokens` and tags, in JSON or Parquet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from adjudica.base.errors import listing
from adjudica.base.text import replace_surrogates
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import (
    JSON,
    JsonObject,
    note_other_spans,
    other_fields,
    write_objects,
)
from adjudica.io.common.spans import AnnotatedDocument, RevisedDocument, SpanContext
from adjudica.io.common.writing import neighbour
from adjudica.io.files import File, decode, parse_json
from adjudica.io.formats.tags.columns import TAGS
from adjudica.io.formats.tags.schemes import (
    OUTSIDE,
    TAG,
    TOKEN,
    Tagged,
    is_tag,
    note_strays,
    retagged,
    span_count,
    which_tags,
)
from adjudica.io.options import options_for

INFO = "dataset_info.json"
"""Where the datasets library keeps the names of numbered tags."""
_TOKENS = ("tokens", "words")
_TAG_FIELD = re.compile(r"tag|label|ner|pred|bio|iob", re.IGNORECASE)


def fits(file: File) -> bool:
    first = [row for _, row in _rows(file, "LIMIT 5")[:5] if isinstance(row, dict)]
    return any(_are(str, row.get(key)) and _lists(row, key) for row in first for key in _TOKENS)


class _TokenTable(NamedTuple):
    """A file's rows by their lines, and which of their fields are read."""

    file: File
    records: Mapping[int | None, JsonObject]
    tokens: str
    field: str
    all_names: Mapping[str, Sequence[str]]
    """Of each field's numbered tags."""

    @property
    def names(self) -> Sequence[str] | None:
        return self.all_names.get(self.field)

    def tagged(self, record: JsonObject) -> Tagged:
        words, tags = _words(record, self.tokens), _tags(self.file, record, self.field, self.names)
        if len(words) != len(tags):
            problem = f'There are {len(words)} tokens, and {len(tags)} tags in "{self.field}".'
            raise self.file.error(problem, "Give one tag for each token.", record.line)
        for tag in filterfalse(is_tag, sorted(set(tags))):
            raise self.file.error(f'{tag[:40]!r} in "{self.field}" is no tag.', TAGS, record.line)
        return Tagged(words, tags)


def _table(file: File, info: File | None, columns: Mapping[str, str]) -> _TokenTable:
    records = [JsonObject.of(row, file.path, line) for line, row in _rows(file)]
    tokens = columns.get(TOKEN) or next(k for r in records for k in _TOKENS if k in r)
    names = _names(file, info)
    field = _tag_field(file, records, tokens, names, columns.get(TAG))
    return _TokenTable(file, {r.line: r for r in records}, tokens, field, names)


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    info = neighbour(file, INFO, context.files)
    table = _table(file, info, context.columns)
    records, strays = table.records.values(), 0
    context.uncurated |= other_fields(records, table.tokens, "id", "doc_id", "annotator")
    context.curated.add(f"field {table.field}")
    note_other_spans(records, context)
    _note_other_tags(table, context)
    for number, record in enumerate(records, 1):
        tagged = table.tagged(record)
        strays += tagged.strays
        yield tagged.sheet(file.path, lambda _: None)._replace(
            line=record.line,
            annotator=record.name("annotator"),
            serial=record.name("id", "doc_id") or str(number),
            beside=[info] if info else (),
        )
    note_strays(strays, file.path, context)


def _note_other_tags(table: _TokenTable, context: SpanContext) -> None:
    """Numbers without names may be anything, and so are not counted."""
    records = table.records.values()
    first = next((record.fields for record in records if record.fields.get(table.tokens)), {})
    for key in _lists(first, table.tokens):
        names = {str(number): name for number, name in enumerate(table.all_names.get(key, ()))}
        rows = (r.fields.get(key) for r in records if key != table.field)
        cells = (str(tag) for row in rows if isinstance(row, list) for tag in (*row, OUTSIDE))
        count = span_count(names.get(cell, cell) for cell in cells)
        context.leave(table.file.path, None, f"in the field {key}", count)


def rewrite(path: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    tables: dict[tuple[Path, str | None], _TokenTable] = {}
    given = []
    for sheet, _ in corpus:
        assert sheet.file
        if (key := (sheet.path, sheet.annotator)) not in tables:
            columns = options_for(context.columns, sheet.annotator or "")
            tables[key] = _table(sheet.file, next(iter(sheet.beside), None), columns)
        given.append((tables[key], tables[key].records[sheet.line]))
    tags = retagged(corpus, [table.tagged(record) for table, record in given])
    numbers = _numbers(given, tags, context)
    rows = []
    for (table, record), own in zip(given, tags, strict=True):
        # The gold is no longer that annotator's work.
        fields = {key: value for key, value in record.fields.items() if key != "annotator"}
        rows.append(fields | {table.field: [numbers.get(tag, tag) for tag in own]})
    write_objects(path, rows)


def _numbers(
    given: Sequence[tuple[_TokenTable, JsonObject]],
    tags: Sequence[Sequence[str]],
    context: SpanContext,
) -> Mapping[str, int]:
    """Tags stay numbers if one description of the JSON that came in covers them all."""
    numbered = [table for table, record in given if _are(int, record.fields.get(table.field))]
    if not numbered:
        return {}
    names = numbered[0].names or ()
    is_shared = all(t.names == names and t.file.ending in JSON for t, _ in given)
    if is_shared and set().union(*tags) <= {*names}:
        context.warn("numbered-tags", f"The tags are numbers, named by the input's {INFO}.")
        return {name: number for number, name in enumerate(names)}
    context.warn("named-tags", "The rows are JSON Lines, with the tags' names in place of numbers.")
    return {}


def _are(kind: type, values: object) -> bool:
    return isinstance(values, list) and set(map(type, values)) == {kind}


def _lists(row: Mapping[str, Any], tokens: str) -> list[str]:
    """The fields that may give each token a tag."""
    return [
        key
        for key, values in row.items()
        if key != tokens
        and (_are(str, values) or _are(int, values))
        and (_TAG_FIELD.search(key) or all(is_tag(str(value)) for value in values))
    ]


def _tag_field(
    file: File,
    records: Sequence[JsonObject],
    tokens: str,
    names: Mapping[str, Sequence[str]],
    given: str | None,
) -> str:
    first = next((record.fields for record in records if record.fields.get(tokens)), {})
    for field in filter(None, (tokens, given)):
        if field not in first:
            remedy = f"The fields are {listing(records[0].fields)}."
            raise file.error(f"There is no field {field!r}.", remedy)
    if given:
        return given
    fields = _lists(first, tokens)
    # Parts of speech are called tags too. Numbers with no names could be either.
    values: dict[str, Any] = {key: names.get(key) or first[key] for key in fields}
    fields = [k for k in fields if _are(int, values[k]) or all(map(is_tag, values[k]))] or fields
    if len(fields) > 1:
        raise which_tags(file, "fields of tags", fields)
    if not fields:
        raise file.error("No field holds tags.", "Name it with --column tag=FIELD.")
    return fields[0]


def _words(record: JsonObject, key: str) -> list[str]:
    words: list[Any] = record.values(key)
    if words and not _are(str, words):
        raise record.error(f'"{key}" should be a list of texts.')
    text = "".join(words)  # One check of the row is quicker than one of each word.
    return words if replace_surrogates(text) == text else list(map(replace_surrogates, words))


def _tags(file: File, record: JsonObject, key: str, names: Sequence[str] | None) -> list[str]:
    tags: list[Any] = record.values(key)
    if not _are(int, tags):
        return list(map(str, tags))
    if not names:
        raise file.error(
            f'The tags in "{key}" are numbers, and the file does not say what they stand for.',
            f"Put the data set's {INFO} beside it, or write one: "
            f'{{"features": {{"{key}": {{"feature": {{"names": ["O", "B-PER", "I-PER"]}}}}}}}}. '
            "The names are on the data set's card. Dataset.to_parquet keeps them in the file.",
            record.line,
        )
    if bad := [tag for tag in tags if not 0 <= tag < len(names)]:
        remedy = f"The names cover 0 to {len(names) - 1}. Give one tag a word, with no padding."
        raise file.error(f'The tag {bad[0]} in "{key}" has no name.', remedy, record.line)
    return [names[tag] for tag in tags]


def _names(file: File, info: File | None) -> dict[str, Sequence[str]]:
    """Those of each field's numbers: the file's own, or else from the description beside it."""
    described = [value for _, value in info.parsed] if info else []
    if file.ending == ".parquet":
        for entry in _query(file, "parquet_kv_metadata({}) WHERE key = 'huggingface'"):
            match parse_json(decode(entry["value"], file.path, file.options)[0], file.path):
                case {"info": own}:
                    described.append(own)
    names: dict[str, Sequence[str]] = {}
    for each in described:
        features = each.get("features") if isinstance(each, dict) else None
        for key, feature in features.items() if isinstance(features, dict) else ():
            match feature:
                case {"feature": {"names": list(found)}} | [{"names": list(found)}]:
                    names[key] = list(map(str, found))
    return names


def _rows(file: File, limit: str = "") -> Sequence[tuple[int, Any]]:
    if file.ending != ".parquet":
        return file.parsed
    source = f"read_parquet({{}}, hive_partitioning = false) {limit}"
    return list(enumerate(_query(file, source), 1)) if file.data is None else []


def _query(file: File, source: str) -> list[dict[str, Any]]:
    import duckdb

    from adjudica.base.database import connect, file_literal

    with connect() as connection:
        try:
            rows = connection.execute(f"FROM {source.format(file_literal(file.path))}").fetchall()
        except duckdb.Error:
            return []  # The reader of tables says that the file is damaged.
        keys = [name for name, *_ in connection.description]
    return [dict(zip(keys, row, strict=True)) for row in rows]


FORMAT = SpanFormat("Hugging Face tokens", (*JSON, ".parquet"), read, fits=fits, rewrite=rewrite)
