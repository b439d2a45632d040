import pytest
from pybrat.parser import BratParser

from adjudica.base.errors import InputError
from adjudica.model.span import Span
from tests.core.io.spans.curating import curated, export
from tests.core.io.spans.samples import (
    BRAT,
    EXPECTED,
    TEXT,
    lines,
    quotes,
    read_each,
    read_export,
    write,
    zipped,
)

STORY = "Ann Lee met Bo in New York."
ANN = """T1\tPER 0 3\tAnn
T2\tMeet 8 11\tmet
T3\tPER 12 14\tBo
T4\tLOC 18 21\tNew
T5\tLOC 22 26\tYork
E1\tMeet:T2 Who:T1 Whom:T3 Where:T5
R1\tKnows Arg1:T1 Arg2:T3
R2\tPart Arg1:T4 Arg2:T5
A1\tNegated E1
#1\tAnnotatorNotes T3\tsee T1
"""
SAME = [("Ann", "PER"), ("met", "Meet"), ("Bo", "PER"), ("New", "LOC"), ("York", "LOC")]


@pytest.fixture
def story(tmp_path):
    return write(tmp_path, {"d.ann": ANN, "d.txt": STORY}) / "d.ann"


def test_a_moved_or_relabelled_span_keeps_its_id_and_links(story):
    text, notices = curated(story, ("Ann Lee", "PER"), ("met", "See"), *SAME[2:], ("in", "X"))
    expected = ANN.replace("0 3\tAnn", "0 7\tAnn Lee").replace("Meet", "See")
    assert (text, notices) == (expected + "T6\tX 15 17\tin\n", "")


def test_what_needs_a_dropped_span_goes_and_is_named(story):
    text, notices = curated(story, *SAME[:2], *SAME[3:])
    assert "T3" not in text
    assert "E1\tMeet:T2 Who:T1 Where:T5\n" in text
    assert all(name in notices for name in ("event E1", "relation R1 Knows", "note #1", "'Bo'"))
    text, notices = curated(story, SAME[0], *SAME[2:])
    assert "E1" not in text
    assert "attribute A1 Negated on event E1" in notices


def test_links_follow_joined_spans_but_not_a_split_one(story):
    text, notices = curated(story, *SAME[:3], ("New York", "LOC"))
    assert "Where:T4" in text
    assert "R2" in notices
    assert "R2" not in text
    assert "R2" in curated(story, *SAME[:4], ("Yo", "LOC"), ("rk", "LOC"))[1]


def test_other_labels_and_line_ends_stay(story):
    story.write_bytes(("\ufeff" + ANN.replace("\n", "\r\n")).encode())
    text, _ = curated(story, ("Ann Lee", "PER"), SAME[2], labels=["PER"])
    assert text == story.read_bytes().decode().replace("0 3\tAnn", "0 7\tAnn Lee")


def test_a_file_that_counts_utf_16_is_counted_anew(tmp_path):
    write(tmp_path, {"d.txt": TEXT, "d.ann": "T1\tEvent 20 29\twere shut"})
    text, _ = curated(tmp_path / "d.ann", ("were shut", "Event"), ("Roads", "X"))
    assert text == "T1\tEvent 19 28\twere shut\nT2\tX 13 18\tRoads\n"


def test_text_and_settings_come_out_of_a_zip(tmp_path):
    files = {"d.ann": ANN, "d.txt": STORY, "annotation.conf": "[entities]\nPER\n"}
    read = read_each(write(tmp_path, {"a.zip": zipped(files)}) / "a.zip")
    assert read.uncurated == ["attributes", "events", "notes", "relations"]
    assert {path.name: path.read_text() for path in export(read, tmp_path)[0].iterdir()} == files
    assert "annotation.conf: New" in export(read, tmp_path, [Span(((4, 7),), "New")])[1][-1]


def test_a_label_with_a_space_is_refused_by_name(story):
    with pytest.raises(InputError, match=r"Document d: the span 'Bo' \(A B\)"):
        curated(story, ("Bo", "A B"))


