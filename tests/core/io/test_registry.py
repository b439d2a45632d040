import duckdb
import pytest

from adjudica.base.database import connect
from adjudica.io.common.contract import Format
from adjudica.io.options import ReadOptions
from adjudica.io.registry import FORMATS, detect_format
from adjudica.sampling.sources import open_event_file
from tests.core.io.spans.samples import EXPECTED, FILES, quotes, read_each, write, zipped
from tests.support.reading import file_at

NAMED = {
    "news.ann": (FILES["news.ann"], "brat"),
    "news.tsv": (FILES["news.tsv"], "WebAnno TSV"),
    "news.xml": (FILES["news.xmi"], "UIMA XMI"),
    "tree.xml": ("<alpino_ds/>", "Alpino"),
    "input.xml": ("<Sentences/>", "PETRARCH sentences"),
    "tasks.jsonl": (FILES["prodigy.jsonl"], "Prodigy"),
    "rows.jsonl": ('{"doc_id": 1}', "JSON Lines"),
    "rows.tsv": ("doc_id\tcode\n", "CSV or TSV"),
    "events.txt": ("20080804\tUSA\tIRQ\t042\t\tAFP1_2\tAFP\n", "PETRARCH output"),
}


@pytest.mark.parametrize("name", NAMED)
def test_a_file_is_known_by_its_formats_name(tmp_path, name):
    content, expected = NAMED[name]
    assert detect_format(file_at(write(tmp_path, {name: content}) / name), Format).name == expected


def test_no_two_formats_share_a_name():
    assert len({form.name for form in FORMATS}) == len(FORMATS)


def test_the_ending_chooses_before_a_tab_among_the_first_bytes(tmp_path):
    row = "SELECT 'd' || chr(9) || '1' doc_id, '042' code, 'A' AS source, 'B' AS target"
    duckdb.sql(row).write_parquet(str(path := tmp_path / "t.parquet"), compression="uncompressed")
    assert b"\t" in path.read_bytes()[:200]
    with connect() as connection:
        file = open_event_file(connection, 0, "a", path, ReadOptions(), False)
        assert connection.sql(file.sql).select("doc_id, written").fetchall() == [("d\t1", "042")]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("layout", ["{0}{0}", "[\n{0},{0}]"])
def test_json_reads_alike_on_disk_and_in_a_zip(tmp_path, name, layout):
    files = {name: layout.format(FILES["own.jsonl"])}
    write(tmp_path, files | {"a.zip": zipped(files)})
    assert quotes(read_each(tmp_path / name)) == quotes(read_each(tmp_path / "a.zip")) == EXPECTED
