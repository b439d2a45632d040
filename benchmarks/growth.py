"""How each command's time grows with the job, and what one long document costs.

python -m benchmarks.growth [--documents 200] [--commands score-events agree]
"""

import argparse
import json
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import run, show
from tests.support.terminal import ADJUDICA

MISTAKES = 0.15


@dataclass(frozen=True)
class Job:
    documents: int
    sentences: int = 5
    """The length of a document. Each sentence has one event, or its three spans."""
    sources: int = 2
    """The number of systems, or of annotators."""
    labels: int = 5


def _document(number: int, job: Job, rng: random.Random, mistakes: float) -> dict[str, object]:
    """Return one source's events in a document, whose text is the same for every source."""
    sentences, events, at = [], [], 0
    for place in range(number * job.sentences, (number + 1) * job.sentences):
        words, parts = [f"Group {place}", "attacked", f"the town of Place{place}"], []
        for word in words:
            cut = 4 * (word.startswith("the") and rng.random() < mistakes)
            parts.append({"text": word[cut:], "start": at + cut, "end": at + len(word)})
            at += len(word) + 1
        ending = "on a Monday, according to the people who live there. "
        sentences.append(" ".join([*words, ending]))
        at += len(ending)
        kind = f"Type{(place + (rng.random() < mistakes)) % job.labels}"
        arguments = [{"role": "Agent", **parts[0]}, {"role": "Place", **parts[2]}]
        events.append({"type": kind, "trigger": parts[1], "arguments": arguments})
    return {"doc_id": f"d{number}", "text": "".join(sentences), "events": events}


def _without_triggers(events: list[dict]) -> dict[str, object]:
    return {"events": [{"type": e["type"], "arguments": e["arguments"]} for e in events]}


def _as_spans(events: list[dict]) -> dict[str, object]:
    parts = ((part, e["type"]) for e in events for part in (e["trigger"], *e["arguments"]))
    return {"spans": [{"start": p["start"], "end": p["end"], "label": k} for p, k in parts]}


FORMS = {
    "events": lambda events: {"events": events},
    "untriggered": _without_triggers,
    "spans": _as_spans,
}


def write(folder: Path, job: Job) -> None:
    """Write the gold, as source 0, and every other source, in each of the forms."""
    for source in range(job.sources + 1):
        rng, mistakes = random.Random(source), MISTAKES * bool(source)
        documents = [_document(number, job, rng, mistakes) for number in range(job.documents)]
        for name, form in FORMS.items():
            rows = (
                {"doc_id": d["doc_id"], "text": d["text"], **form(d["events"])} for d in documents
            )
            (folder / f"{name}{source}.jsonl").write_text("\n".join(map(json.dumps, rows)))


def commands(folder: Path, job: Job) -> dict[str, list[object]]:
    """Return the commands in an order in which each session is made before it is reported."""

    def each(option: str, form: str) -> list[str]:
        return [f"--{option}=s{n}={folder}/{form}{n}.jsonl" for n in range(1, job.sources + 1)]

    def score(kind: str, form: str) -> list[object]:
        return ["score", kind, f"--gold=gold={folder}/{form}0.jsonl", *each("system", form)]

    def new(kind: str, *given: str) -> list[object]:
        return ["new", kind, folder / kind, *given, "--judge", "me"]

    annotators = [*each("annotator", "spans"), "--model", "blank:en"]
    return {
        "new-events": new("events", *each("system", "events")),
        "report": ["report", folder / "events"],
        "score-events": score("events", "events"),
        "score-untriggered": score("events", "untriggered"),
        "score-spans": score("spans", "spans"),
        "agree": ["agree", *annotators],
        "new-spans": new("spans", *annotators),
        "new-curation": new("curation", *annotators),
        "agree-events": ["agree", *each("annotator", "events"), "--model", "blank:en"],
    }


def seconds(job: Job, is_chosen: Callable[[str], bool]) -> dict[str, float]:
    with TemporaryDirectory() as name:
        write(folder := Path(name), job)
        chosen = {name: words for name, words in commands(folder, job).items() if is_chosen(name)}
        return {name: run([ADJUDICA, *words]).seconds for name, words in chosen.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=200, help="in the smallest job")
    parser.add_argument("--commands", nargs="+", help="all by default")
    arguments = parser.parse_args()
    job = Job(arguments.documents)

    def is_chosen(name: str) -> bool:
        return name in (arguments.commands or [name])

    def compare(title: str, other: Job, base: dict[str, float], target: str) -> dict[str, float]:
        print(title)
        for name, taken in (times := seconds(other, is_chosen)).items():
            show(f"  {name}", f"{taken:.1f} s, {taken / base[name]:.1f}x", target)
        return times

    base = seconds(job, is_chosen)
    larger = {
        part: compare(
            f"Ten times the {part}", replace(job, **{part: 10 * getattr(job, part)}), base, "12x"
        )
        for part in ("documents", "sentences", "sources", "labels")
    }
    novel = replace(job, documents=1, sentences=10 * job.documents * job.sentences)
    compare(
        "One novel, beside the same events in short documents", novel, larger["documents"], "2x"
    )


if __name__ == "__main__":
    main()
