import re

import pytest

from adjudica.base.errors import InputError
from adjudica.base.progress import silent
from adjudica.io.parses import read_parses
from adjudica.model.parse import HEAD
from tests.core.tasks.spans.corpora import tree
from tests.support.reading import file_at


def parse_of(folder, text):
    parse = read_parses(file_at(folder), {"d": text}, silent)["d"]
    return parse, [text[start:end] for start, end in zip(parse.starts, parse.ends, strict=True)]


def conllu(*rows):
    """A row is id, form, part of speech, parent and relation."""
    cells = (row.split("|") for row in rows)
    return "".join(f"{n}\t{w}\t_\t{pos}\t_\t_\t{up}\t{rel}\t_\t_\n" for n, w, pos, up, rel in cells)


def test_real_conllu_lies_over_its_text(shared, tmp_path):
    content = (shared / "parses" / "nl_alpino_test_sample.conllu").read_text()
    (tmp_path / "d.conllu").write_text(content, newline="\r\n", encoding="utf-8-sig")
    parse, words = parse_of(tmp_path, "\n".join(re.findall(r"^# text = (.*)", content, re.M)))
    assert words == re.findall(r"^\d+\t([^\t]+)", content, re.M)
    assert (parse.sentences[-1] + 1, parse.has_heads) == (103, True)


def test_real_alpino_files_are_taken_in_the_order_of_their_numbers(shared, tmp_path):
    (tmp_path / "d").symlink_to(shared / "parses" / "alpino")
    files = [(tmp_path / "d" / f"{n}.xml").read_text() for n in range(200)]
    text = " ".join(re.search(r"<sentence>(.*)</sentence>", file)[1] for file in files)
    text = text.replace("&quot;", '"').replace("&apos;", "'").replace("&amp;", "&")
    parse, words = parse_of(tmp_path, text)
    assert words == text.split()
    second = zip(words, parse.marks, parse.sentences, strict=True)
    assert " ".join(word for word, marks, n in second if n == 1 and marks & HEAD) == (
        "verzekeringsmaatschappijen verhelen rentegrondslag van procent marge laat "
        "ten opzichte van geldende rentestand"
    )


def test_a_multiword_token_is_one_token_and_a_form_may_hold_a_space(tmp_path):
    rows = ["1|Parle|VERB|0|root", "2-3|des|_|_|_", "2|de|ADP|4|case", "3|les|DET|4|det"]
    (tmp_path / "d.conllu").write_text(conllu(*rows, "4|10 000|NUM|1|obl", "4.1|x|_|_|_"))
    parse, words = parse_of(tmp_path, "Parle des 10\u00a0000")
    assert words == ["Parle", "des", "10\u00a0000"]
    assert all(marks & HEAD for marks in parse.marks)


def test_conllu_without_trees_has_no_heads(tmp_path):
    (tmp_path / "d.conllu").write_text(conllu("1|Go|VERB|_|_"))
    assert not parse_of(tmp_path, "Go")[0].has_heads


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("other.xml", tree("a b"), "no parse of the document 'd'"),
        (
            "d.xml",
            tree("a c"),
            "sentence 1 has 'c' where the annotated text has 'b', at character 2",
        ),
        ("d.xml", tree("a"), "the parse ends where"),
        ("d.xml", tree("a b c"), "text has ended"),
        ("d.xml", "<html/>", "no Alpino parse"),
        ("d.xml", tree("a b").replace('"1"', '"x"'), "no whole number"),
        ("d.conllu", "plain words\n", "not CoNLL-U"),
        ("d.conllu", "2\ta\n", "not numbered from 1"),
        ("d.conllu", conllu("1|a|X|3|dep", "2|b|X|0|root"), "a word that is not there"),
    ],
)
def test_a_parse_that_does_not_fit_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        parse_of(tmp_path, "a b")


def test_a_document_id_cannot_lead_out_of_the_folder(tmp_path):
    (tmp_path / "parses").mkdir()
    (tmp_path / "d.xml").write_text(tree("a"))
    with pytest.raises(InputError, match="no parse of"):
        read_parses(file_at(tmp_path / "parses"), {"../d": "a"}, silent)
