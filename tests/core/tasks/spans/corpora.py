"""Small corpora written to disk, with parses in which a word in capitals is a head."""

import json

from adjudica.compare.corpus import SpanSources
from adjudica.reports.formats import to_json
from adjudica.session.create import Team
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.records import Answer
from adjudica.session.study import load_study
from adjudica.tasks.spans.build import create_span_session
from adjudica.tasks.spans.report import score


def marked(text, *quotes, label="Event"):
    """Spans for the first place of each quote."""
    return [
        {"start": text.index(quote), "end": text.index(quote) + len(quote), "label": label}
        for quote in quotes
    ]


def write_spans(folder, texts, annotators):
    """`annotators` gives each one's spans by document. A string is a quote from the text."""
    paths = {}
    for name, documents in annotators.items():
        lines = []
        for doc_id, spans in documents.items():
            text = texts[doc_id]
            spans = [marked(text, span)[0] if isinstance(span, str) else span for span in spans]
            lines.append(json.dumps({"doc_id": doc_id, "text": text, "spans": spans}) + "\n")
        paths[name] = [folder / f"{name}.jsonl"]
        paths[name][0].write_text("".join(lines))
    return paths


def tree(sentence):
    nodes = "".join(
        f'<node begin="{n}" rel="{"hd" if word.isupper() else "mod"}" word="{word}"/>'
        for n, word in enumerate(sentence.split())
    )
    return f'<alpino_ds><node rel="top">{nodes}</node></alpino_ds>'


def sources(folder, texts, annotators, **options):
    """Each line of a text is a sentence, and spaces divide its tokens."""
    parses = folder / "parses"
    parses.mkdir(exist_ok=True)
    for doc_id, text in texts.items():
        trees = "".join(map(tree, text.splitlines()))
        (parses / f"{doc_id}.xml").write_text(f"<treebank>{trees}</treebank>")
    return SpanSources(write_spans(folder, texts, annotators), parses=parses, **options)


def session_of(folder, given, name="session", **options):
    team = Team(["ann", "bob"], double=1.0)
    return create_span_session(folder / name, given, team, **{"seed": 1, **options}).session


def judge(session, is_match, who="ann"):
    """Decide each item for which `is_match` gives True or False."""
    said = ((item.id, is_match(item)) for item in session.items.values())
    verdicts = {True: Answer("match"), False: Answer("no-match")}
    store_decisions(session, [(item, who, verdicts[s]) for item, s in said if s is not None])


def figures(session):
    return to_json(score(load_study(session)))


def scored(data, name, threshold=None):
    [found] = [m for m in data["matchers"] if (m["name"], m["threshold"]) == (name, threshold)]
    return found
