"""Curate four novels to their authors' gold in a pseudo-terminal, and count the keys.

python -m benchmarks.curating [FOLDER]

The keys are those of a curator who knows the answer, so they are a floor.
"""

import json
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from adjudica.base.text import printable
from adjudica.io.options import ReadOptions
from adjudica.model.span import Span
from adjudica.session.judging.editor import EditedSpan
from adjudica.tasks.curation.editor import GoldEditor
from adjudica.tasks.curation.gold import IdenticalSites
from adjudica.tasks.curation.kind import EDITED, CurationAnswer, chosen_version
from adjudica.tasks.kinds import open_session
from adjudica.text.lookup import Lookup
from benchmarks.measure import run, show
from tests.support.reading import read_spans
from tests.support.terminal import ADJUDICA, Terminal

NOVELS = Path(__file__).parents[2] / "shared/data/spans/novels"
TAB, ENTER, DOWN = "\t", "\r", "\x1b[B"
MOVES = {
    ("start", "word"): "[]",
    ("start", "character"): "{}",
    ("end", "word"): ("\x1b[D", "\x1b[C"),
    ("end", "character"): "<>",
}


class Curator:
    """Presses keys, and keeps its own editor in step with that on the screen."""

    def __init__(self, terminal, session, gold):
        self.terminal, self.session, self.gold, self.keys = terminal, session, gold, 0
        self.labels = list(session.kind.scheme.labels)
        agreed = session.kind.scheme.documents
        self.editors = {
            name: GoldEditor(session.documents[name], tuple(map(EditedSpan, document.spans)))
            for name, document in agreed.items()
        }
        self.wanted = dict.fromkeys(session.items, ())
        for name, spans in gold.items():
            sites = [item for item in session.items.values() if item.doc_id == name]
            for span in sorted(spans - {*agreed[name].spans}):
                if on := [item for item in sites if span.overlaps(Span((item.content.extent,)))]:
                    self.wanted[on[0].id] += (span,)

    def press(self, keys):
        self.keys += len(keys)
        self.terminal.send("".join(keys))

    def sites(self, repeat):
        """The keys that each site took. A `*` counts for the first of the sites that it decides."""
        items, costs = self.session.items, {}
        twins = IdenticalSites(items.values())
        for item in items.values():
            if item.id in costs:
                continue
            before, answer = self.keys, self.decide(item)
            costs[item.id] = self.keys - before
            alike = [*twins.repeating(item, answer, lambda name: name not in costs)]
            right = (
                chosen_version(items[name], answer) == self.wanted[name]
                for name, answer, _ in alike
            )
            if repeat and alike and all(right):
                self.press("*")
                for place, (name, _, _) in enumerate(alike):
                    self.note(items[name])
                    costs[name] = int(place == 0)
            self.terminal.wait_for(f" {len(costs)}/{len(items)}")
        return list(costs.values())

    def note(self, item):
        self.editors[item.doc_id] = self.editors[item.doc_id].take(item.id, self.wanted[item.id])

    def decide(self, item):
        wanted, versions = self.wanted[item.id], item.content.versions
        answer = self.session.kind.validate(item, CurationAnswer(EDITED, wanted))
        if answer.verdict == EDITED:
            usual = next(filter(None, versions))
            best = min(filter(None, versions), key=lambda v: (_distance(v, wanted), v != usual))
            self.press("e" if best == usual else f"e{versions.index(best) + 1}")
            self.edit(self.editors[item.doc_id].take(item.id, best), item.id, best, wanted)
            self.press(ENTER)
        else:
            self.press(answer.verdict if answer.verdict.isdecimal() else "x")
        self.note(item)
        return answer

    def amend(self):
        """Change what is still wrong, a document at a time. Returns how many spans differed."""
        count = 0
        for name, editor in self.editors.items():
            has = {piece.span for piece in editor.pieces}
            wrong, missing = sorted(has - self.gold[name]), sorted(self.gold[name] - has)
            if wrong or missing:
                self.press(f"d{name}{ENTER}")
                self.terminal.wait_for("The gold so far")
                self.edit(editor.select(None), "", wrong, missing)
                self.press(ENTER)
                self.terminal.wait_for("Saved.")
                self.press("q")
                self.terminal.wait_for("All done")
            count += len(wrong) + sum(not any(map(new.overlaps, wrong)) for new in missing)
        return count

    def edit(self, editor, owner, spans, wanted):
        missing = [span for span in wanted if span not in spans]
        for span in (span for span in spans if span not in wanted):
            editor = self.select(editor, EditedSpan(span, owner))
            if target := next(filter(span.overlaps, missing), None):
                missing.remove(target)
                editor = self.reshape(editor, target)
            else:
                self.press("x")
                editor = editor.drop()
        for span in missing:
            self.find(editor.text, span)
            self.press("a" + self.label_keys(span.label))
            editor = editor.add(EditedSpan(span, owner))

    def select(self, editor, piece):
        if editor.current == piece:
            return editor
        if editor.current and editor.select_next(1).current == piece and piece.owner:
            self.press(TAB)
        else:
            self.find(editor.text, piece.span)
        return editor.select(piece)

    def reshape(self, editor, target):
        for side, edge in enumerate(("start", "end")):
            while gap := target.extent[side] - editor.current.span.extent[side]:
                by = 1 if gap > 0 else -1
                moved = editor.move_edge(edge, by)
                left = (target.extent[side] - moved.current.span.extent[side]) * by
                unit = "word" if moved is not editor and left >= 0 else "character"
                self.press([MOVES[edge, unit][by > 0]])
                editor = editor.move_edge(edge, by, unit)
        if editor.current.span.label != target.label:
            self.press("r" + self.label_keys(target.label))
        return editor.relabel(target.label)

    def label_keys(self, label):
        for size in range(len(label)):
            if [self.labels[n] for n in Lookup(self.labels).find(label[:size])[:1]] == [label]:
                return label[:size] + ENTER
        return label + ENTER

    def find(self, text, span):
        """Type the words, and go down the list until the line has the right ones around them."""
        start, end = span.extent
        query = " ".join(text[start:end].split())
        self.press(f"/{query}")
        self.terminal.wait_for("Find words")
        self.terminal.wait_for(f" {query}  ")
        line = printable(f"> {text[max(start - 30, 0) : start]:>30}«{text[start:end]}»")
        for _ in range(200):
            with suppress(TimeoutError):
                self.terminal.wait_for(line[:70], 0.5)
                return self.press(ENTER)
            self.press([DOWN])
        raise LookupError(query)


