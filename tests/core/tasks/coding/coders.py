"""Small coding sessions, and events to put into them."""

import adjudica
from adjudica.tasks.kinds import open_session

TEXTS = {
    "port": "Rebels shelled Goma. They seized the port on Monday. Rebels then left.",
    "talks": "Chile praised Peru. Peru thanked Chile.",
    "quiet": "It rained.",
}


def made(path, documents=TEXTS, judges=("ann", "bo"), double=1, **options):
    options.setdefault("model", None if "parses" in options else "blank:en")
    adjudica.new_coding(path, documents=documents, judges=judges, double=double, seed=1, **options)
    return open_session(path)


def at(doc_id, words, nth=0):
    start = -1
    for _ in range(nth + 1):
        start = TEXTS[doc_id].index(words, start + 1)
    return {"text": words, "start": start, "end": start + len(words)}


def event(code, **roles):
    return {"type": code, "arguments": [{"role": role, **own} for role, own in roles.items()]}


def finish(session, judge, what="events", **documents):
    items = {item.doc_id: item.id for item in session.items.values()}
    rows = [{"item": items[name], "verdict": "done", what: own} for name, own in documents.items()]
    return adjudica.import_decisions(session.path, rows, judge=judge)


SHELLING = event("194", source=at("port", "Rebels"), target=at("port", "Goma"))
SEIZING = event(
    "192",
    source={**at("port", "They"), "antecedent": at("port", "Rebels")},
    target=at("port", "the port"),
    time=at("port", "Monday"),
)
