import pytest
from msgspec.structs import replace
from pybrat.parser import BratParser

from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from adjudica.io.spans.writing import write_corpus
from adjudica.model.link import End, Link, Note
from adjudica.model.span import Span
from tests.core.io.spans.curating import curated, export, new_folder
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


def written(read, parent, documents=None, key=None):
    """Write whole documents, by default the first annotator's, and return the folder."""
    folder = new_folder(parent) / "gold"
    documents = documents or [*next(iter(read.annotated.values())).values()]
    assert not write_corpus(folder, documents, key, read, ReadOptions())
    return folder


def rewritten(story, gold):
    """Write the annotations of one .ann file over the story's, and return the new file's text."""
    other = write(new_folder(story.parent), {"d.ann": gold, "d.txt": STORY})
    documents = [*read_each(other).annotated["a"].values()]
    return (written(read_each(story), story.parent, documents) / "d.ann").read_text()


@pytest.mark.parametrize(
    "gold",
    [
        ANN.replace("0 3\tAnn", "0 7\tAnn Lee").replace("Meet", "See") + "T6\tX 15 17\tin\n",
        ANN.replace("Knows", "Likes").replace(" Whom:T3", ""),
        ANN.replace("A1\tNegated E1\n", "") + "A2\tDegree T1 low\n",
        ANN + "*\tEquiv T1 T3\nR3\tCause Arg1:E1 Arg2:T1\n#2\tAnnotatorNotes R3\twhy\n",
        ANN + "N1\tReference T1 Wiki:12\t12\n",
        "T1\tPER 0 3\tAnn\n",
    ],
)
def test_what_changes_keeps_its_id_and_all_else_keeps_its_line(story, gold):
    assert rewritten(story, gold) == gold


def test_a_link_that_was_not_curated_loses_a_dropped_span_and_is_named(story):
    text, notices = curated(story, SAME[3], labels=["LOC"])
    assert "E1\tMeet:T2 Who:T1 Whom:T3\n" in text
    assert all(name in notices for name in ("event Meet", "'York'"))
    text, notices = curated(story, labels=["Meet"])
    assert "E1" not in text
    assert "the event Meet at 'met'" in notices


def test_a_link_that_was_not_curated_follows_a_span_unless_it_is_split(story):
    assert "Where:T4" in curated(story, ("New York", "LOC"), labels=["LOC"])[0]
    assert "E1\tSee:T2" in curated(story, ("met", "See"), labels=["Meet"])[0]
    assert "event Meet" in curated(story, SAME[3], ("Yo", "LOC"), ("rk", "LOC"), labels=["LOC"])[1]


def test_what_holds_a_lost_event_goes_too_and_an_event_outlives_its_last_slot(story):
    story.write_text("R3\tCause Arg1:E1 Arg2:T4\n" + ANN + "E2\tPER:T1 Why:E1\n")
    text, _ = curated(story, labels=["Meet"])
    assert "E1" not in text
    assert text.endswith("E2\tPER:T1\n")


ENDS = End("", Span(((0, 3),), "PER")), End("", Span(((12, 14),), "PER"))


@pytest.mark.parametrize(
    ("link", "message"),
    [
        (Link("relation", "born in", ENDS), "relation born in from 'Ann'.*Rename 'born in'"),
        (Link("relation", "R", ENDS, (("Sure", "not very"),)), "Sure is 'not very'"),
        (Link("chain", "C", (ENDS[0]._replace(role="it"), ENDS[1])), "steps have no labels"),
    ],
)
def test_a_link_that_brat_cannot_hold_is_refused_by_name(story, link, message):
    read = read_each(story)
    gold = replace(read.annotated["a"]["d"], links=(link,), notes=())
    with pytest.raises(InputError, match=f"(?s){message}"):
        written(read, story.parent, [gold], "brat")


def test_a_new_folder_declares_its_links_and_keeps_a_note_on_one_line(story):
    read = read_each(story)
    gold = replace(read.annotated["a"]["d"], notes=(Note(ENDS[0].target, "my note", "a\nb"),))
    folder = written(read, story.parent, [gold], "brat")
    assert "#1\tAnnotatorNotes T1\ta b\n" in (folder / "d.ann").read_text()
    assert (folder / "annotation.conf").read_text().split("\n\n") == [
        "[entities]\nLOC\nPER",
        "[relations]\nKnows\tArg1:<ANY>, Arg2:<ANY>\nPart\tArg1:<ANY>, Arg2:<ANY>",
        "[events]\nMeet\tWhere*:<ANY>, Who*:<ANY>, Whom*:<ANY>",
        "[attributes]\nNegated\tArg:<ANY>\n",
    ]


def test_other_labels_and_line_ends_stay(story):
    story.write_bytes(("\ufeff" + ANN.replace("\n", "\r\n")).encode())
    text, _ = curated(story, ("met Bo", "Meet"), labels=["Meet"])
    assert text == story.read_bytes().decode().replace("8 11\tmet", "8 14\tmet Bo")


def test_a_file_that_counts_utf_16_is_counted_anew(tmp_path):
    write(tmp_path, {"d.txt": TEXT, "d.ann": "T1\tEvent 20 29\twere shut"})
    text, _ = curated(tmp_path / "d.ann", ("were shut", "Event"), ("Roads", "X"))
    assert text == "T1\tEvent 19 28\twere shut\nT2\tX 13 18\tRoads\n"


def test_text_and_settings_come_out_of_a_zip(tmp_path):
    files = {"d.ann": ANN, "d.txt": STORY, "annotation.conf": "[entities]\nPER\n"}
    read = read_each(write(tmp_path, {"a.zip": zipped(files)}) / "a.zip")
    assert {path.name: path.read_text() for path in written(read, tmp_path).iterdir()} == files
    assert "annotation.conf: New" in export(read, tmp_path, [Span(((4, 7),), "New")])[1][-1]


def test_a_label_with_a_space_is_refused_by_name(story):
    with pytest.raises(InputError, match=r"Document d: the span 'Bo' \(A B\)"):
        curated(story, ("Bo", "A B"))


@pytest.mark.parametrize("name", ["spans/polnear/4b22", "events/phee/brat"])
def test_real_files_come_back_alike_or_with_no_loose_end(shared, tmp_path, name):
    read = read_each(shared / name)
    folder = written(read, tmp_path)
    assert all(p.read_bytes() == (shared / name / p.name).read_bytes() for p in folder.iterdir())
    halved = [replace(d, links=d.links[::2], notes=()) for d in read.annotated["a"].values()]
    halved = [
        replace(d, spans=(*sorted({s for link in d.links for s in link.spans}),)) for d in halved
    ]
    back = read_each(written(read, tmp_path, halved))
    assert not back.uncurated
    assert [d.spans for d in back.annotated["a"].values()] == [d.spans for d in halved]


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
    assert (written(read, tmp_path) / "my_news.ann").read_text() == BRAT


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
