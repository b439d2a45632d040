"""Counts by document from real corpora, taken through the public API."""

import csv
import json
import warnings
from collections import defaultdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import adjudica

DATA = Path(__file__).parents[2] / "shared/data"


def document_counts(score, documents):
    """Return each score's matched, predicted and gold, with a row for each document.

    `score` scores a list of documents. A key is a path in its JSON, such as ("ge", "template").
    A gold with no events is refused, so each document is scored beside the first, which has some.
    """
    counts = defaultdict(lambda: np.zeros((len(documents), 3), np.intp))

    def collect(node, path, row):
        if "matched" in node:
            counts[path][row] = node["matched"], node["predicted"], node["gold"]
        for name, child in node.items():
            if isinstance(child, dict):
                collect(child, (*path, name), row)

    for row, document in enumerate(documents):
        # Two documents seldom share all the names of types and roles.
        with warnings.catch_warnings(action="ignore"):
            collect(score([documents[0], document] if row else [document])["systems"], (), row)
    for rows in counts.values():
        rows[1:] -= rows[0]
    return dict(counts)


def _json_lines(name):
    return [json.loads(line) for line in (DATA / name).read_text("utf-8").splitlines()]


def _score_rows(gold, systems, key, **options):
    def score(ids):
        def select(rows):
            return [row for row in rows if row[key] in ids]

        selected = {name: select(rows) for name, rows in systems.items()}
        return adjudica.score_events(gold={"gold": select(gold)}, systems=selected, **options)

    return document_counts(score, list(dict.fromkeys(row[key] for row in gold)))


@cache
def llm():
    """Return the counts of two language models' triggers in 20 documents of WikiEvents."""
    gold, *outputs = (
        _json_lines(f"events/llm/wikievents_{name}.jsonl") for name in ("gold", "llama", "qwen")
    )
    systems = dict(zip(("llama", "qwen"), outputs, strict=True))
    fields = {"code": "pred_type", "trigger": "pred_trigger"}
    columns = {f"{name}:{field}": fields[field] for name in systems for field in fields}
    return _score_rows(gold, systems, "doc_id", columns=columns)


@cache
def casie():
    """Return the counts of predictions that a script made from the gold of 40 windows of CASIE."""
    gold, system = (_json_lines(f"events/textee_casie{end}.jsonl") for end in ("", "_perturbed"))
    return _score_rows(gold, {"perturbed": system}, "wnd_id")


@cache
def muc4():
    """Return the counts of three systems' templates in MUC-4's 200 test documents."""
    files = {"dygie": "dygie_muc_preds.out", "ge": "ge_output.json", "nyu": "nyu_output.json"}
    outputs = {n: json.loads((DATA / "events/muc4" / f).read_bytes()) for n, f in files.items()}
    with TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{name}.json") for name in files}

        def score(ids):
            for name, path in paths.items():
                path.write_text(json.dumps({doc_id: outputs[name][doc_id] for doc_id in ids}))
            return adjudica.score_events(gold={"gold": paths["ge"]}, systems=paths)

        return document_counts(score, list(outputs["ge"]))


@cache
def polnear():
    """Return the counts of two annotators' spans against a third's, in 23 PolNeAR articles."""
    folder = DATA / "spans/polnear"

    def score(names):
        files = {who.name: [who / name for name in names] for who in sorted(folder.iterdir())}
        return adjudica.score_spans(gold={"gold": files.pop("4b22")}, systems=files)

    return document_counts(score, sorted(path.name for path in folder.glob("4e07/*.ann")))


@cache
def clausie():
    """Return each system's triples, as a sentence's number, a triple's and the human verdict."""
    fields = "subject", "relation", "object"
    with (DATA / "judged/clausie/verdicts.csv").open(encoding="utf-8", newline="") as file:
        verdicts = {
            (row["doc_id"], *map(row.get, fields)): (int(row["doc_id"]), n, int(row["verdict"]))
            for n, row in enumerate(csv.DictReader(file))
        }
    return {
        name: np.array(
            sorted(
                {
                    verdicts[row["doc_id"], *map(triple.get, fields)]
                    for row in _json_lines(f"judged/clausie/{name}.jsonl")
                    for triple in row["triples"]
                }
            )
        )
        for name in ("clausie", "ollie", "reverb", "textrunner", "woe_parse")
    }


@cache
def nq301():
    """Return a row for each answer: its question's number, the human verdict and GPT-4's."""
    with (DATA / "judged/nq301.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    questions = np.unique([row["question"] for row in rows], return_inverse=True)[1]
    verdicts = [[row[judge] == "yes" for judge in ("people", "model")] for row in rows]
    return np.column_stack([questions, verdicts])
