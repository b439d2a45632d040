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
    count_unread_fields,
    other_fields,
    write_json_lines,
)
from adjudica.io.common.spans import AnnotatedDocument, RevisedDocument, SpanContext
from adjudica.io.common.writing import find_sibling
from adjudica.io.files import File, parse_json
from adjudica.io.formats.tags.schemes import (
    OUTSIDE,
    TAG,
    TOKEN,
    TaggedTokens,
    ambiguous_tags_error,
    are_io_tags,
    count_spans,
    describe_bad_tag,
    is_bare_label,
    is_tag,
    passes_for_tag,
    retag_documents,
    warn_of_stray_tags,
)
from adjudica.io.options import options_for
from adjudica.model.corpus import Rejected

INFO = "dataset_info.json"
"""Where the datasets library keeps the names of numbered tags."""
_TOKEN_FIELDS = ("tokens", "words")
_TAG_FIELD = re.compile(r"tag|label|ner|pred|bio|iob", re.IGNORECASE)


class _TokenTable(NamedTuple):
    """A file's rows by their lines, and which of their fields are read."""

    file: File
    records: Mapping[int | None, JsonObject]
    tokens: str
    field: str
    all_names: Mapping[str, Sequence[str]]
    """The names of each field's numbered tags."""
    is_io: bool
    """Whether the tags are bare labels."""

    @property
    def names(self) -> Sequence[str] | None:
        return self.all_names.get(self.field)

    def tagged(self, record: JsonObject, context: SpanContext) -> TaggedTokens:
        """Return a row's words and tags. A row with a bad tag is reported, and has no spans."""
        words = _read_words(record, self.tokens)
        tags, place = _read_tags(self.file, record, self.field, self.names), f'"{self.field}"'
        faults = [
            f"The tag {tag} in {place} has no name. The names cover 0 to {len(self.names) - 1}."
            if self.names and tag.removeprefix("-").isdecimal()
            else describe_bad_tag(tag, place)
            for tag in filterfalse(is_tag, dict.fromkeys(tags))
            if not (self.is_io and is_bare_label(tag))
        ]
        if len(words) != len(tags):
            faults.append(f"There are {len(words)} tokens, and {len(tags)} tags in {place}.")
        context.bad_tags += (Rejected(self.file.path, record.line, fault) for fault in faults)
        return TaggedTokens(words, [OUTSIDE] * len(words) if faults else tags, is_io=self.is_io)


def fits(file: File) -> bool:
    first = [row for _, row in _read_rows(file, "LIMIT 5")[:5] if isinstance(row, dict)]
    return any(
        _is_list_of(str, row.get(key)) and _tag_like_fields(row, key)
        for row in first
        for key in _TOKEN_FIELDS
    )


def read(file: File, context: SpanContext, field: str = "") -> Iterator[AnnotatedDocument]:
    info = find_sibling(file, INFO, context.files)
    table = _open_table(file, info, context.columns | ({TAG: field} if field else {}))
    records, strays = table.records.values(), 0
    context.uncurated |= other_fields(records, table.tokens, "id", "doc_id", "annotator")
    context.curated.add(f"field {table.field}")
    count_unread_fields(records, context)
    _count_unread_tags(table, context)
    for number, record in enumerate(records, 1):
        tagged = table.tagged(record, context)
        strays += tagged.strays
        yield tagged.to_document(file.path, lambda _: None)._replace(
            line=record.line,
            annotator=record.name("annotator"),
            serial=record.name("id", "doc_id") or str(number),
            beside=[info] if info else (),
        )
    warn_of_stray_tags(strays, file.path, context)


