"""The span editor's state, with no screen."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adjudica.model.span import Span
from adjudica.session.judging.editor import EditedSpan, SpanEditor, words_in

TEXT = "Then Mr. Knightley's horse,\r\nBess, ran."


def on(*parts, text=TEXT):
    ranges = tuple((text.index(part), text.index(part) + len(part)) for part in parts)
    return SpanEditor(text).add(EditedSpan(Span(ranges, "X"), "site"))


def said(editor):
    return [piece.span.words(editor.text) for piece in editor.pieces]


@pytest.mark.parametrize(
    ("start", "move", "expected"),
    [
        ("Knightley", ("start", -1), ". Knightley"),
        ("Mr. Knightley", ("start", 1), ". Knightley"),
        ("Knightley", ("end", 1), "Knightley'"),
        ("horse,", ("end", 1), "horse,\r\nBess"),
        ("horse,\r\nBess", ("end", -1), "horse,"),
        ("nightl", ("start", -1), "Knightl"),
        ("Knightley", ("end", -1, "character"), "Knightle"),
        ("Then", ("start", -1), "Then"),
        ("ran.", ("end", 1, "character"), "ran."),
        ("horse", ("start", 1), "horse"),
    ],
)
def test_edges_move(start, move, expected):
    assert said(on(start).move_edge(*move)) == [expected]


def test_accents_vowel_signs_and_joined_emoji_stay_in_their_word():
    text = "cafe\u0301s हिन्दी 👩\u200d🔬!"
    assert [text[a:b] for a, b in words_in(text, 0, len(text))] == [*text[:-1].split(), "!"]


def test_each_chinese_or_japanese_character_is_a_word():
    text = "NATO軍がテロ 2024年 정부군"
    words = [text[a:b] for a, b in words_in(text, 0, len(text))]
    assert words == ["NATO", *"軍がテロ", "2024", "年", "정부군"]


def test_an_edge_leaves_the_words_before_a_gap_behind():
    assert said(on("Then", "horse").move_edge("start", 1)) == ["horse"]
    assert said(on("Then", "horse").move_edge("end", -1)) == ["Then"]
    assert said(on("Then", "horse").move_edge("end", 1)) == ["Then … horse,"]


def test_split_and_join_keep_label_and_owner():
    whole = on("Mr. Knightley")
    split = whole.split(TEXT.index("Knightley"))
    assert said(split) == ["Mr.", "Knightley"]
    assert {(piece.span.label, piece.owner) for piece in split.pieces} == {("X", "site")}
    assert split.join_next() == whole == whole.split(0)
    assert on("Then").add(on("Bess").current).select_next(1).join_next() == on("Then", "Bess")


def test_picking_again_goes_through_nested_spans():
    editor = on("Mr. Knightley").add(on("Knightley").current).select(None)
    inner = editor.select_at(9, 18)
    assert [e.current.span.extent for e in (inner, inner.select_at(9, 18))] == [(9, 18), (5, 18)]
    assert editor.select_at(0, 4).current is None


def test_taking_replaces_only_that_owners_spans():
    editor = on("Bess").add(EditedSpan(Span(((0, 4),))))
    assert said(editor.replace_owned("site", [Span(((5, 8),))])) == ["Then", "Mr."]


_EDITS = st.one_of(
    st.tuples(
        st.just("move_edge"),
        st.sampled_from(["start", "end"]),
        st.sampled_from([-1, 1]),
        st.sampled_from(["word", "character"]),
    ),
    st.tuples(st.just("split"), st.integers(0, len(TEXT))),
    st.tuples(st.just("select_next"), st.sampled_from([-1, 1])),
    st.just(("join_next",)),
)


@given(st.lists(_EDITS, max_size=60))
def test_no_edits_make_a_span_that_cannot_be_stored(edits):
    editor = on("Mr. Knightley", "Bess")
    for name, *arguments in edits:
        editor = getattr(editor, name)(*arguments)
        for piece in editor.pieces:
            edges = [edge for part in piece.span.ranges for edge in part]
            assert edges == sorted(set(edges))
            assert 0 <= edges[0] < edges[-1] <= len(TEXT)
