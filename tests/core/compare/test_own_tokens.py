"""Tokens that come with a file are kept, and need no model."""

import pytest

from adjudica.base.progress import silent
from adjudica.compare.corpus import MODEL, SpanSources, read_and_pair

ROWS = "I\tO\ndon't\tO\nlike\tO\nNew-York\tB-LOC\n.\tO\n"


@pytest.fixture
def annotators(tmp_path):
    (path := tmp_path / "d.tsv").write_text(ROWS * 50)
    return {"a": [path], "b": [path]}


def test_no_model_is_used_or_named(annotators):
    corpus = read_and_pair(SpanSources(annotators), silent)
    parse = corpus.markups["d"].document.parse
    assert (len(parse.starts), parse.sentences[-1], parse.has_heads) == (250, 49, False)
    assert corpus.settings.model is None
    assert "--model" in corpus.diagnostics[0].message


def test_a_model_parses_the_given_tokens(annotators, need_model):
    corpus = read_and_pair(SpanSources(annotators, model=need_model(MODEL)), silent)
    parse = corpus.markups["d"].document.parse
    assert (len(parse.starts), parse.has_heads, any(parse.marks)) == (250, True, True)
    assert corpus.settings.model.startswith(MODEL)
