import csv
import errno
import gzip
import io
import json
import random
from contextlib import suppress
from unittest.mock import Mock

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adjudica.base import limits
from adjudica.base.database import connect
from adjudica.base.errors import InputError, StorageError
from adjudica.io import files
from adjudica.io.common.tables import Field
from adjudica.io.files import File
from adjudica.io.formats import delimited
from adjudica.io.options import ReadOptions
from adjudica.io.tables import sql
from adjudica.io.tables.rows import read_rows, table_writers, write_table
from tests.support.reading import file_at

FIELDS = [Field("doc_id", ("story",), required=True), Field("code", required=True), Field("text")]
HEADER = ["doc_id", "code", "text"]
ROWS = [["d1", "020", 'Zürich said: "no, never"; €5'], ["d2", "20", ""], ["d3", "042", "Met."]]
CLEAN = [[cell or None for cell in row] for row in ROWS]


def saved(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([header, *rows])
    return text.getvalue()


def in_duckdb(path, options=None):
    with connect() as connection:
        table = sql.open_table(connection, File.at(path, options or ReadOptions()), FIELDS)
        rows = connection.execute(f"SELECT row, doc_id, code, text FROM {table.view}").fetchall()
        for some in (rows[1::2], rows[-1:], []):
            numbers = "CREATE OR REPLACE TABLE wanted AS SELECT unnest(?::BIGINT[]) AS row"
            connection.execute(numbers, [[row for row, *_ in some]])
            query = f"SELECT row, doc_id, code, text FROM {table.only('wanted').view} ORDER BY row"
            assert connection.execute(query).fetchall() == some
        lines = table.lines([row for row, *_ in rows])
        return [(lines[row], cells) for row, *cells in rows], list(table.rejected())


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Read row by row, and check that DuckDB's own scan of a large file would give the same."""
    monkeypatch.setattr(sql, "LARGE_BYTES", 0)

    def both(content, name="table [1].csv"):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        rows = [(line, list(cells.values())) for line, cells in read_rows(file_at(path), FIELDS)]
        assert in_duckdb(path) == (rows, [])
        return [cells for _, cells in rows]

    return both


AS_SAVED = {
    "clean": saved(),
    "semicolons": saved(delimiter=";"),
    "separator line": "sep=;\n" + saved(delimiter=";"),
    "tabs": saved(delimiter="\t"),
    "all quoted": saved(delimiter="\t", quoting=csv.QUOTE_ALL),
    "byte-order mark": saved().encode("utf-8-sig"),
    "utf-16": saved(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "crlf": saved(lineterminator="\r\n"),
    "cr": saved(lineterminator="\r"),
    "mixed line ends": saved().replace("\n", "\r\n", 2),
    "no last line end": saved().rstrip(),
    "title": "Events of June, by code\n,,\n\n" + saved(),
    "title of two lines": '"Events\nof June",,\n' + saved(),
    "title with another line end": "Events\r\n" + saved(),
    "quoted title behind a mark": ('"Events, June,"\n' + saved()).encode("utf-8-sig"),
    "wrapped header": saved(header=["doc\nid", "code", "text"]),
    "space before a quote": saved().replace(',"Z', ', "Z'),
    "code fence": f"```csv\n{saved()}```\n",
    "blank rows": saved([ROWS[0], [], ["", "", " "], *ROWS[1:], []]),
    "header case": saved(header=[" Story ", "CODE", "Text"]),
    "spaces": saved([[f" {cell}\xa0" for cell in row] for row in ROWS]),
    "null": saved([[cell or "NULL" for cell in row] for row in ROWS]),
    "na": saved([[cell or "NA" for cell in row] for row in ROWS]),
    "short row": saved().replace("20,\n", "20\n"),
    "trailing separators": saved([[*row, "", ""] for row in ROWS]),
    "joined files": saved(ROWS[:1]) + saved(ROWS[1:]),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it(read, form):
    assert read(AS_SAVED[form]) == CLEAN


def test_gzip(read):
    assert read(gzip.compress(saved().encode()), "table.CSV.gz") == CLEAN


def test_parquet(read, tmp_path):
    write_table(tmp_path / "t.jsonl", HEADER, ROWS)
    duckdb.read_json(str(tmp_path / "t.jsonl")).write_parquet(str(tmp_path / "t.parquet"))
    assert read(None, "t.parquet") == CLEAN


def test_parquet_spells_numbers_and_nan_as_a_text_file_would(read, tmp_path):
    duckdb.sql("""FROM (VALUES (7.0::DOUBLE, 0.1::FLOAT, 'nan'::DOUBLE), (1e14, 42, 2.5))
        t(doc_id, code, text), (SELECT now() AS stamp)""").write_parquet(
        str(tmp_path / "t.parquet")
    )
    assert read(None, "t.parquet") == [["7", "0.1", None], [str(10**14), "42", "2.5"]]


def test_json_numbers_and_a_key_that_comes_late(read):
    rows = [{"doc_id": 7, "code": 42.0}, {"code": "020", "doc_id": "d", "text": "Late."}]
    content = "\n\n".join(map(json.dumps, rows))
    assert read(content, "t.jsonl") == [["7", "42", None], ["d", "020", "Late."]]


def test_a_late_key_is_preferred_to_an_alias(read):
    content = '{"story": "s", "code": "1"}\n{"story": "t", "doc_id": "d", "code": "2"}\n'
    assert read(content, "t.jsonl") == [[None, "1", None], ["d", "2", None]]


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("12.0", "12"),
        ("1e-7", "1e-07"),
        ("1" * 30, "1" * 30),
        ("NaN", None),
        ("true", "true"),
        ('" NA "', None),
        ('["é", {"a": null}]', '["é", {"a": null}]'),
    ],
)
def test_json_values_are_spelled_as_text(read, value, cell):
    content = f'{{"doc_id": "d", "code": "1", "text": {value}}}\n' * 2
    assert read(content, "t.jsonl") == [["d", "1", cell]] * 2


def test_half_an_emoji_in_json_loses_no_row(tmp_path):
    (path := tmp_path / "t.jsonl").write_text('{"doc_id": "d", "code": "1", "text": "a\\ud83c"}')
    assert in_duckdb(path) == ([(1, ["d", "1", "a?"])], [])


def test_json_lines_are_parsed_once(tmp_path, monkeypatch):
    write_table(path := tmp_path / "t.jsonl", HEADER, ROWS)
    parse = Mock(wraps=files.parse_json)
    monkeypatch.setattr(files, "parse_json", parse)
    assert len(in_duckdb(path)[0]) == parse.call_count == len(ROWS)


@pytest.mark.parametrize("large", [0, 2**20])
def test_only_some_rows(tmp_path, monkeypatch, large):
    monkeypatch.setattr(sql, "LARGE_BYTES", large)
    (path := tmp_path / "t.csv").write_text(saved())
    with connect() as connection:
        table = sql.open_table(connection, file_at(path), FIELDS)
        connection.execute(f"CREATE TABLE last AS SELECT max(row) AS row FROM {table.view}")
        assert connection.table(table.only("last").view)["doc_id"].fetchall() == [("d3",)]


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("block", [7, 2**20])
@pytest.mark.parametrize("ends", [0, 3])
def test_some_rows_are_cut_from_a_file_with_no_scan(tmp_path, monkeypatch, name, end, block, ends):
    monkeypatch.setattr(sql, "LARGE_BYTES", 0)
    monkeypatch.setattr(files, "_BLOCK_BYTES", block)
    rows = [[f"d{n}", "042", f'"Said", {"so " * n}it.'] for n in range(1, 71)]
    data = f"\ufeffMy events{end}{saved(rows, lineterminator=end).rstrip()}{end * ends}".encode()
    (path := tmp_path / name).write_bytes(gzip.compress(data) if ".gz" in name else data)
    with connect() as connection:
        table = sql.open_table(connection, file_at(path), FIELDS)
        connection.execute("CREATE TABLE wanted AS SELECT unnest([70, 2, 47, 14, 15, 2]) AS row")
        some = table.only("wanted")
        path.unlink()
        found = connection.execute(f"FROM {some.view} ORDER BY row").fetchall()
    assert found == [(n, *rows[n - 1]) for n in (2, 14, 15, 47, 70)]


def test_a_summary_has_the_rows_and_warnings_of_the_view(tmp_path, monkeypatch):
    monkeypatch.setattr(sql, "LARGE_BYTES", 0)
    path, summed_up = tmp_path / "t.csv", 0
    untidy = saved([*ROWS, HEADER, ["", "", ""], [" d4", "NA", "'=x"]] * 3).encode()
    for data in [untidy, *(untidy_file(random.Random(seed)) for seed in range(60))]:
        path.write_bytes(data)
        plain, options = ReadOptions(), ReadOptions()
        with connect() as connection, suppress(InputError):
            view = sql.open_table(connection, File.at(path, plain), FIELDS).view
            file = File.at(path, options)
            if name := sql.open_table(connection, file, FIELDS, None, "doc_id, code, text").summary:
                expected = connection.sql(f"SELECT row, doc_id, code, text FROM {view}").fetchall()
                assert connection.table(name).fetchall() == expected
                assert options.diagnostics() == plain.diagnostics()
                summed_up += 1
    assert summed_up > 10


def test_a_summary_made_on_several_cores_numbers_the_rows_in_order(tmp_path):
    lines = (f"{n},042,{'word ' * (n % 150)}\n" for n in range(1, 120_000))
    (path := tmp_path / "t.csv").write_text("doc_id,code,text\n" + "".join(lines))
    with connect() as connection:
        connection.execute("SET threads = 4")
        table = sql.open_table(connection, file_at(path), FIELDS, None, "doc_id::INTEGER AS n")
        query = f"SELECT count(*), bool_and(n = row) FROM {table.summary}"
        assert connection.sql(query).fetchall() == [(119_999, True)]


def test_a_full_disk_while_rows_are_copied_is_an_error_with_a_remedy(tmp_path, monkeypatch):
    def fill_disk(*_):
        yield b"doc_id"
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(sql, "LARGE_BYTES", 0)
    monkeypatch.setattr(sql.RowLines, "read", fill_disk)
    (path := tmp_path / "t.csv").write_text(saved([["d1", "042", "Said."]]))
    with pytest.raises(StorageError, match=r"(?s)No space left.*TMPDIR"):
        in_duckdb(path)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_across_the_blocks_of_a_file(read, end):
    start = saved([["d1", "020", "x"]], lineterminator="\r\n").removesuffix("\r\n")
    text = "x" * (2**20 - len(start))
    rows = read(f"{start[:-1]}{text}{end}d2,042,y\r\n")
    assert rows == [["d1", "020", text], ["d2", "042", "y"]]


@pytest.mark.parametrize("ending", table_writers())
def test_what_is_written_reads_back(read, tmp_path, ending):
    texts = ["=SUM(A1)", "'=x", "-1", "two\nlines", "a\ttab", '"quoted"', "<script>[/b] 東京"]
    rows = [["d", "020", text] for text in texts]
    write_table(tmp_path / f"t{ending}", HEADER, rows)
    assert read(None, f"t{ending}") == rows


def test_stray_quotes_in_a_tsv_swallow_no_row(read):
    texts = ['"We will not', "go on", 'like this"', 'a 5" gun', '"']
    content = "doc_id\tcode\ttext\n" + "".join(f"d\t042\t{text}\n" for text in texts)
    assert [text for *_, text in read(content)] == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (
            "doc_id,kode\nd,1\n",
            "line 1: there is no column for code. The headers are: doc_id, kode",
        ),
        ("doc_id,code,Code\n", "columns 2 and 3 could both be code"),
        ('doc_id,code,text\nd,1,ok\nd,2,"open\nd,3,"next"\n', "line 3: a quote opens"),
        ("doc_id,code,text\nd,1,one, two\n", "line 2: this row has 4 cells under 3 headers"),
        (saved().encode("utf-16-le"), "not UTF-8 text"),
        (saved().encode("cp1252"), "line 2: this is not UTF-8 text"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.jsonl", "t.json", "t.csv.gz"])
def test_a_file_that_is_not_what_its_name_says(read, name):
    with pytest.raises(InputError, match=name):
        read(saved(), name)


def test_a_row_past_the_limit_is_refused(read):
    with pytest.raises(InputError, match="line 3: this row is over the limit"):
        read(saved([ROWS[0], ["d", "1", "x" * limits.ROW_BYTES]]))


def test_a_malformed_row_is_set_aside_when_pooling(tmp_path):
    (path := tmp_path / "t.csv").write_text('doc_id,code,text\nd,1,"a\nb"\nd,2,x,y\nd,3,z\n')
    rows, rejected = in_duckdb(path)
    assert ([line for line, _ in rows], rejected) == ([2, 5], [(4, "4 cells under 3 headers")])


PIECES = ["a", "020", ",", "\t", '"', '""', "\n", "\r\n", " ", "'", "=", "NA", "é", "\0", "#"]


@given(st.sampled_from(",\t"), st.lists(st.lists(st.sampled_from(PIECES), max_size=3), max_size=9))
def test_both_ways_of_reading_agree_on_any_text(tmp_path_factory, separator, cells):
    ends = [separator, separator, "\n"] * 3
    body = "".join("".join(cell) + end for cell, end in zip(cells, ends, strict=False))
    path = tmp_path_factory.mktemp("fuzz") / "t.csv"
    path.write_bytes((separator.join(HEADER) + "\n" + body).encode())
    results = []
    for large in (0, 2**20):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sql, "LARGE_BYTES", large)
            try:
                results.append(in_duckdb(path))
            except InputError as error:
                results.append(str(error))
    assert results[0] == results[1]


def untidy_file(chance):
    """Titles, a header and rows, whose cells and line ends are of every awkward kind."""
    pieces = [*PIECES[:-2], "\r", ";", "None", "1.2E+17", "\xa0", "\\"]
    separator, end = chance.choice(",,;\t"), chance.choice(["\n", "\n", "\r\n", "\r"])

    def cells(count):
        return ["".join(chance.choices(pieces, k=chance.randint(0, 2))) for _ in range(count)]

    header = HEADER + [f"x{cell}" for cell in cells(chance.randint(0, 1))]
    titles = [["T".join(cells(2))] for _ in range(chance.randint(0, 2))]
    body = [cells(len(header)) for _ in range(4)]
    body.insert(chance.randrange(5), chance.choice([[], header, cells(len(header))]))
    text = "".join(
        saved([], row, delimiter=separator, lineterminator=end if chance.random() < 0.95 else "\n")
        for row in [*titles, header, *body]
    )
    return text.encode(chance.choice(["utf-8", "utf-8-sig"]))


def test_a_scan_gives_the_rows_lines_and_warnings_of_a_small_file(tmp_path, monkeypatch):
    path, scans, scan = tmp_path / "t.csv", [], sql._try_scan
    monkeypatch.setattr(sql, "_try_scan", lambda *given: scans.append(scan(*given)) or scans[-1])

    def outcome(large):
        monkeypatch.setattr(sql, "LARGE_BYTES", large)
        options = ReadOptions()
        try:
            return in_duckdb(path, options), options.diagnostics()
        except InputError as error:
            return str(error)

    for seed in range(100):
        path.write_bytes(untidy_file(random.Random(seed)))
        assert outcome(0) == outcome(2**20), path.read_bytes()
    assert sum(map(bool, scans)) > 15


def test_quotes_mean_the_same_at_any_size(tmp_path, monkeypatch):
    def outcome(large):
        monkeypatch.setattr(sql, "LARGE_BYTES", large)
        try:
            return in_duckdb(path)
        except InputError as error:
            return str(error)

    path, chance = tmp_path / "t.csv", random.Random(0)
    monkeypatch.setattr(files, "_BLOCK_BYTES", 5)
    drawn = ("".join(chance.choices(['"', '"', " ", "a", '"a"'], k=4)) for _ in range(25))
    for cell in ['"a" ', '  "a"', 'a"b', '"a""b"', *drawn, '"Stop" "now"']:
        path.write_text(f'"doc_id",code,text\nd,1,"ok"\ne,2,{cell}\n')
        assert outcome(0) == outcome(2**20), cell
    assert "line 3: a quote opens" in outcome(0)


def test_a_quoted_line_break_may_come_late_in_a_tsv(read, monkeypatch):
    monkeypatch.setattr(delimited, "_SAMPLE_LINES", 3)
    rows = [*CLEAN, ["d4", "1", "two\nlines"]]
    assert read(saved(rows, delimiter="\t"), "t.tsv") == rows


def test_petrarch_output_may_start_with_a_title(tmp_path):
    (path := tmp_path / "t.txt").write_text("Run 4\n20080804\tISR\tNA\t190\t\tAFP_1\tAFP\n")
    assert in_duckdb(path) == (
        [(2, ["AFP", "190", None])],
        [(1, "no date, actors, code and sentence id")],
    )