def rewrite(path: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the original rows as JSON Lines, with the gold's tags."""
    tables: dict[tuple[Path, str | None], _TokenTable] = {}
    sources = []
    for original, _ in corpus:
        assert original.file
        if (key := (original.path, original.annotator)) not in tables:
            columns = options_for(context.columns, original.annotator or "")
            tables[key] = _open_table(original.file, next(iter(original.beside), None), columns)
        sources.append((tables[key], tables[key].records[original.line]))
    tags = retag_documents(corpus, [table.tagged(record, context) for table, record in sources])
    numbers = _tag_numbers(sources, tags, context)
    rows = []
    for (table, record), new_tags in zip(sources, tags, strict=True):
        # The gold is no longer that annotator's work.
        fields = {key: value for key, value in record.fields.items() if key != "annotator"}
        rows.append(fields | {table.field: [numbers.get(tag, tag) for tag in new_tags]})
    write_json_lines(path, rows)


def _open_table(file: File, info: File | None, columns: Mapping[str, str]) -> _TokenTable:
    records = [JsonObject.of(row, file.path, line) for line, row in _read_rows(file)]
    tokens = columns.get(TOKEN) or next(k for r in records for k in _TOKEN_FIELDS if k in r)
    names = _read_tag_names(file, info)
    field = _choose_tag_field(file, records, tokens, names, columns.get(TAG))
    is_io = are_io_tags(names.get(field) or (str(tag) for r in records for tag in r.values(field)))
    return _TokenTable(file, {r.line: r for r in records}, tokens, field, names, is_io)


def _count_unread_tags(table: _TokenTable, context: SpanContext) -> None:
    """Count the spans in the other tag fields.

    Numbers without names may be anything, and are not.
    """
    records = table.records.values()
    first = next((record.fields for record in records if record.fields.get(table.tokens)), {})
    for key in _tag_like_fields(first, table.tokens):
        names = {str(number): name for number, name in enumerate(table.all_names.get(key, ()))}
        rows = (r.fields.get(key) for r in records if key != table.field)
        cells = (str(tag) for row in rows if isinstance(row, list) for tag in (*row, OUTSIDE))
        count = count_spans(names.get(cell, cell) for cell in cells)
        context.count_unread(table.file.path, None, f"in the field {key}", count)


def _tag_numbers(
    sources: Sequence[tuple[_TokenTable, JsonObject]],
    tags: Sequence[Sequence[str]],
    context: SpanContext,
) -> Mapping[str, int]:
    """Return each tag's number, if one description of the JSON that came in covers all the tags."""
    numbered = [
        table for table, record in sources if _is_list_of(int, record.fields.get(table.field))
    ]
    if not numbered:
        return {}
    names = numbered[0].names or ()
    is_shared = all(t.names == names and t.file.ending in JSON for t, _ in sources)
    if is_shared and set().union(*tags) <= {*names}:
        context.warn("numbered-tags", f"The tags are numbers, named by the input's {INFO}.")
        return {name: number for number, name in enumerate(names)}
    context.warn("named-tags", "The rows are JSON Lines, with the tags' names in place of numbers.")
    return {}


def _is_list_of(kind: type, values: object) -> bool:
    return isinstance(values, list) and set(map(type, values)) == {kind}


def _tag_like_fields(row: Mapping[str, Any], tokens: str) -> list[str]:
    """Return the fields that may give each token a tag."""
    return [
        key
        for key, values in row.items()
        if key != tokens
        and (_is_list_of(str, values) or _is_list_of(int, values))
        and (_TAG_FIELD.search(key) or all(is_tag(str(value)) for value in values))
    ]


def _choose_tag_field(
    file: File,
    records: Sequence[JsonObject],
    tokens: str,
    names: Mapping[str, Sequence[str]],
    requested: str | None,
) -> str:
    first = next((record.fields for record in records if record.fields.get(tokens)), {})
    for field in filter(None, (tokens, requested)):
        if field not in first:
            remedy = f"The fields are {listing(records[0].fields)}."
            raise file.error(f"There is no field {field!r}.", remedy)
    if requested:
        return requested
    fields = _tag_like_fields(first, tokens)
    # Parts of speech are called tags too. Numbers with no names could be either.
    values: dict[str, Any] = {key: names.get(key) or first[key] for key in fields}
    fields = [
        k for k in fields if _is_list_of(int, values[k]) or all(map(passes_for_tag, values[k]))
    ] or fields
    if len(fields) > 1:
        raise ambiguous_tags_error(file, "fields of tags", fields)
    if not fields:
        raise file.error("No field holds tags.", "Name it with --column tag=FIELD.")
    return fields[0]


def _read_words(record: JsonObject, key: str) -> list[str]:
    words: list[Any] = record.values(key)
    if words and not _is_list_of(str, words):
        raise record.error(f'"{key}" should be a list of texts.')
    text = "".join(words)  # One check of the row is quicker than one of each word.
    return words if replace_surrogates(text) == text else list(map(replace_surrogates, words))


def _read_tags(file: File, record: JsonObject, key: str, names: Sequence[str] | None) -> list[str]:
    tags: list[Any] = record.values(key)
    if not _is_list_of(int, tags):
        return list(map(str, tags))
    if not names:
        raise file.error(
            f'The tags in "{key}" are numbers, and the file does not say what they stand for.',
            f"Put the data set's {INFO} beside it, or write one: "
            f'{{"features": {{"{key}": {{"feature": {{"names": ["O", "B-PER", "I-PER"]}}}}}}}}. '
            "The names are on the data set's card. Dataset.to_parquet keeps them in the file.",
            record.line,
        )
    return [names[tag] if 0 <= tag < len(names) else str(tag) for tag in tags]


def _read_tag_names(file: File, info: File | None) -> dict[str, Sequence[str]]:
    """Return the names of each field's numbers, from the file or the description beside it."""
    described = [value for _, value in info.parsed] if info else []
    if file.ending == ".parquet":
        for metadata in _query_parquet(file, "parquet_kv_metadata({}) WHERE key = 'huggingface'"):
            match parse_json(metadata["value"].decode(errors="replace"), file.path):
                case {"info": embedded}:
                    described.append(embedded)
    names: dict[str, Sequence[str]] = {}
    for description in described:
        features = description.get("features") if isinstance(description, dict) else None
        for key, feature in features.items() if isinstance(features, dict) else ():
            match feature:
                case {"feature": {"names": list(labels)}} | [{"names": list(labels)}]:
                    names[key] = list(map(str, labels))
    return names


def _read_rows(file: File, limit: str = "") -> Sequence[tuple[int, Any]]:
    if file.ending != ".parquet":
        return file.parsed
    source = f"read_parquet({{}}, hive_partitioning = false) {limit}"
    return list(enumerate(_query_parquet(file, source), 1)) if file.data is None else []


def _query_parquet(file: File, source: str) -> list[dict[str, Any]]:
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
