"""How each command's cost grows with the job, and what one long document costs.

python -m benchmarks.growth [--documents 200] [--commands "score events" agree]

A cost is CPU time, that of child processes included. Each command runs in a fork of a process that
has run it before, which leaves out the imports. What it costs on ten events is subtracted too where
the events grow, so that nothing fixed hides the growth.
"""

import argparse
import json
import os
import random
import resource
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from io import StringIO
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from adjudica.session.exchange.importing import store_decisions
from adjudica.session.records import Answer
from adjudica.tasks.kinds import open_session
from adjudica_tui import cli
from benchmarks.events import Job, records

MISTAKES = 0.15
LEAST_SECONDS = 1.2
"""A command is repeated until it has run so long."""
CAMEO = [f"{top:02}{sub}" for sub in (1, 2, 3) for top in range(2, 20)]
PARTS = {"Documents": "documents", "Length": "sentences", "People": "sources", "Labels": "labels"}
BY_PAIRS = ("report", "agree", "agree on events", "new spans")
"""Their output has a part for each two systems or annotators."""
LEGEND = """Ten times the documents, their length, the systems or annotators, and the labels.
Target: 12x, but not for people where the output is by pairs (*), which grow 190 times.
The novel has the events of ten times the documents. Target: 2x their cost.
"""


def _events(document: dict) -> Iterator[dict]:
    yield document


def _untriggered(document: dict) -> Iterator[dict]:
    events = [{"type": e["type"], "arguments": e["arguments"]} for e in document["events"]]
    yield document | {"events": events}


def _quoted(document: dict) -> Iterator[dict]:
    """Yield what a language model writes when it is given a sentence at a time."""
    sentences = document["text"].removesuffix(". ").split(". ")
    for event, sentence in zip(document["events"], sentences, strict=True):
        arguments = {argument["role"]: argument["text"] for argument in event["arguments"]}
        quoted = event | {"trigger": event["trigger"]["text"], "arguments": arguments}
        yield {"doc_id": document["doc_id"], "text": f"{sentence}.", "events": [quoted]}


def _triples(document: dict) -> Iterator[dict]:
    triples = [
        {"subject": first["text"], "relation": event["type"], "object": second["text"]}
        for event in document["events"]
        for first, second in [event["arguments"]]
    ]
    yield {"doc_id": document["doc_id"], "text": document["text"], "triples": triples}


def _spans(document: dict) -> Iterator[dict]:
    parts = ((p, e["type"]) for e in document["events"] for p in (e["trigger"], *e["arguments"]))
    spans = [{"start": part["start"], "end": part["end"], "label": kind} for part, kind in parts]
    yield {"doc_id": document["doc_id"], "text": document["text"], "spans": spans}


def _coded(document: dict) -> Iterator[dict]:
    for number, event in enumerate(document["events"], 1):
        source, target = (argument["text"] for argument in event["arguments"])
        code = CAMEO[int(event["type"].removeprefix("Type"))]
        row = {"doc_id": document["doc_id"], "sentence_number": number}
        yield row | {"code": code, "source": source, "target": target}


def _texts(document: dict) -> Iterator[dict]:
    yield {"doc_id": document["doc_id"], "text": document["text"]}


def write(folder: Path, job: Job) -> None:
    """Write the gold, as source 0, and every other source, in each of the forms."""
    folder.mkdir()
    for source in range(job.sources + 1):
        made = list(records(job, MISTAKES * bool(source), source))
        for form in (_events, _untriggered, _quoted, _triples, _spans, _coded, _texts):
            rows = (json.dumps(row) for document in made for row in form(document))
            (folder / f"{form.__name__[1:]}{source}.jsonl").write_text("\n".join(rows))


