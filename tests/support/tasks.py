"""Every task, on made-up inputs of any size. The kill test covers whatever `TASKS` lists."""

import json
from collections.abc import Callable
from typing import NamedTuple

from adjudica.session.records import Answer
from adjudica.tasks.actors.kind import NOT_CODABLE, ActorAnswer
from adjudica.tasks.coding.kind import DONE, CodingAnswer
from adjudica.tasks.curation.kind import NONE, CurationAnswer
from adjudica.tasks.events.kind import CORRECT, Verdict
from adjudica.tasks.spans.kind import MATCH


class Task(NamedTuple):
    inputs: Callable
    """Writes about so many items' files into a folder, and gives the arguments of `new`."""
    keys: str
    """These decide any one item."""
    answer: Answer
    """A verdict that fits any item."""
    marks: int = 0
    """How many events or spans the keys save on their way."""


def _text(number):
    return f"Rebels shelled town {number} at dawn."


def _table(path, count, row):
    """A document in each row."""
    rows = ({"doc_id": f"d{n}", "text": _text(n), **row} for n in range(count))
    path.write_text("".join(json.dumps(each) + "\n" for each in rows), "utf-8")
    return path


def _events(folder, count):
    event = {"code": "190", "source": "Rebels", "target": "Chile"}
    events = _table(folder / "events.jsonl", count, event)
    return ["events", "--system", f"a={events}", "--per-code", "all"]


def _roles(folder, count):
    event = {"type": "Attack", "trigger": "shelled", "arguments": {"Attacker": "Rebels"}}
    events = _table(folder / "events.jsonl", count, {"events": [event]})
    return ["events", "--system", f"a={events}", "--per-code", "all"]


def _triples(folder, count):
    triples = [{"subject": "Rebels", "relation": "shelled", "object": "town"}]
    events = _table(folder / "events.jsonl", count, {"triples": triples})
    return ["events", "--system", f"a={events}", "--per-code", "all"]


def _actors(folder, count):
    event = {"code": "190", "source": "Chile", "target": "", "source_mention": "Rebels"}
    (names := folder / "actors.txt").write_text("Chile\nPeru\n", "utf-8")
    events = _table(folder / "events.jsonl", count, event)
    return ["actors", "--events", f"a={events}", "--actors", names]


def _annotators(folder, count):
    for name, end in (("a", 6), ("b", 14)):
        spans = [{"start": 0, "end": end, "label": "PER"}]
        yield f"--annotator={name}={_table(folder / f'{name}.jsonl', count, {'spans': spans})}"


def _spans(folder, count):
    return ["spans", *_annotators(folder, count), "--model", "blank:en"]


def _curation(folder, count):
    return ["curation", *_annotators(folder, count)]


def _coding(folder, count, *labels):
    documents = _table(folder / "documents.jsonl", count, {})
    return ["coding", "--documents", documents, "--model", "blank:en", *labels]


def _event_curation(folder, count):
    def annotator(name, code):
        events = [{"type": code, "arguments": {"source": "Rebels", "target": "town"}}]
        return f"--annotator={name}={_table(folder / f'{name}.jsonl', count, {'events': events})}"

    return ["curation", annotator("a", "190"), annotator("b", "194")]


TASKS = {
    "CAMEO events": Task(_events, "y", Verdict(CORRECT)),
    "role events": Task(_roles, "1\r", Verdict(CORRECT)),
    "triples": Task(_triples, "y", Verdict(CORRECT)),
    "spans": Task(_spans, "y", Answer(MATCH)),
    "actors": Task(_actors, "y", ActorAnswer(NOT_CODABLE)),
    "curation": Task(_curation, "1", CurationAnswer(NONE)),
    "event curation": Task(_event_curation, "1", CurationAnswer(NONE)),
    "coding": Task(_coding, "a194\raa\rads\ra192\raa\r\rd", CodingAnswer(DONE), 2),
    "span coding": Task(
        lambda *sizes: _coding(*sizes, "--label=PER"), "aaa\raadsd", CodingAnswer(DONE), 2
    ),
}
