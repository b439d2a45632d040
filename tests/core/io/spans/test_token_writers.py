"""Tag columns, JSON Lines and DocBins, written anew and written back."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.tokens import Span as DocSpan

from adjudica.base.errors import InputError
from adjudica.io.common.spans import AnnotatedDocument
from adjudica.io.options import ReadOptions
from adjudica.io.spans.reading import SpanCorpus
from adjudica.io.spans.writing import write_corpus
from adjudica.model.document import Document
from adjudica.model.span import Span
from tests.support.reading import read_spans

OUT = {"bio": "out", "jsonl": "out.jsonl", "docbin": "out.spacy"}
PLAIN = ReadOptions()


def read(path, options=PLAIN):
    return read_spans({"a": [path]}, [], options)


def written(folder, key, *documents):
    originals = {d.id: [AnnotatedDocument(d.text, [], folder)] for d in documents}
    write_corpus(
        folder / OUT[key],
        documents,
        key,
        SpanCorpus(
            annotators={},
            documents={},
            rejected=(),
            diagnostics=(),
            versions=originals,
            layers={},
            uncurated=(),
            beside={},
        ),
        PLAIN,
    )
    return folder / OUT[key]


def rewritten(source, out, spans, options=PLAIN):
    """With `spans` as pairs of words and label."""
    before = read(source, options)
    [(name, text)] = before.texts.items()
    gold_spans = (Span(((text.index(w), text.index(w) + len(w)),), label) for w, label in spans)
    write_corpus(out, [Document(name, text, spans=tuple(gold_spans))], None, before, options)
    return out


def opened(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


@st.composite
def documents(draw, key):
    pieces = st.sampled_from(["Ann", "é", "😀", "#", "O", '"', ",", " ", " ", "\r\n", "\t", "\xa0"])
    text = "".join(draw(st.lists(pieces, max_size=20))) + "end" + draw(pieces)
    letters = [place for place, letter in enumerate(text) if not letter.isspace()]
    places = st.lists(st.sampled_from(letters), min_size=2, max_size=4, unique=True).map(sorted)
    spans = set()
    for ranges in draw(st.lists(places, max_size=4)):
        has_gap = key == "jsonl" and len(ranges) == 4 and ranges[1] + 1 < ranges[2]
        parts = [ranges[:2], ranges[2:]] if has_gap else [ranges]
        span = Span(
            tuple((p[0], p[-1] + 1) for p in parts), draw(st.sampled_from(["A", "B-x", ""]))
        )
        if key != "bio" or all(s.extent[1] <= ranges[0] or s.extent[0] > ranges[-1] for s in spans):
            spans.add(span)
    return Document("d 1", text, spans=tuple(sorted(spans)))


def by_letters(text, spans):
    def count(point):
        return len("".join(text[:point].split()))

    return [([(count(a), count(b)) for a, b in span.ranges], span.label) for span in spans]


@pytest.mark.parametrize("key", OUT)
@given(data=st.data())
def test_what_is_written_is_read_again(key, data):
    document = data.draw(documents(key))
    with TemporaryDirectory() as folder:
        after = read(written(Path(folder), key, document))
        text, spans = after.texts["d 1"], after.spans["a"]["d 1"]
        assert by_letters(text, spans) == by_letters(document.text, document.spans)
        assert key == "bio" or (text, tuple(spans)) == (document.text, document.spans)
        again = Path(folder, f"again-{OUT[key]}")
        write_corpus(again, [Document("d 1", text, spans=tuple(spans))], None, after, PLAIN)
        assert (read(again).texts, read(again).spans) == (after.texts, after.spans)


def test_plain_tokens_are_cut_at_the_edges_of_spans(tmp_path):
    document = Document("d", "Anti-Rome talk.\nYes", spans=(Span(((5, 9),), "LOC"),))
    text = (written(tmp_path, "bio", document) / "d.tsv").read_text()
    assert text == "Anti-\tO\nRome\tB-LOC\ntalk\tO\n.\tO\n\nYes\tO\n"


@pytest.mark.parametrize(
    ("key", "spans", "problem"),
    [
        ("bio", [Span(((0, 3), (8, 11)), "X")], r"'Ann … ran' \(X\) .* has a gap"),
        ("docbin", [Span(((0, 3), (8, 11)), "X")], "has a gap"),
        ("bio", [Span(((0, 7),), "X"), Span(((4, 7),), "Y")], r"'Lee' \(Y\) .* overlaps 'Ann Lee'"),
        ("bio", [Span(((0, 3),), "a name")], "white space in its label"),
    ],
)
def test_what_cannot_be_held_is_refused_by_name(tmp_path, key, spans, problem):
    with pytest.raises(InputError, match=f"Document d: .*{problem}"):
        written(tmp_path, key, Document("d", "Ann Lee ran", spans=tuple(spans)))
    assert not list(tmp_path.iterdir())


def test_any_id_stays_inside_the_folder(tmp_path):
    names = ["../up", "/root", "a/b", ".hidden", "c:\\d", "nul", "x" * 300, "x" * 301, "\0"]
    out = written(tmp_path, "bio", *(Document(name, f"w{n}") for n, name in enumerate(names)))
    assert list(tmp_path.iterdir()) == [out]
    assert len(read(out).texts) == len(names)
    assert "a/b" in read(out).texts


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("B-PER O O B-LOC", "B-PER I-PER B-PER B-LOC"),
        ("I-PER O O I-LOC", "I-PER I-PER B-PER I-LOC"),
        ("S-PER O O S-LOC", "B-PER E-PER S-PER S-LOC"),
        ("U-PER O O U-LOC", "B-PER L-PER U-PER U-LOC"),
    ],
)
@pytest.mark.parametrize("gap", ["\t", "  "])
def test_only_the_curated_column_and_labels_change(tmp_path, old, new, gap):
    form = "\ufeffw|x|ner|y\r\n# a note\r\nAnn|O|{}|O\r\nO|O|{}|O\r\nBo|O|{}|O\r\n\r\nRome|O|{}|O"
    form = form.replace("|", gap)
    (source := tmp_path / "d.conll").write_bytes(form.format(*old.split()).encode())
    options = ReadOptions(columns={"a:tag": "ner"}, labels=["PER"])
    out = rewritten(source, tmp_path / "out", [("Ann O", "PER"), ("Bo", "PER")], options)
    assert (out / "d.conll").read_bytes() == form.format(*new.split()).encode()


@pytest.mark.parametrize(
    ("words", "problem"), [("An", "inside a token"), ("n\nBo", "inside"), ("Ann\nBo", "blank line")]
)
def test_given_tokens_and_sentences_are_not_changed(tmp_path, words, problem):
    (source := tmp_path / "d.tsv").write_text("Ann\tO\n\nBo\tO\n")
    with pytest.raises(InputError, match=problem):
        rewritten(source, tmp_path / "out", [(words, "X")])


def test_novels_come_back_byte_for_byte(tmp_path, shared):
    source, options = shared / "spans/novels/final", ReadOptions(columns={"tag": "m_ner"})
    before = read(source, options)
    unchanged = [
        Document(n, text, spans=tuple(before.spans["a"][n])) for n, text in before.texts.items()
    ]
    write_corpus(tmp_path / "out", unchanged, None, before, options)
    for path in source.iterdir():
        assert (tmp_path / "out" / path.name).read_bytes() == path.read_bytes()


def test_json_lines_keep_their_other_fields(tmp_path):
    kept = [
        {"start": 0, "end": 3, "label": "PER", "note": 1},
        {"start": 7, "end": 11, "label": "LOC"},
    ]
    record = {"doc_id": "d", "meta": {"year": 1}, "text": "Ann in Rome", "spans": kept}
    dropped = {"start": 4, "end": 6, "label": "PER"}
    (source := tmp_path / "a.jsonl").write_text(json.dumps(record | {"spans": [*kept, dropped]}))
    out = rewritten(source, tmp_path / "b.jsonl", [("Ann", "PER")], ReadOptions(labels=["PER"]))
    assert json.loads(out.read_text()) == record


def test_spacy_finds_flat_spans_as_entities_and_nested_ones_in_a_group(tmp_path):
    spans = (Span(((0, 3),), "X"), Span(((0, 7),), "Y"))
    [doc] = opened(written(tmp_path, "docbin", Document("d", "Ann Lee\nran", spans=spans[1:])))
    assert ([ent.text for ent in doc.ents], len(list(doc.sents))) == (["Ann Lee"], 2)
    [doc] = opened(written(tmp_path, "docbin", Document("d", "Ann Lee\nran", spans=spans)))
    assert [span.text for span in doc.spans["sc"]] == ["Ann", "Ann Lee"]


def test_a_docbin_keeps_all_else(tmp_path):
    words, tags = ["Ann", "in", "Rome"], ["NNP", "IN", "NNP"]
    doc = Doc(
        spacy.blank("en").vocab, words, tags=tags, heads=[0, 0, 1], deps=["ROOT", "prep", "pobj"]
    )
    doc.ents = [DocSpan(doc, 0, 1, "PER", kb_id="Q1"), DocSpan(doc, 2, 3, "PER")]
    doc.spans["sc"], doc.cats = [DocSpan(doc, 0, 3, "ALL")], {"news": 1.0}
    DocBin(docs=[doc]).to_disk(source := tmp_path / "a.spacy")
    with pytest.raises(InputError, match="several sets of spans: ents, sc"):
        read(source)
    spans, options = [("Ann", "PER"), ("Rome", "LOC")], ReadOptions(layer="ents")
    [new] = opened(rewritten(source, tmp_path / "b.spacy", spans, options))
    assert [(e.text, e.label_, e.kb_id_) for e in new.ents] == [
        ("Ann", "PER", "Q1"),
        ("Rome", "LOC", ""),
    ]
    assert [(t.tag_, t.head.i) for t in new] == [(t.tag_, t.head.i) for t in doc]
    assert (new.cats, new.spans["sc"][0].label_) == (doc.cats, "ALL")


def test_a_damaged_docbin(tmp_path):
    (path := tmp_path / "a.spacy").write_bytes(b"nothing")
    with pytest.raises(InputError, match="no whole DocBin"):
        read(path)
