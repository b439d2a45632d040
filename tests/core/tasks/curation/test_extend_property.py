"""Extending a session and then deciding gives the gold of a fresh session with the same choices."""

import json
import random

import pytest

import adjudica

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.base.errors.AdjudicaWarning")


class Team:
    """Annotators' marks on words that are all different, so a site can be named by its words."""

    def __init__(self, seed, of_events):
        self.rng, self.of_events = random.Random(seed), of_events
        self.texts, self.marks, self.serial = {}, {"ann": {}, "bob": {}}, 0
        for _ in range(3):
            self.add_document()

    def word(self):
        self.serial += 1
        return f"w{self.serial}" + "x" * self.rng.randrange(4)

    def mark(self, doc_id):
        """Return a first and a last word, a label, an attribute's value and a word to link to."""
        words, rng = self.texts[doc_id], self.rng
        first = rng.randrange(len(words) - 1)
        last, other = words[first + rng.randrange(2)], rng.choice([None, rng.choice(words)])
        return words[first], last, rng.choice("AB"), rng.choice([None, None, "low"]), other

    def add_document(self):
        doc_id = f"d{len(self.texts)}"
        self.texts[doc_id] = [self.word() for _ in range(40)]
        common = [self.mark(doc_id) for _ in range(10)]
        for own in self.marks.values():
            own[doc_id] = [m for m in common if self.rng.random() < 0.7] + [self.mark(doc_id)]
        return {(who, doc_id) for who in self.marks}

    def add_annotator(self):
        copied = self.marks["ann"].items()
        own = {d: [*marks[1:], *(self.mark(d) for _ in range(6))] for d, marks in copied}
        self.marks[who := f"new{len(self.marks)}"] = own
        return {(who, doc_id) for doc_id in own}

    def correct_marks(self):
        who, doc_id = self.rng.choice([*self.marks]), self.rng.choice([*self.texts])
        self.marks[who][doc_id] = [*self.marks[who][doc_id][2:], self.mark(doc_id)]
        return {(who, doc_id)}

    def correct_text(self):
        words = self.texts[doc_id := self.rng.choice([*self.texts])]
        words.insert(self.rng.randrange(len(words)), self.word())
        old, new = self.rng.choice(words), self.word()
        words[words.index(old)] = new
        for own in self.marks.values():
            own[doc_id] = [tuple(new if w == old else w for w in mark) for mark in own[doc_id]]
        return {(who, doc_id) for who in self.marks}

    def text(self, doc_id):
        return " ".join(self.texts[doc_id]) + " ."

    def row(self, who, doc_id):
        text = self.text(doc_id)

        def at(first, last):
            end = text.index(f"{last} ") + len(last)
            return {
                "start": (start := text.index(f"{first} ")),
                "end": end,
                "text": text[start:end],
            }

        spans, links, events = [], [], []
        for first, last, label, degree, other in dict.fromkeys(self.marks[who][doc_id]):
            attributes = {"attributes": {"Degree": degree}} if degree else {}
            spans.append({"id": f"s{len(spans)}", **at(first, last), "label": label, **attributes})
            arguments = [{"role": "Agent", **at(other, other)}] if other else []
            events.append({"type": label, "trigger": at(first, last), "arguments": arguments})
            if other:
                spans.append({"id": f"s{len(spans)}", **at(other, other), "label": "C"})
                links.append({"label": "R", "source": spans[-2]["id"], "target": spans[-1]["id"]})
        marked = {"events": events} if self.of_events else {"spans": spans, "relations": links}
        return {"doc_id": doc_id, "text": text, **marked}

    def files(self, only=None):
        rows = {
            who: [self.row(who, d) for d in own if only is None or (who, d) in only]
            for who, own in self.marks.items()
        }
        return {who: own for who, own in rows.items() if own}

    def by_words(self, doc_id, value):
        """Write a version with the words of each span in place of its offsets."""
        if isinstance(value, list):
            return sorted((self.by_words(doc_id, member) for member in value), key=json.dumps)
        if not isinstance(value, dict):
            return value
        is_span = "start" in value and "ends" not in value
        words = self.text(doc_id)[value["start"] : value["end"]] if is_span else ""
        rest = (pair for pair in value.items() if pair[0] not in ("start", "end", "text"))
        return {"words": words, **{name: self.by_words(doc_id, v) for name, v in rest}}

    def sites(self, path):
        """Return each site's item under a name that no offset or id has gone into."""
        return {
            json.dumps(self.by_words(item["doc_id"], item["versions"])): item
            for item in adjudica.export(path, "items")
        }

    def decide(self, path):
        """Decide the open sites, each by a choice that depends on its words alone."""
        decided, rows = {row["item"] for row in adjudica.export(path, "decisions")}, []
        for name, item in self.sites(path).items():
            rng, versions = random.Random(name), item["versions"]
            ordered = sorted(versions, key=lambda v: json.dumps(self.by_words(item["doc_id"], v)))
            verdict = {"verdict": str(versions.index(rng.choice(ordered)) + 1)}
            if rng.random() < 0.3:
                both = json.dumps([member for version in ordered for member in version])
                verdict = {"verdict": "edited", "events" if self.of_events else "spans": both}
            if item["item"] not in decided:
                rows.append({"item": item["item"], "judge": "kim", **verdict})
        if rows:
            adjudica.import_decisions(path, rows)
        return len(rows)


def gold_and_scores(path):
    adjudica.export(path, "corpus", output=(output := path.with_suffix(".jsonl")))
    return sorted(output.read_text().splitlines()), adjudica.report(path)["annotators"]


@pytest.mark.parametrize("of_events", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_gold_is_that_of_a_fresh_session(tmp_path, seed, of_events):
    team, grown, fresh = Team(seed, of_events), tmp_path / "grown", tmp_path / "fresh"
    options = {"judges": "kim", "accept": "majority" if seed % 3 == 2 else "unanimous"}
    adjudica.new_curation(grown, annotators=team.files(), seed=seed, **options)
    team.decide(grown)
    steps = [team.add_document, team.add_annotator, team.correct_marks, *[team.correct_text] * 2]
    seen, kept = set(), 0
    for step in team.rng.sample(steps, len(steps)):
        seen |= team.sites(grown).keys()
        journal = (grown / "journals" / "imports.jsonl").read_bytes()
        counts = adjudica.extend(grown, annotators=team.files(step()))["sites"]
        assert (grown / "journals" / "imports.jsonl").read_bytes() == journal
        assert counts["kept"] == counts["decided"] == len(team.sites(grown).keys() & seen)
        assert team.decide(grown) == counts["reopened"] + counts["new"]
        kept += counts["kept"]
    assert kept > 0
    adjudica.new_curation(fresh, annotators=team.files(), seed=seed + 100, **options)
    team.decide(fresh)
    assert team.sites(grown).keys() == team.sites(fresh).keys()
    assert gold_and_scores(grown) == gold_and_scores(fresh)
    assert adjudica.check(grown)["sound"]
