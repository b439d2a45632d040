from pathlib import Path

import msgspec

from adjudica.base.progress import silent
from adjudica.io.options import ReadOptions
from adjudica.io.spans.reading import load_spans
from adjudica.model.link import End, Link, Note, join_chains, split_chains
from adjudica.model.span import Span

TEXT = "Tilo did not order the attack on Ansel. He left."
ANN = """T1\tActor 0 4\tTilo
T2\tOrder 13 18\torder
T3\tAttack 23 29\tattack
T4\tPlace 33 38\tAnsel
T5\tActor 40 42\tHe
E2\tOrder:T2 Theme:E1 Agent:T1
E1\tAttack:T3 Target:T4
A1\tNegation E2
A2\tKind T4 City
N1\tReference T4 Wiki:7\tAnsel
R1\tBornIn Arg2:T4 Arg1:T1\t
*\tEquiv T5 T1
#1\tAnnotatorNotes E1\tIs it one?
"""
TILO, HE = Span(((0, 4),), "Actor"), Span(((40, 42),), "Actor")
ANSEL = Span(((33, 38),), "Place", (("Kind", "City"), ("Reference", "Wiki:7")))
ATTACK = Link("event", "Attack", (End("", Span(((23, 29),), "Attack")), End("Target", ANSEL)))


def read(tmp_path, **options):
    Path(tmp_path, "d.txt").write_text(TEXT)
    Path(tmp_path, "d.ann").write_text(ANN)
    return load_spans({"a": [tmp_path]}, ReadOptions(**options), silent)


def test_brat_gives_attributes_links_and_notes(tmp_path):
    corpus = read(tmp_path)
    document = corpus.annotated["a"]["d"]
    order = End("", Span(((13, 18),), "Order")), End("Agent", TILO), End("Theme", ATTACK)
    assert set(document.links) == {
        ATTACK,
        Link("event", "Order", order, (("Negation", "true"),)),
        Link("relation", "BornIn", (End("Arg1", TILO), End("Arg2", ANSEL))),
        Link("chain", "Equiv", (End("", TILO), End("", HE))),
    }
    assert document.notes == (Note(ATTACK, "AnnotatorNotes", "Is it one?"),)
    assert ANSEL in document.spans
    assert Span(((33, 38),), "Place") in corpus.spans["a"]["d"]


def test_a_link_to_a_span_that_is_not_read_is_left_out(tmp_path):
    [link] = read(tmp_path, labels=["Actor"]).annotated["a"]["d"].links
    assert link.kind == "chain"


def test_spans_and_links_sort_and_are_stored_together(tmp_path):
    document = read(tmp_path).annotated["a"]["d"]
    both = [*document.spans, *document.links]
    assert sorted({*both}) == both
    assert msgspec.json.decode(msgspec.json.encode(both), type=list[Span | Link]) == both


def test_a_chain_is_joined_again_from_its_steps():
    chain = Link("chain", "Coref", (End("anaphoric", HE), End("", TILO), End("", ANSEL)))
    steps = list(split_chains([chain, ATTACK]))
    assert len(steps) == 3
    assert list(join_chains(steps)) == [ATTACK, chain]
