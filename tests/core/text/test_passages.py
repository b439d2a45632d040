import random
from itertools import pairwise

import pytest

from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger
from adjudica.text.passages import locate_event, passage_of
from adjudica.text.search import Searchable, SearchableTexts
from adjudica.text.sentences import sentence_starts


def sentences(text):
    starts = [*sentence_starts(Document("d", text)), len(text)]
    return [text[a:b].strip() for a, b in pairwise(starts)]


def event(trigger, *values):
    return Event("T", tuple(Argument("R", value) for value in values), trigger and Trigger(trigger))


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. Li met Gen. Orr of the U.S. Army.", "“Go!”", "He went."],
        ["It cost 3.5 m. and more?", "Yes."],
        ["they met .", "then they left ."],
        ["雨が降った。", "帰った。"],
        ["No stop at all"],
    ],
)
def test_sentences(parts):
    assert sentences(" ".join(parts)) == parts


def test_a_line_break_ends_a_sentence_unless_it_only_wraps():
    assert sentences("Title\n\nit went\non.\nNext") == ["Title", "it went\non.", "Next"]


@pytest.mark.parametrize(
    ("words", "text", "found"),
    [
        ("ART", "The party had art.", ["art"]),
        ("art", "The party.", []),
        ("Iraq 's army", "Iraq’s  army left", ["Iraq’s  army"]),
        ("35", "It was 3.5 m.", []),
        ("東京", "彼は東京へ", ["東京"]),
        ("izmir", "İstanbul ve İzmir", ["İzmir"]),
        (" ", "a b", []),
    ],
)
def test_words_are_found_whole_whatever_their_case_and_spacing(words, text, found):
    assert [text[a:b] for a, b in Searchable(text).places(words)] == found


TEXT = "Police hit a car. Rain fell. Rebels hit Goma. Ten died there. Goma mourned."


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        (event("hit", "Rebels", "Goma"), "Rebels hit Goma."),
        (event("hit", "Police"), "Police hit a car."),
        (event("died", "Ten", "Rebels"), "Rebels hit Goma. Ten died there."),
        (event("shelled", "Rebels", "Kigali"), "Rebels hit Goma."),
        (event("shelled", "Kigali"), TEXT),
        (event(None, "Rebels"), TEXT),
    ],
)
def test_the_passage_is_the_triggers_sentence_widened_to_its_arguments(claim, passage):
    start, end = passage_of(claim, Searchable(TEXT), sentence_starts(Document("d", TEXT)), False)
    assert TEXT[start:end].strip() == passage


def test_an_argument_takes_the_place_nearest_to_its_trigger():
    placed = locate_event(event("mourned", "Goma", "Kigali"), Searchable(TEXT), False)
    assert [argument.span and argument.span.extent[0] for argument in placed.arguments] == [
        62,
        None,
    ]


BOOK = "".join(f"Rebels hit town{number} at dawn. " for number in range(2000))


@pytest.mark.parametrize("trigger", ["hit", None])
@pytest.mark.parametrize("number", [0, 49, 50, 1234, 1999])
def test_an_event_is_found_in_a_book_however_often_its_other_words_recur(trigger, number):
    claim, starts = event(trigger, "Rebels", f"town{number}"), sentence_starts(Document("d", BOOK))
    start, end = passage_of(claim, Searchable(BOOK), starts, legacy_rules=False)
    assert BOOK[start:end].strip() == f"Rebels hit town{number} at dawn."


@pytest.mark.parametrize(("trigger", "sentences"), [("hit", 52), (None, 2000)])
def test_a_session_of_format_2_keeps_the_passages_that_its_items_have(trigger, sentences):
    claim, starts = event(trigger, "Rebels", "town100"), sentence_starts(Document("d", BOOK))
    start, end = passage_of(claim, Searchable(BOOK), starts, legacy_rules=True)
    assert BOOK[start:end].count(".") == sentences


def test_the_first_of_many_texts_that_holds_a_passage_is_found():
    rng = random.Random(1)

    def text(most):
        return "".join(
            rng.choices(["Goma", "fell", "İ", "é", " ", ", ", "?"], k=rng.randint(0, most))
        )

    for _ in range(300):
        texts, quoted = [text(6) for _ in range(rng.randrange(8))], text(3)
        places = enumerate(Searchable(text).passage(quoted) for text in texts)
        first = next(((number, place) for number, place in places if place), None)
        assert SearchableTexts(texts).passage(quoted) == first
