import pytest

from adjudica.base.progress import silent
from adjudica.io.formats import alpino
from adjudica.model.parse import CORE, HEAD, TOP
from adjudica.text.cache import model_parses
from adjudica.text.heads import Node, dependency_marks
from tests.support.reading import file_at


def heads(tree, mark=HEAD):
    """A tree is written as word/part of speech/relation/number of its parent."""
    rows = [word.split("/") for word in tree.split()]
    nodes = [Node(pos, rel, int(up) - 1 if int(up) else None) for _, pos, rel, up in rows]
    marks = dependency_marks(nodes)
    return " ".join(row[0] for row, flags in zip(rows, marks, strict=True) if flags & mark)


UNIVERSAL = (
    "She/PRON/nsubj/3 has/AUX/aux/3 spoken/VERB/root/0 at/ADP/case/6 the/DET/det/6 "
    "United/PROPN/obl/3 Nations/PROPN/flat/6 in/ADP/case/9 Geneva/PROPN/nmod/6 ./PUNCT/punct/3"
)
ENGLISH = (
    "She/PRON/nsubj/3 has/AUX/aux/3 spoken/VERB/ROOT/0 at/ADP/prep/3 the/DET/det/7 "
    "United/PROPN/compound/7 Nations/PROPN/pobj/4 in/ADP/prep/7 Geneva/PROPN/pobj/8 ./PUNCT/punct/3"
)


@pytest.mark.parametrize("tree", [UNIVERSAL, ENGLISH])
def test_both_label_schemes_give_the_same_heads(tree):
    assert heads(tree) == "has spoken at United Nations in"
    assert heads(tree, CORE) == "has spoken United Nations"


def test_a_bare_predicate_is_no_head_for_the_clause_that_hangs_on_it():
    assert heads("It/PRON/nsubj/3 is/AUX/cop/3 calm/ADJ/root/0") == "is"


def test_top_heads_stop_at_the_third_level():
    tree = "a/VERB/root/0 b/VERB/ccomp/1 c/VERB/ccomp/2 d/VERB/ccomp/3 e/VERB/conj/3"
    assert heads(tree, TOP) == "a b c e"


def test_a_cycle_has_no_heads():
    assert heads("a/VERB/ccomp/2 b/VERB/ccomp/1 c/VERB/root/0") == "c"


def test_the_rule_finds_alpinos_heads(shared, need_model):
    import spacy
    from spacy.tokens import Doc

    from adjudica.text.pipeline import sentence_marks

    nlp = spacy.load(need_model("nl_core_news_md"), exclude=["ner", "lemmatizer"])
    trees = [
        tree
        for path in (shared / "parses" / "alpino").glob("*.xml")
        for tree in alpino.read(file_at(path))[0]
    ]
    docs = (
        Doc(nlp.vocab, [w.form for w in tree], sent_starts=[n == 0 for n in range(len(tree))])
        for tree in trees
    )
    ours = [marks for doc in nlp.pipe(docs) for marks in sentence_marks(doc[:])]
    theirs = [word.marks for tree in trees for word in tree]
    assert len(trees) == 200
    for mark, least in {HEAD: 0.97, CORE: 0.96, TOP: 0.94}.items():
        both = sum(bool(a & b & mark) for a, b in zip(ours, theirs, strict=True))
        assert 2 * both / sum(bool(flag & mark) for flag in ours + theirs) >= least


def test_the_english_model(need_model):
    text = "A headline\r\n\r\nThe  president has refused to address the United Nations in May."
    parse = model_parses(need_model("en_core_web_sm"), {"d": text}, silent)["d"]
    words = [text[start:end] for start, end in zip(parse.starts, parse.ends, strict=True)]
    head_words = [word for word, marks in zip(words, parse.marks, strict=True) if marks & HEAD]
    assert " ".join(head_words) == "headline president has refused address United Nations in"
    assert parse.sentences == [0] * 2 + [1] * 12
