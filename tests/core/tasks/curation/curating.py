"""Small curation sessions, made from spans in memory."""

import adjudica

TEXT = "Ann Lee met Bob in New York. Then Cy left for Rome."
ANN_LEE, ANN, BOB = (0, 7, "PER"), (0, 3, "PER"), (12, 15, "PER")
NEW_YORK, NEW_YORK_ORG = (19, 27, "LOC"), (19, 27, "ORG")
CY, ROME = (34, 36, "PER"), (46, 50, "LOC")
TWO = {"xena": [ANN_LEE, BOB, NEW_YORK, CY], "yuri": [ANN, BOB, NEW_YORK_ORG, ROME]}
STORY = "Ann Lee met Bo in New York."


def row(spans, doc_id="d", text=TEXT):
    spans = [{"start": start, "end": end, "label": label} for start, end, label in spans]
    return {"doc_id": doc_id, "text": text, "spans": spans}


def make(path, marked=TWO, judges=("kim",), **options):
    annotators = {name: [row(spans)] for name, spans in marked.items()}
    return adjudica.new_curation(path, annotators=annotators, judges=judges, seed=1, **options)


def site_at(path, start):
    items = adjudica.export(path, "items")
    return next(i for i in items if any(s["start"] == start for v in i["versions"] for s in v))


def taking(path, annotator, judge="kim"):
    """The decisions that take one annotator's version of every site."""
    return [
        {"item": item["item"], "judge": judge, "verdict": str(number)}
        for item in adjudica.export(path, "items")
        for number, names in enumerate(item["annotators"], 1)
        if annotator in names
    ]


def gold(path):
    return [(each["start"], each["end"], each["label"]) for each in adjudica.export(path, "gold")]


def brat_session(folder, options=None, text=STORY, **files):
    """A session of one document, from each annotator's .ann file."""
    for name, content in files.items():
        (folder / name).mkdir()
        (folder / name / "d.ann").write_text(content)
        (folder / name / "d.txt").write_text(text)
    annotators = {name: folder / name for name in files}
    adjudica.new_curation(
        folder / "s", annotators=annotators, judges="kim", seed=1, **options or {}
    )
    return folder / "s"


def exported(session, **options):
    """The .ann file that such a session's gold comes to."""
    adjudica.export(session, "corpus", output=session.with_name("gold"), **options)
    return (session.with_name("gold") / "d.ann").read_text()
