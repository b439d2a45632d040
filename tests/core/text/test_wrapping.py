"""A wrapped line ends no sentence and a headline does, for both cutters."""

import textwrap
from itertools import pairwise

import pytest

import adjudica
from adjudica.base.progress import silent
from adjudica.io.documents import read_option_documents
from adjudica.io.options import ReadOptions
from adjudica.model.document import Document
from adjudica.text.sentences import sentence_starts

BODY = [
    "The envoy reached Tarn on Saturday with Mr. Senn and two U.S. officials.",
    "He then met President Orla Vesk, Defence Minister Tilo Ansel and General Kelvara.",
    "Talks resume in 12 days.",
]
CASES = [
    "The ferry sailed from Orla on\nMonday with forty people.| It sank.",
    "The envoy flew to the coast and met\nTilo there.",
    "She spoke at length with Dr.\nAnsel of the U.S.\nembassy.|\nHe left.",
    "Ferry sinks off Orla\n|The ferry sailed on Monday.",
    "Ferry sinks off Orla\n|Rescuers found nobody.| They left.",
    "Talks go on\n|They began a week ago.",
    "THE FERRY SINKS OFF ORLA\n|Rescuers came on\nMonday.",
    "A Ferry Sinks Off the Orla Coast\n|Rescuers came from the\nnorth on Monday.",
    "Agenda:\n|- Ceasefire terms for the north and\n|- Aid",
    "Rebels shelled Orla\n|Tilo met Ansel\n|Vesk voted",
    "THE ENVOY REACHED TARN ON SATURDAY AND MET THE\nPRESIDENT.|"
    " HE THEN FLEW NORTH TO SEE GENERAL\nVESK.",
    "Ferry sinks\n|" + "Rescuers searched the coast " * 8 + "all night.",
]


def by_python(tmp_path, text):
    return sentence_starts(Document("d", text))


def by_sql(tmp_path, text):
    (tmp_path / "d.txt").write_bytes(text.encode())
    document = read_option_documents(ReadOptions(documents=tmp_path), silent)["d"]
    assert document.text == text
    return sentence_starts(document)


def cut(starts, text):
    return [" ".join(text[a:b].split()) for a, b in pairwise([*starts, len(text)])]


@pytest.mark.parametrize("cutter", [by_python, by_sql])
@pytest.mark.parametrize("newline", ["\n", " \r\n"])
def test_wraps_headlines_and_lists(tmp_path, cutter, newline):
    for case in CASES:
        text = case.replace("|", "").replace("\n", newline)
        assert cut(cutter(tmp_path, text), text) == [" ".join(s.split()) for s in case.split("|")]


@pytest.mark.parametrize("cutter", [by_python, by_sql])
def test_sentences_are_the_same_at_any_width(tmp_path, cutter):
    for width in range(40, 100, 3):
        text = "Envoy visits Tarn\n" + textwrap.fill(" ".join(BODY), width)
        assert cut(cutter(tmp_path, text), text) == ["Envoy visits Tarn", *BODY]


def test_the_first_sentence_to_code_is_whole(cli):
    documents = {"d": "The ferry sailed from Orla on\nMonday. It sank."}
    adjudica.new_coding("s", documents=documents, judges=["ann"], first_sentences=1)
    [item] = adjudica.export("s", "items")
    assert item["text"].strip() == "The ferry sailed from Orla on\nMonday."
