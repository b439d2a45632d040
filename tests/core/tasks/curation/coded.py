"""Small coding sessions, whose events are given by their words."""

import adjudica

TEXTS = {
    "port": "President Voss spoke in Tilo. He accused the rebels. The rebels shelled the port.",
    "calm": "Nothing happened in Orun.",
    "late": "Police arrested students.",
}


def event(code, source, target, text=TEXTS["port"], refers=None, **others):
    """Each role takes the last place of its words."""

    def place(words):
        return {"text": words, "start": (at := text.rindex(words)), "end": at + len(words)}

    roles = {"source": source, "target": target, **others}
    arguments = [{"role": role, **place(words)} for role, words in roles.items()]
    arguments[0] |= {"antecedent": place(refers)} if refers else {}
    return {"type": code, "arguments": arguments}


ACCUSE = event("112", "He", "the rebels", refers="President Voss", location="Tilo")
SHELL, SHELL_ALL = (event("194", "The rebels", port) for port in ("port", "the port"))
SPEAK = event("051", "President Voss", "Tilo")
ARREST = event("173", "Police", "students", TEXTS["late"])
FOUND = {
    "ann": {"port": [ACCUSE, SHELL, SPEAK], "calm": []},
    "bob": {"port": [ACCUSE, SHELL_ALL], "calm": [], "late": [ARREST]},
}


def coding(name="coding", found=FOUND, documents=TEXTS, field="events", **options):
    adjudica.new_coding(
        name, documents=documents, judges=[*found], double=1, model="blank:en", seed=1, **options
    )
    items = {row["doc_id"]: row["item"] for row in adjudica.export(name, "items")}
    rows = [
        {"item": items[doc_id], "judge": coder, "verdict": "done", field: marked}
        for coder, own in found.items()
        for doc_id, marked in own.items()
    ]
    adjudica.import_decisions(name, rows)
    return name


def lines(coder):
    return [{"doc_id": n, "text": TEXTS[n], "events": own} for n, own in FOUND[coder].items()]
