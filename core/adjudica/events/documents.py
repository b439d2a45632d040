"""The documents that events came from, loaded into DuckDB.

`load_documents` makes the table `documents`, one row a document:

    doc_id
    pieces    the text, cut wherever a sentence might end; joined, they are the whole text
    numbers   each piece's sentence number, from 1
    wordings  each piece's letters and digits (see `wording`)
    starts    where each piece's wording starts in `wording`, from 1
    wording   the letters and digits of the whole text

A document that comes in sentences has one piece for each. One that comes whole is cut more often
than its sentences are counted, so that a system that ends a sentence at "U.S." is followed too.
"""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.errors import InputError
from adjudica.events.fields import DOCUMENT_FIELDS, sentence_id_parts, whole_number, wording
from adjudica.files import parse_xml, read_bytes, read_text
from adjudica.progress import Progress
from adjudica.tables.database import literal, run
from adjudica.tables.read import open_table

_STOP = r"""[.!?…]["'”’»)\]]*\s+|[。！？]+[”」]?\s*"""
_ABBREVIATION = (
    r"(^|[^\pL\pN'’])(\p{Lu}|Mrs?|Ms|Dr|Prof|St|Mt|Gen|Col|Maj|Capt|Lt|Sgt|Adm|Sen|Rep|Gov|Rev"
    r"|No|vs|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\. +$"
)
_WRAPPED = r"[\pL,] *\r?\n *\p{Ll}"
_PIECES_AT_ONCE = 500_000


class Documents(NamedTuple):
    base: int | None
    """The number that the file gives a first sentence, or None if documents came whole."""


def load_documents(
    connection: DuckDBPyConnection, path: Path, columns: dict[str, str], progress: Progress
) -> Documents:
    """Read a folder of .txt, PETRARCH's sentence XML, or a table of documents or sentences."""
    progress("Reading documents", None)
    connection.execute("CREATE TABLE texts (doc_id VARCHAR, number INTEGER, text VARCHAR)")
    if path.is_dir():
        _insert(connection, ((file.stem, None, read_text(file)) for file in text_files(path)))
    elif path.suffix.lower() == ".xml":
        _insert(connection, _xml_sentences(path))
        _number_xml_sentences(connection)
    else:
        _insert_table(connection, path, columns, progress)
    base = _check(connection, path)
    pieces = _cut_pieces() if base is None else _sentence_pieces(base)
    run(connection, f"CREATE TABLE pieces AS {pieces}", progress, "Finding sentences")
    _gather(connection, progress)
    connection.execute("DROP TABLE texts; DROP TABLE pieces")
    return Documents(base)


def text_files(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() == ".txt" and not file.name.startswith(".")
    )


def _insert(connection: DuckDBPyConnection, rows: Iterator[tuple[str, None, str]]) -> None:
    # One JSON parameter crosses into DuckDB far faster than a value at a time.
    while batch := list(islice(rows, 5_000)):
        connection.execute(
            """INSERT INTO texts SELECT entry[1], entry[2], entry[3]
            FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS entry)""",
            [json.dumps(batch)],
        )


def _xml_sentences(path: Path) -> Iterator[tuple[str, None, str]]:
    for sentence in parse_xml(read_bytes(path), path).iter("Sentence"):
        yield sentence.get("id", "").strip(), None, " ".join(sentence.findtext("Text", "").split())


def _number_xml_sentences(connection: DuckDBPyConnection) -> None:
    doc_id, number = sentence_id_parts("doc_id")
    connection.execute(f"UPDATE texts SET doc_id = {doc_id}, number = {whole_number(number)}")


def _insert_table(
    connection: DuckDBPyConnection, path: Path, columns: dict[str, str], progress: Progress
) -> None:
    source = open_table(connection, path, DOCUMENT_FIELDS, columns)
    sql = f"""INSERT INTO texts SELECT doc_id, {whole_number("sentence_number")}, text
        FROM ({source.sql}) WHERE doc_id IS NOT NULL AND text IS NOT NULL"""
    run(connection, sql, progress, "Reading documents")
    for line, reason in source.rejected():
        raise InputError(f"This row cannot be read: {reason}", path=path, line=line)


def _check(connection: DuckDBPyConnection, path: Path) -> int | None:
    """Refuse documents that are missing or ambiguous, and return their sentence base."""
    [(count, lowest, unnumbered)] = connection.execute(
        "SELECT count(*), min(number), min(doc_id) FILTER (number IS NULL) FROM texts"
    ).fetchall()
    if not count:
        raise InputError(
            "There are no documents here.",
            path=path,
            remedy="Give a folder of .txt files, PETRARCH's sentence XML, or a table of "
            "doc_id and text.",
        )
    if lowest is not None:
        if unnumbered is not None:
            raise InputError(f"A sentence of document {unnumbered} has no number.", path=path)
        return 0 if lowest == 0 else 1
    twice = "SELECT doc_id FROM texts GROUP BY ALL HAVING min(hash(text)) < max(hash(text))"
    for (doc_id,) in connection.execute(f"{twice} ORDER BY ALL LIMIT 1").fetchall():
        raise InputError(
            f"Document {doc_id} is here more than once, with different texts.",
            path=path,
            remedy="If each row is a sentence, add a sentence_number column.",
        )
    return None


