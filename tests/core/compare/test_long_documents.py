"""Events without offsets, in a document that repeats their words."""

import random
from collections import Counter

import pytest

import adjudica
from adjudica.base import limits
from adjudica.compare import event_rules

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")

NAMES = ["Alice", "the Queen", "the Hatter"]


def said(speaker):
    return {"type": "Say", "trigger": "said", "arguments": {"Speaker": speaker}}


def test_quotes_match_within_their_own_passages_with_or_without_an_index(monkeypatch):
    rng = random.Random(1)
    speakers = rng.choices(NAMES, k=60)
    sentences = [f"At {hour} o'clock, {name} said so." for hour, name in enumerate(speakers)]
    gold = [
        {"doc_id": "book", "text": sentence, "events": [said(name)]}
        for sentence, name in zip(sentences, speakers, strict=True)
    ]
    guesses = [rng.choice([name, name, "nobody"]) for name in speakers]
    system = [
        {"doc_id": "book", "text": " ".join(sentences[n : n + 1 + n % 2]), "events": [said(name)]}
        for n, name in enumerate(guesses)
        if n % 3
    ]

    def scores():
        return adjudica.score_events(gold={"gold": gold}, systems={"a": system})["systems"]["a"]

    indexed = scores()
    assert indexed["trigger"]["matched"] == len(system)
    right = sum(name != "nobody" for n, name in enumerate(guesses) if n % 3)
    assert indexed["argument"]["matched"] == right
    monkeypatch.setattr(event_rules, "_FEW_EQUAL", 10**6)
    assert scores() == indexed


@pytest.mark.parametrize("seed", range(5))
def test_triples_match_as_sets_do(seed):
    rng = random.Random(seed)
    sides = [
        {
            (rng.choice(NAMES), rng.choice(["met", "saw"]), f"guest{rng.randrange(9)}")
            for _ in range(30)
        }
        for _ in range(2)
    ]
    gold, system = (
        [{"doc_id": "d", "text": "A tea party.", "triples": [*map(list, sorted(side))]}]
        for side in sides
    )
    scores = adjudica.score_events(gold={"gold": gold}, systems={"a": system})["systems"]["a"]
    assert scores["whole"]["matched"] == len(sides[0] & sides[1])
    first, second = (
        Counter((triple[1], value) for triple in side for value in triple[::2]) for side in sides
    )
    assert scores["argument"]["matched"] == (first & second).total()


def test_a_document_with_too_many_possible_matches_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "LINKS_IN_DOCUMENT", 9_999)
    text = " ".join(f"Guest{number} said so." for number in range(100))
    book = [{"doc_id": "book", "text": text, "events": [said(f"Guest{n}") for n in range(100)]}]
    with pytest.raises(adjudica.InputError, match=r"events of book repeat .* over 9,999 pairs"):
        adjudica.score_events(gold={"gold": book}, systems={"a": book})
