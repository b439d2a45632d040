"""The short way through a record of Adjudica's own form reads what the long way does."""

import json
import random

import pytest

from adjudica.io.formats import json_events
from tests.core.io.events.samples import read

TEXT = "None of the  rebels shelled Goma on NA day."
WORDS = ["rebels", "shelled", "Goma", "day."]
ODD_PARTS = [
    {"text": "None", "start": 0, "end": 4},
    {"text": "NA", "start": 36, "end": 38},
    {"text": " rebels", "start": 12, "end": 19},
    {"text": "", "start": 3, "end": 3},
    {"text": "GOMA", "start": 28, "end": 32},
    {"text": "day.", "start": 39, "end": 99},
    {"text": "day", "start": -4, "end": -1},
    {"start": "28"},
    {"end": None},
    {"role": " "},
    {"role": " Place "},
    {"aliases": ["the city"]},
    {"antecedent": {"start": 13, "end": 19}},
    {"type": "Meet", "id": 7},
]
ODD_EVENTS = [
    {"type": " "},
    {"type": " Meet "},
    {"type": 190},
    {"score": 1},
    {"score": "high"},
    {"modifiers": ["Negation"]},
    {"modifiers": "Negation"},
    {"arguments": [], "args": {"Place": "Goma"}},
    {"id": "e1"},
]
ODD_RECORDS = [
    {"doc_id": "NA"},
    {"doc_id": " "},
    {"doc_id": " d 1\xa0"},
    {"doc_id": "None"},
    {"doc_id": 1.0},
    {"doc_id": TEXT},
    {"doc_id": None, "id": "x"},
    {"document_id": []},
    {"text": ""},
    {"text": "", "sentence": TEXT, "events": []},
    {"text": TEXT + "\ud83d"},
    {"sentence_number": 0},
    {"sentence_number": "2"},
    {"source": {"paper": "Le Potentiel"}},
]


@pytest.mark.parametrize("as_lines", [True, False])
def test_both_ways_give_the_same_events_and_notices(tmp_path, monkeypatch, as_lines):
    rng = random.Random(1)

    def sometimes(oddities):
        return rng.choice(oddities) if rng.random() < 0.15 else {}

    def part():
        start = TEXT.index(words := rng.choice(WORDS))
        placed = {"role": "Place", "text": words, "start": start, "end": start + len(words)}
        return placed | sometimes(ODD_PARTS)

    def event():
        parts = {"trigger": part(), "arguments": [part() for _ in range(rng.randrange(3))]}
        return {"type": "Attack", **parts, "score": 0.5} | sometimes(ODD_EVENTS)

    records = (
        {"doc_id": n, "text": TEXT, "events": [event() for _ in range(rng.randrange(3))]}
        | sometimes(ODD_RECORDS)
        for n in range(1000)
    )
    (path := tmp_path / "events.jsonl").write_text(
        "\n".join(map(json.dumps, records)) if as_lines else json.dumps([*records])
    )

    def outcome():
        records, context = read(path)
        return records, context.rejected, context.cells.counts, context.answers

    short = outcome()
    monkeypatch.setattr(json_events, "_plain_record", lambda *_: None)
    for quick, slow in zip(short, outcome(), strict=True):
        assert quick == slow
    assert short[1]
    assert short[2]["unfit-offsets"]
