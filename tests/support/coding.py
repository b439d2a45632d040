"""A scripted coder in a pseudo-terminal, and a long document to code."""

import json
import random
import re
import time
from collections import Counter
from pathlib import Path

import adjudica
from adjudica.model.event import DYAD, Argument
from adjudica.model.span import Span
from adjudica.session.judging.desk import Desk
from adjudica.tasks.coding.draft import CoderDraft
from adjudica.tasks.kinds import open_session
from tests.support.terminal import ADJUDICA, Terminal

SENTENCES = Path(__file__).parents[3] / "shared/data/events/PLOVER_GSR_CAMEO.txt"
ENTER, TAB, DOWN = "\r", "\t", "\x1b[B"
_IN_ORDER = "AGREE CONSULT SUPPORT COOPERATE AID RETREAT INVESTIGATE DEMAND DISAPPROVE REJECT"
_IN_ORDER += " THREATEN PROTEST MOBILIZE SANCTION COERCE ASSAULT FIGHT"
CAMEO = {name: f"{n:02}" for n, name in enumerate(_IN_ORDER.split(), 3)} | {"CONCEDE": "08"}


def sentences(most=None):
    """Those whose first source and first target stand in the text as whole words."""
    by_id = {}
    for row in json.loads(SENTENCES.read_text("utf-8")):
        text = row.get("text", "").strip()
        actors = [_first_actor(row.get(role)) for role in DYAD]
        places = [re.search(rf"\b{re.escape(words)}(?!\w)", text) for words in actors if words]
        if len(places) == 2 and all(places):
            by_id[row["id"]] = text, row["event"], [place.span() for place in places]
    return dict(list(by_id.items())[:: len(by_id) // (most or len(by_id))])


def _first_actor(listed):
    first = listed[0] if listed and isinstance(listed, list) else listed
    return first.get("actorText") if isinstance(first, dict) else first


class Coder:
    """Presses one key at a time, and looks at the screen in between."""

    def __init__(self, terminal):
        self.terminal, self.keys = terminal, 0

    def press(self, keys, then):
        self.keys += len(keys)
        self.terminal.send("".join(keys))
        self.terminal.wait_for(then)
        self.terminal.settle(0.03)

    def pick_by_number(self, name):
        self.press(name.split()[0], f"> {name[:60]}")

    def pick_by_words(self, name, words):
        """Type until the type is first or second, or the words run out. Then move down to it."""
        query = ""
        for letter in " ".join(words):
            if self._row_of(name) in (0, 1):
                break
            self.press(letter, f"Which type? {(query := query + letter)}▏")
        while self._row_of(name) != 0:
            before = self.terminal.text
            self.press([DOWN], "")
            self._until(lambda: self.terminal.text != before)  # noqa: B023

    def mark(self, text, start, end, then):
        self.press(self._tag(text, start), "Enter for “")
        if f"Enter for “{text[start:end]}”" in self.terminal.text:
            self.press(ENTER, then)
            return
        last = [*re.finditer(r"[^\W_]+", text[:end])][-1]
        self.press(self._tag(text, last.start()), then)
        if last.end() < end:
            self.press(">" * (end - last.end()), then)

    @property
    def _lines(self):
        return self.terminal.text.splitlines()

    def _until(self, happened):
        deadline = time.monotonic() + 30
        while not happened():
            assert time.monotonic() < deadline, self.terminal.text
            self.terminal.read(0.05)
        self.terminal.settle(0.03)

    def _row_of(self, name):
        """How far below the cursor a type is, if it is in sight."""
        lines = self._lines
        cursor = next(n for n, line in enumerate(lines) if line.startswith(" > "))
        rows = (n for n, line in enumerate(lines) if line[3:].strip(" …") == name[:75].strip())
        return next((n - cursor for n in rows if n >= cursor), None)

    def _tag(self, text, offset):
        lines, at = self._lines, 0
        for y in range(1, 15, 2):
            at = text.index(row := lines[y][1:].rstrip(), at)
            if at <= offset < at + len(row):
                cells = self.terminal.screen.buffer[y + 1]
                first, second = cells[offset - at + 1], cells[offset - at + 2]
                return (first.data + second.data * (first[1:] == second[1:])).strip()
            at += len(row)
        raise LookupError(self.terminal.text)


def keys_an_event(folder, wanted, ontology="cameo", by_words=False):
    """The keys from `a` to the Enter that saves. What was saved is checked."""
    texts = {name: text for name, (text, _, _) in wanted.items()}
    adjudica.new_coding(folder, documents=texts, judges=["ann"], ontology=ontology, seed=1)
    session, chance, costs, meant = open_session(folder), random.Random(1), [], {}
    kind = session.kind
    rarity = Counter(w for code in kind.ontology.code_list for w in _words(code.label))
    with Terminal([ADJUDICA, "judge", folder, "--as", "ann"]) as terminal:
        coder = Coder(terminal)
        for done, item in enumerate(session.items.values()):
            text, code, (source, target) = wanted[item.doc_id]
            if ontology == "cameo":
                below = [c for c in kind.ontology.code_list if c.top == CAMEO[code] != c.code]
                code = chance.choice(below).code
            terminal.wait_for(f" {done}/{len(texts)}")
            before, name = coder.keys, kind.named(code)
            coder.press("a", "Which type?")
            terminal.wait_for(" > ")
            if by_words:
                words = sorted(_words(kind.ontology.codes[code].label), key=rarity.get)
                coder.pick_by_words(name, words)
            else:
                coder.pick_by_number(name)
            coder.press([ENTER, *TAB * kind.ontology.has_roles], "The source:")
            coder.mark(text, *source, "The target:")
            coder.mark(text, *target, "Enter saves" if kind.ontology.has_roles else "The location:")
            coder.press(ENTER, "Saved as event 1.")
            costs.append(coder.keys - before)
            meant[item.doc_id] = code, [source, target]
            coder.press("d", f" {done + 1}/{len(texts)}")
    for row in adjudica.export(folder, "events", judge="ann"):
        [event] = row["events"]
        places = [(argument["start"], argument["end"]) for argument in event["arguments"]]
        assert (event["type"], places) == meant.pop(row["doc_id"]), row
    assert not meant
    return costs


def _words(label):
    return re.findall(r"\w+", label.lower())


def long_document(folder, words=5000, events=200):
    """A session of one document, in which each event was saved on its own."""
    filler = "while many of the people in the valley looked on from the hills above it"
    line = f"The rebels of North{{0}} shelled Town{{0}} at dawn, {filler} all day."
    text = " ".join(line.format(n) for n in range(-(-words // len(line.split()))))
    adjudica.new_coding(folder, documents={"long": text}, judges=["ann"], model="blank:en")
    session = open_session(folder)
    places = zip(re.finditer(r"North\d+", text), re.finditer(r"Town\d+", text), strict=True)
    with Desk(session, "ann") as desk:
        draft = CoderDraft(desk)
        for matches in list(places)[:events]:
            arguments = [
                Argument(r, m[0], Span((m.span(),))) for r, m in zip(DYAD, matches, strict=True)
            ]
            draft.revise([*draft.answer.events, session.kind.event("194", arguments, None)], 20)
    return session