def _distance(version, wanted):
    misplaced = {span.ranges for span in version} ^ {span.ranges for span in wanted}
    return len(misplaced) + len({*version} ^ {*wanted})


def curate(novels, path, repeat):
    """Returns the keys of each site, the other changes and their keys, and the size of the gold."""
    annotators = [f"--annotator={name}={novels / name}" for name in ("first", "second")]
    options = ["--column", "tag=ner", "--judge", "kim", "--seed", "1"]
    run([ADJUDICA, "new", "curation", path, *annotators, *options])
    final = read_spans({"final": [novels / "final"]}, [], ReadOptions(columns={"tag": "ner"}))
    gold = {name: set(spans) for name, spans in final.spans["final"].items()}
    session = open_session(path)
    with Terminal([ADJUDICA, "judge", path, "--as", "kim"]) as terminal:
        terminal.wait_for(f" 0/{len(session.items)}")
        terminal.settle(0.3)
        curator = Curator(terminal, session, gold)
        costs = curator.sites(repeat)
        changes = curator.amend()
        terminal.send("q")
        terminal.finish()
    run([ADJUDICA, "export", path, "gold", "-o", exported := path.with_suffix(".jsonl")])
    made = defaultdict(set)
    for row in map(json.loads, exported.read_text().splitlines()):
        made[row["doc_id"]].add(Span(((row["start"], row["end"]),), row["label"]))
    assert made == gold, {name: made[name] ^ spans for name, spans in gold.items()}
    return costs, changes, curator.keys - sum(costs), sum(map(len, made.values()))


def main():
    novels = Path(sys.argv[1]) if sys.argv[1:] else NOVELS
    with TemporaryDirectory() as folder:
        for name, repeat in (("without", False), ("with", True)):
            costs, changes, keys, spans = curate(novels, Path(folder, name), repeat)
            show(f"{name} *: spans, equal to the authors' gold", f"{spans}", "892")
            show(f"  keys for {len(costs)} sites", f"{sum(costs)}", "")
            show("  a site: mean, median", f"{mean(costs):.2f}, {median(costs):g}", "")
            show("  one key or none", f"{mean(cost <= 1 for cost in costs):.1%}", "")
            show("  no key", f"{costs.count(0)}", "")
            show("  the worst site", f"{max(costs)}", "")
            show(f"  keys for {changes} changes outside the sites", f"{keys}", "")


if __name__ == "__main__":
    main()
