"""A large file that is loaded in parts gives what it gives when it is loaded whole."""

import json
import os

import pytest

from adjudica import InputError
from adjudica.io.events import parts
from adjudica.io.loading import load
from adjudica.io.options import ReadOptions

TEXT = "Rebels shelled Goma."


def event(place="Goma", kind="Attack"):
    return {"type": kind, "trigger": "shelled", "arguments": {"Place": place}}


def record(number, events, **fields):
    return json.dumps({"doc_id": f"d{number}", "text": TEXT, "events": events} | fields)


def untidy(number):
    lines = [
        record(number, [event()]),
        record(number, [event("N/A"), event(kind="None")]),
        record(number, json.dumps([event()])),
        record(number, "I see no event, sorry {"),
        record(number, [event()], predicted_events=[event("Rebels")]),
        "{",
        "",
    ]
    return lines[number % len(lines)]


def judged(number):
    verdict = "correct" if number % 2 else "incorrect"
    return json.dumps({"doc_id": f"d{number}", "text": TEXT, **event(), "verdict": verdict})


def mapped(number):
    row = {"story": number, "sentence": TEXT, "event_type": "Attack", "source": "NA"}
    return json.dumps(row | {"target": "Goma"})


def outcome(tmp_path, lines):
    paths = {name: [tmp_path / f"{name}.jsonl"] for name in ("gold", "small", "system")}
    for name, [path] in paths.items():
        path.write_text("\n".join(lines[:2] if name == "small" else lines))
    options = ReadOptions()
    try:
        corpus = load(paths, options, "events", gold=["gold"])
    except InputError as error:
        return str(error)
    return corpus.annotators, corpus.rejected, corpus.diagnostics, list(options.log.by_file())


@pytest.mark.parametrize(
    ("lines", "is_refused"),
    [
        ([*map(untidy, range(60))], False),
        ([*map(judged, range(60))], False),
        ([*map(mapped, range(60))], False),
        ([record(n, [event()]) for n in range(40)] + ["{"] * 20, False),
        ([record(n, [event()]) for n in range(20)] + ["{"] * 40, True),
        ([record(n, [], doc_id="1.2E+17" if n > 50 else f"d{n}") for n in range(60)], True),
    ],
    ids=["untidy", "judged", "mapped", "a bad part", "mostly bad", "rounded ids"],
)
def test_parts_give_the_same_events_notices_and_refusals(tmp_path, monkeypatch, lines, is_refused):
    whole = outcome(tmp_path, lines)
    monkeypatch.setattr(parts, "_lines_if_large", lambda path: 0 if path.stem == "small" else 55)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(3), raising=False)
    assert outcome(tmp_path, lines) == whole
    assert isinstance(whole, str) == is_refused