@pytest.mark.parametrize("name", ["spans/polnear/4b22", "events/phee/brat"])
def test_real_files_come_back_alike_or_with_no_loose_end(shared, tmp_path, name):
    read = read_each(shared / name)
    folder, notices = export(read, tmp_path)
    assert not notices
    assert all(p.read_bytes() == (shared / name / p.name).read_bytes() for p in folder.iterdir())
    read.spans["a"].update({key: spans[::2] for key, spans in read.spans["a"].items()})
    folder, _ = export(read, tmp_path)
    assert read_each(folder).spans == read.spans
    for path in folder.glob("*.ann"):
        rows = [line.split("\t") for line in path.read_text().splitlines() if line]
        events = [word for row in rows if row[0][0] in "ER" for word in row[1].split()]
        assert {word.split(":")[1] for word in events if ":" in word} <= {row[0] for row in rows}


def test_pybrat_opens_what_is_written(story):
    gold = [Span(((0, 3), (12, 14)), "PER"), Span(((18, 26),), "LOC")]
    for key in ("brat", None):
        [parsed] = BratParser().parse(export(read_each(story), story.parent, gold, key)[0])
        assert {(e.mention, e.type) for e in parsed.entities} == {
            ("Ann Bo", "PER"),
            ("New York", "LOC"),
        }


def test_a_span_is_cut_at_a_line_break_and_read_whole(tmp_path):
    path = write(tmp_path, {"d.txt": "New\r\nYork City", "d.ann": ""}) / "d.ann"
    text, _ = curated(path, ("New\r\nYork", "LOC"))
    assert text == "T1\tLOC 0 3;5 9\tNew York\n#1\tUncut T1\t0 9\n"
    path.write_text(text)
    assert quotes(read_each(path)) == [("New\r\nYork", "LOC")]
    assert curated(path, ("York", "LOC")) == ("T1\tLOC 5 9\tYork\n", "")
    path.write_text(text.replace("5 9\tNew York", "10 14\tNew City"))
    assert quotes(read_each(path)) == [("New…City", "LOC")]


def test_any_id_makes_a_file_of_its_own_inside_the_folder(tmp_path):
    ids = ["../up", "/root", "a/b", "con", ".", "x" * 400, "x" * 401, "http://x/?y", "a.b"]
    records = [{"doc_id": key, "text": f"No. {n}", "spans": []} for n, key in enumerate(ids)]
    read = read_each(write(tmp_path, {"a.jsonl": lines(*records)}) / "a.jsonl")
    back = read_each(export(read, tmp_path, key="brat")[0])
    assert sorted(back.texts.values()) == sorted(read.texts.values())
    assert "a.b" in back.texts


@pytest.mark.parametrize(
    ("names", "texts"),
    [(["ann", "bo_li"], ["my_news"]), (["ann", "bo"], ["my_news_ann", "my_news_bo"])],
)
def test_annotators_side_by_side(tmp_path, names, texts):
    files = {f"my_news_{name}.ann": BRAT for name in names} | {f"{t}.txt": TEXT for t in texts}
    read = read_export(write(tmp_path / "in", files))
    assert list(read.texts) == ["my_news"]
    assert [quotes(read, name) for name in names] == [EXPECTED, EXPECTED]
    assert (export(read, tmp_path)[0] / "my_news.ann").read_text() == BRAT


def test_numbered_documents_are_no_annotators(tmp_path):
    write(tmp_path, {"d_1.ann": "", "d_1.txt": "One.", "d_2.ann": "", "d_2.txt": "Two."})
    with pytest.raises(InputError, match="no annotator's sub-folder"):
        read_export(tmp_path)


@pytest.mark.parametrize("label", ["Protest/Blockade", "Life.Die", "Grève"])
def test_a_label_that_brat_rejects_is_refused_unless_it_came_from_brat(tmp_path, label):
    record = {"doc_id": "d", "text": STORY, "spans": [{"start": 0, "end": 3, "label": label}]}
    files = {"d.jsonl": lines(record), "d.txt": STORY, "d.ann": "T1\tA.b 0 3\tAnn\n"}
    write(tmp_path, files)
    with pytest.raises(InputError, match=f"Rename '{label}'"):
        export(read_each(tmp_path / "d.jsonl"), tmp_path, key="brat")
    with pytest.raises(InputError, match=f"Rename '{label}'"):
        curated(tmp_path / "d.ann", ("Bo", label))
    assert curated(tmp_path / "d.ann", ("Bo", "A.b"))[0].endswith("\tA.b 12 14\tBo\n")
