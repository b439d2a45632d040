import json
import random

import pytest

import adjudica
from adjudica.analyses.score import batches

WORDS = ["alpha", "bravo", "delta", "hotel", "india", "tango"]
TEXT = " ".join(WORDS)


def write(path, documents, seed, has_triggers):
    """Write events with so few types and places that many compete for a match."""
    rng = random.Random(seed)

    def part():
        first = rng.randrange(len(WORDS) - 1)
        start, end = 6 * first, 6 * (first + rng.randint(1, 2)) - 1
        offsets = {"start": start, "end": end} if rng.random() < 0.9 else {}
        return {"text": TEXT[start:end], **offsets}

    def event():
        arguments = [{"role": rng.choice("RS"), **part()} for _ in range(rng.randrange(4))]
        modifiers = ["Negation"] * (rng.random() < 0.2)
        written = {"type": rng.choice("AB"), "arguments": arguments, "modifiers": modifiers}
        return written | ({"trigger": part()} if has_triggers else {})

    records = (
        {"doc_id": f"d{n}", "text": TEXT, "events": [event() for _ in range(rng.randrange(8))]}
        for n in range(documents)
    )
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")
@pytest.mark.parametrize("has_triggers", [True, False])
@pytest.mark.parametrize("documents", [9, 19, 55])
def test_batches_change_no_score_interval_or_error(tmp_path, monkeypatch, documents, has_triggers):
    gold, *systems = (
        write(tmp_path / f"{seed}.jsonl", documents, seed, has_triggers) for seed in range(3)
    )

    def score(errors):
        named = {path.stem: path for path in systems}
        report = adjudica.score_events(gold={"gold": gold}, systems=named, errors=errors)
        return dict(report), errors.read_text()

    at_once = score(tmp_path / "at_once.csv")
    monkeypatch.setattr(batches, "_BATCH_EVENTS", 1)
    assert score(tmp_path / "in_batches.csv") == at_once
    assert at_once[0]["systems"]["1"]["argument"]["matched"]
