import pytest

from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from tests.core.tasks.events.pooling import event, pool, set_aside, write_rows

SENTENCES = [
    "Talks began in Zürich.",
    'Gen. Ali said: "Iran didn\'t visit the U.S. (yet)."',
    "Iraq objected.",
    "Nobody came.",
]


def as_folder(folder):
    (folder / "texts").mkdir()
    (folder / "texts" / "d1.txt").write_text(" ".join(SENTENCES), encoding="utf-8")
    (folder / "texts" / "d2.txt").write_text("Nothing was drawn from this.", encoding="utf-8")
    return folder / "texts"


def as_whole_table(folder):
    return write_rows(folder / "documents.csv", [{"doc_id": "d1", "text": "\n".join(SENTENCES)}])


def as_sentence_table(folder):
    rows = [{"doc_id": "d1", "sentence_number": n, "text": s} for n, s in enumerate(SENTENCES, 1)]
    return write_rows(folder / "documents.csv", rows[::-1])


def as_xml(folder):
    parts = (
        f'<Sentence id="d1_{n}"><Text>\n{s}\n</Text></Sentence>' for n, s in enumerate(SENTENCES)
    )
    path = folder / "input.xml"
    path.write_text(f"<Sentences>{''.join(parts)}</Sentences>", encoding="utf-8")
    return path


@pytest.mark.parametrize("form", [as_folder, as_whole_table, as_sentence_table, as_xml])
def test_one_sentence_however_a_system_writes_or_numbers_it(tmp_path, form):
    tokenised = "gen. ali said : `` iran did n't visit the U.S. -LRB- yet -RRB- . ''"
    systems = {
        "tokens": [event(sentence_number=4, text=tokenised)],
        "number": [event(sentence_number=2, text="")],
        "words": [
            event(sentence_number="", text=SENTENCES[1]),
            event(text="This was never written."),
            event("d9"),
            event(sentence_number=9, text=""),
        ],
    }
    session = pool(tmp_path, systems, options=ReadOptions(documents=form(tmp_path))).session
    [item] = session.items.values()
    assert [item.content.before, item.text, item.content.after] == SENTENCES[:3]
    assert list(session.documents) == ["d1"]
    assert session.documents["d1"].split() == " ".join(SENTENCES).split()
    assert [reason for _, _, reason in set_aside(session)] == [
        "sentence not found in its document",
        "document not found",
        "sentence not found in its document",
    ]


def shown(folder, document, rows, **options):
    path = write_rows(folder / "documents.csv", [{"doc_id": "d1", "text": document}])
    session = pool(folder, {"a": rows}, options=ReadOptions(documents=path, **options)).session
    return sorted((item.content.before, item.text) for item in session.items.values())


@pytest.mark.parametrize(
    ("document", "second"),
    [
        (
            "A headline\n\nThe text is wrapped\nby hand near\nParis. The end.",
            "The text is wrapped by hand near Paris.",
        ),
        ("No stop here\r\nNor here\r\nThe end", "Nor here"),
        ("\n Mr. J. Smith left at 5 p.m. today. Why? Nobody knows.", "Why?"),
        ("他来了。她走了。", "她走了。"),
    ],
)
def test_sentences_of_a_whole_document_are_counted(tmp_path, document, second):
    [(_, text)] = shown(tmp_path, document, [event(sentence_number=2, text="")])
    assert text == second


def test_a_system_may_split_sentences_otherwise(tmp_path):
    rows = [event(text="Peru objected"), event(code="190", text="Peru objected. Chile left.")]
    assert shown(tmp_path, "Iran visited the U.S. Peru objected. Chile left.", rows) == [
        ("Iran visited the U.S.", "Peru objected."),
        ("Iran visited the U.S.", "Peru objected. Chile left."),
    ]


def test_the_number_chooses_between_equal_sentences(tmp_path):
    rows = [event(sentence_number=n, text="He refused.") for n in (4, 9)]
    document = "She said he refused. He refused. They asked again. He refused."
    assert shown(tmp_path, document, rows) == [
        ("She said he refused.", "He refused."),
        ("They asked again.", "He refused."),
    ]


def test_first_sentences_are_the_documents_not_the_systems(tmp_path):
    rows = [event(sentence_number=9, text="One came."), event(sentence_number=1, text="Two left.")]
    assert shown(tmp_path, "One came. Two left.", rows, first_sentences=1) == [("", "One came.")]


def test_a_document_with_two_texts_is_refused(tmp_path):
    path = write_rows(tmp_path / "documents.csv", [{"doc_id": "d1", "text": t} for t in "ab"])
    with pytest.raises(InputError, match="d1 is here more than once"):
        pool(tmp_path, {"a": [event()]}, options=ReadOptions(documents=path))