def _sentence_pieces(base: int) -> str:
    return f"""SELECT DISTINCT doc_id, number AS place, number + {1 - base} AS number,
        text || chr(10) AS piece FROM texts"""


def _cut_pieces() -> str:
    cut = literal(rf"{_STOP}|\n\s*")
    opens_sentence = rf"""CASE
        WHEN regexp_matches(previous, '^\s*$') THEN place = 1
        WHEN regexp_matches(previous, '\n\s*\n') THEN true
        WHEN contains(previous, chr(10)) AND NOT wrapped THEN true
        ELSE regexp_matches(previous, {literal(f"({_STOP})$")})
            AND NOT regexp_matches(previous, {literal(_ABBREVIATION)})
            AND NOT regexp_matches(piece, '^\p{{Ll}}') END"""
    return rf"""
        WITH cut AS (
            SELECT doc_id, regexp_matches(text, {literal(_WRAPPED)}) AS wrapped,
                string_split(regexp_replace(text, {cut}, '\0' || chr(31), 'g'), chr(31)) AS pieces
            FROM (SELECT DISTINCT doc_id, text FROM texts)
        ), pairs AS (
            SELECT doc_id, wrapped, unnest(range(1, len(pieces) + 1)) AS place,
                unnest(pieces) AS piece, unnest(list_prepend('', pieces[:-2])) AS previous
            FROM cut
        )
        SELECT doc_id, place, piece,
            count_if({opens_sentence}) OVER (PARTITION BY doc_id ORDER BY place)::INTEGER AS number
        FROM pairs WHERE piece <> '' """


def _gather(connection: DuckDBPyConnection, progress: Progress) -> None:
    """Collect each document's pieces, a share at a time, as lists cannot spill to disk."""
    [(count,)] = connection.execute("SELECT count(*) FROM pieces").fetchall()
    shares = count // _PIECES_AT_ONCE + 1
    for share in range(shares):
        progress("Indexing documents", share / shares)
        connection.execute(f"""
            {"INSERT INTO documents" if share else "CREATE TABLE documents AS"}
            WITH worded AS (
                SELECT *, {wording("piece")} AS letters FROM pieces
                WHERE hash(doc_id) % {shares} = {share}
            ), placed AS (
                SELECT *, 1 - length(letters) + sum(length(letters)) OVER (
                    PARTITION BY doc_id ORDER BY place, piece) AS start
                FROM worded
            ), gathered AS (
                SELECT doc_id,
                    list_sort(list({{place: place, piece: piece, number: number,
                        letters: letters, start: start::INTEGER}})) AS parts
                FROM placed GROUP BY doc_id
            )
            SELECT doc_id, [part.piece FOR part IN parts] AS pieces,
                [part.number FOR part IN parts] AS numbers,
                [part.letters FOR part IN parts] AS wordings,
                [part.start FOR part IN parts] AS starts,
                array_to_string(wordings, '') AS wording
            FROM gathered""")


def located(rows: str, by_number: bool) -> str:
    """Add to `rows` (doc_id, number, wording) the `first` and `last` piece of each one's sentence.

    Their number and wording become the document's. `first` is NULL where the sentence is absent.
    Text decides, as systems number differently, but a number settles which of two equal sentences.
    """
    return f"""
        WITH joined AS (
            SELECT r.*, d.numbers, d.wordings, d.starts, d.doc_id IS NOT NULL AS has_document,
                list_position(d.numbers, r.number) AS stated,
                {by_number} OR r.wording IS NULL AS by_number,
                CASE WHEN substr(d.wording, d.starts[stated], length(r.wording)) = r.wording
                    THEN d.starts[stated]
                    ELSE coalesce(d.starts[list_position(d.wordings, r.wording)],
                        nullif(instr(d.wording, r.wording), 0)) END AS found
            FROM ({rows}) r LEFT JOIN documents d USING (doc_id)
        ), placed AS (
            SELECT *,
                if(by_number, stated, nullif(len([s FOR s IN starts IF s <= found]), 0)) AS first,
                if(by_number, len([n FOR n IN numbers IF n <= number]),
                    len([s FOR s IN starts IF s < found + length(wording)])) AS last
            FROM joined
        )
        SELECT * EXCLUDE (numbers, wordings, starts) REPLACE (numbers[first] AS number,
            array_to_string(wordings[first:last], '') AS wording)
        FROM placed"""


class Passage(NamedTuple):
    before: str
    text: str
    after: str


class Document(NamedTuple):
    pieces: list[str]
    numbers: list[int]

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def passage(self, first: int, last: int) -> Passage:
        """Pieces `first` to `last`, counted from 1, between the sentences next to them."""
        start = bisect_left(self.numbers, self.numbers[first - 1] - 1)
        end = bisect_right(self.numbers, self.numbers[last - 1] + 1)
        bounds = pairwise((start, first - 1, last, end))
        return Passage(*("".join(self.pieces[a:b]) for a, b in bounds))


def read_documents(connection: DuckDBPyConnection, rows: str) -> dict[str, Document]:
    """The documents of the table or view `rows`, which has a `doc_id`."""
    query = f"SELECT doc_id, pieces, numbers FROM documents SEMI JOIN {rows} USING (doc_id)"
    return {name: Document(*rest) for name, *rest in connection.execute(query).fetchall()}