def commands(folder: Path, job: Job) -> dict[str, list[object]]:
    """Return the commands in an order in which a session is made before it is read."""

    def each(option: str, form: str) -> list[str]:
        return [f"--{option}=s{n}={folder}/{form}{n}.jsonl" for n in range(1, job.sources + 1)]

    def against_gold(form: str) -> list[str]:
        return [f"--gold=gold={folder}/{form}0.jsonl", *each("system", form)]

    def new(kind: str, *given: str) -> list[object]:
        return ["new", kind, folder / "session", *given, "--judge", "me"]

    texts, model = f"--documents={folder}/texts0.jsonl", "--model=blank:en"
    spans, events, everything = (
        each("annotator", "spans"),
        each("annotator", "events"),
        "--per-code=all",
    )
    labels = [f"--label=Type{number}" for number in range(job.labels)]
    return {
        "new events": new("events", *each("system", "events"), everything),
        "report": ["report", folder / "judged"],
        "export": ["export", folder / "judged", "gold", "-o", folder / "gold.jsonl", "--force"],
        "new events, CAMEO": new("events", *each("system", "coded"), texts, everything),
        "new events, quoted": new("events", *each("system", "quoted"), everything),
        "new events, triples": new("events", *each("system", "triples"), everything),
        "recall": ["recall", *against_gold("coded"), texts],
        "score events": ["score", "events", *against_gold("events")],
        "score events, no triggers": ["score", "events", *against_gold("untriggered")],
        "score events, quoted": ["score", "events", *against_gold("quoted")],
        "score events, triples": ["score", "events", *against_gold("triples")],
        "score spans": ["score", "spans", *against_gold("spans")],
        "agree": ["agree", *spans, model],
        "agree on events": ["agree", *events],
        "new spans": new("spans", *spans, model),
        "new curation": new("curation", *spans, model),
        "new curation of events": new("curation", *events),
        "new coding": new("coding", texts, *labels, model),
    }


def call(words: Sequence[object]) -> None:
    """Run a command in this process, with no parse cached."""
    sys.argv = ["adjudica", *map(str, words)]
    with (
        TemporaryDirectory() as cache,
        redirect_stdout(StringIO()),
        redirect_stderr(StringIO()) as errors,
    ):
        os.environ["XDG_CACHE_HOME"] = cache
        try:
            cli.main()
        except SystemExit as ending:
            if ending.code:
                raise RuntimeError(errors.getvalue()) from None


def judge_all(path: Path) -> None:
    session = open_session(path)
    verdicts = random.Random(1).choices(session.kind.verdicts[:2], [4, 1], k=len(session.items))
    store_decisions(
        session, [(item, "me", Answer(v)) for item, v in zip(session.items, verdicts, strict=True)]
    )


def seconds_in_fork(work: Callable[[], None]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    process = get_context("fork").Process(target=work)
    process.start()
    process.join()
    assert process.exitcode == 0
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(name: str, folder: Path, job: Job, run: Callable) -> float:
    """Return the cost of one command. `report` and `export` read a session that is all judged."""
    words = commands(folder, job)
    if name in ("report", "export") and not (folder / "judged").exists():
        run(partial(call, words["new events"]))
        run(partial(judge_all, (folder / "session").rename(folder / "judged")))
    seconds = run(partial(call, words[name]))
    shutil.rmtree(folder / "session", ignore_errors=True)
    return seconds


def row(name: str, cost: Callable[..., float]) -> str:
    """Measure one command on every job, each given to `cost` by its title."""

    def steady(title: str) -> float:
        costs = [cost(title)]
        while sum(costs) < LEAST_SECONDS:
            costs.append(cost(title))
        return median(costs)

    cost("least", run=lambda work: work())
    seconds = {title: steady(title) for title in ("least", "base", *PARTS, "Novel")}
    least, base = seconds["least"], seconds["base"]
    ratios = [
        (seconds["Documents"] - least) / (base - least),
        (seconds["Length"] - least) / (base - least),
        seconds["People"] / base,
        seconds["Labels"] / base,
        (seconds["Novel"] - least) / (seconds["Documents"] - least),
    ]
    cells = [f"{least:.2f} s", f"{base:.2f} s", *(f"{ratio:.1f}x" for ratio in ratios)]
    return line(name + " *" * (name in BY_PAIRS), cells)


def line(name: str, cells: Sequence[str]) -> str:
    return f"{name:<26}" + "".join(f"{cell:>10}" for cell in cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = list(commands(Path(), Job(1)))
    parser.add_argument("--documents", type=int, default=200, help="in the base job")
    parser.add_argument("--commands", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    base = Job(arguments.documents)
    jobs = {title: replace(base, **{n: 10 * getattr(base, n)}) for title, n in PARTS.items()}
    jobs["Novel"] = replace(base, documents=1, sentences=10 * base.documents * base.sentences)
    print(LEGEND, line("", ["Ten events", "Base", *jobs]), sep="\n")
    jobs |= {"base": base, "least": Job(10, sentences=1)}
    with TemporaryDirectory() as folder:
        for title, job in jobs.items():
            seconds_in_fork(partial(write, Path(folder, title), job))

        def cost(name: str, title: str, run: Callable = seconds_in_fork) -> float:
            return measure(name, Path(folder, title), jobs[title], run)

        for name in arguments.commands:
            print(row(name, partial(cost, name)), flush=True)


if __name__ == "__main__":
    main()
