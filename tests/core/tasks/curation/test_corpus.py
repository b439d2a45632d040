"""Taking one annotator's version everywhere gives back their spans, in every format."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import adjudica
from adjudica.io.options import ReadOptions
from tests.core.tasks.curation.curating import brat_session, exported, make, taking
from tests.support.reading import read_spans

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")

TEXT = "Zoë 👩‍🔬 met Ann\r\nin New York .\r\n\r\nThen 🎉 Cy left for 東京 ."
WORDS = [word.span() for word in re.finditer(r"\S+", TEXT)]
PLACES = st.sets(st.integers(0, len(WORDS)), min_size=2, max_size=4).map(sorted)
LABELS = st.sampled_from(["PER", "LOC"])
ENDINGS = {"jsonl": ".jsonl", "docbin": ".spacy", "brat": "", "webanno": "", "bio": ""}
FLAT = ("bio", "docbin")
"""Written back, they have one tag for each token."""


@st.composite
def spans(draw, form):
    """With nesting and gaps wherever the format can hold them."""
    found, taken = set(), set()
    for places, label in draw(st.lists(st.tuples(PLACES, LABELS), max_size=5)):
        places = places if form in ("jsonl", "brat") else places[:2]
        words, extent = set(range(places[0], places[-1])), (WORDS[places[0]], WORDS[places[-1] - 1])
        is_flat = taken.isdisjoint(words) and "\n" not in TEXT[extent[0][0] : extent[1][1]]
        if is_flat or form not in FLAT:
            runs = zip(places[::2], places[1::2], strict=False)
            found.add((tuple((WORDS[a][0], WORDS[b - 1][1]) for a, b in runs), label))
            taken |= words
    return found


def rows(marked):
    spans = [{"ranges": ranges, "label": label} for ranges, label in sorted(marked)]
    return [{"doc_id": "d", "text": TEXT, "spans": spans}]


def letters(text, ranges):
    """A place that does not depend on white space, which tag columns do not keep."""
    return tuple(len("".join(text[:edge].split())) for part in ranges for edge in part)


def spans_in(path, **options):
    read = read_spans({"gold": [path]}, [], ReadOptions(**options))
    return {
        (name, letters(read.texts[name], span.ranges), span.label)
        for name, own in read.spans["gold"].items()
        for span in own
    }


def curated(folder, annotators, whose, output, form=None, **options):
    session = folder / f"session-{output}"
    adjudica.new_curation(session, annotators=annotators, judges="kim", **options)
    if decisions := taking(session, whose):
        adjudica.import_decisions(session, decisions)
    adjudica.export(session, "corpus", output=folder / output, format=form)
    return folder / output


@pytest.mark.parametrize("form", ENDINGS)
@settings(max_examples=12)
@given(st.data())
def test_written_afresh_and_written_back(form, data):
    marked = {name: data.draw(spans(form)) for name in "abc"}
    in_memory, ending = {name: rows(own) for name, own in marked.items()}, ENDINGS[form]
    expected = {n: {("d", letters(TEXT, r), label) for r, label in marked[n]} for n in marked}
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        files = {name: curated(folder, in_memory, name, name + ending, form) for name in marked}
        assert {name: spans_in(path) for name, path in files.items()} == expected
        assert spans_in(curated(folder, files, "c", f"gold{ending}")) == expected["c"]


def test_a_span_that_the_format_cannot_hold_is_refused_by_name(cli):
    make("s", dict.fromkeys("ab", ((19, 27, "LOC"), (23, 27, "PER"))))
    refused = cli("export", "s", "corpus", "-o", "gold", "--format", "bio", expect=1)
    assert "York" in refused.err
    assert not Path("gold").exists()


def test_novels(shared, tmp_path):
    annotators = {name: shared / "spans/novels" / name for name in ("first", "second")}
    gold = curated(tmp_path, annotators, "first", "one", columns={"tag": "ner"})
    sites = adjudica.report(tmp_path / "session-one")["sites"]
    assert (sites["agreed"], sites["total"], sites["gold"]) == (661, 253, 803)
    for file in annotators["first"].iterdir():
        written, given = (
            re.sub(rb"\t[BI]-", b"", f.read_bytes()) for f in (gold / file.name, file)
        )
        assert written == given
    gold = curated(tmp_path, annotators, "second", "other", columns={"tag": "ner"})
    read = [spans_in(each, columns={"tag": "ner"}) for each in (gold, annotators["second"])]
    assert read[0] == read[1]


def test_polnear_keeps_its_gaps_and_its_annotators_documents(shared, tmp_path):
    annotators = {name: shared / "spans/polnear" / name for name in ("4b22", "4e07", "5fec")}
    assert spans_in(curated(tmp_path, annotators, "5fec", "gold")) == spans_in(annotators["5fec"])


def test_a_brat_file_whose_lines_end_in_carriage_returns_is_read_and_revised(tmp_path):
    lines = "T1\tPER 0 7\tAnn Lee\rT2\tPER 12 14\tBo\rR1\tMet Arg1:T1 Arg2:T2\r"
    others = lines.replace("\r", "\n") + "T3\tLOC 18 26\tNew York\n"
    session = brat_session(tmp_path, xena=lines, yuri=others)
    assert adjudica.import_decisions(session, taking(session, "yuri"))["added"] == 1
    assert exported(session) == others
