"""Random documents with as much structure as each format holds."""

import random
import re

from adjudica.io.spans.writing import WRITERS
from adjudica.model.document import Document
from adjudica.model.link import SOURCE, TARGET, End, Link
from adjudica.model.span import Span

TEXT = "Ann 🌧 Lee met Bo, who hadn't left.\nThen she [sic] told him_so at Café Öl.\nNobody came."
WORDS = [word.span() for word in re.finditer(r"\w+|🌧", TEXT)]
LAYERED = ("attributes", "relation attributes", "events", "chains")
HELD = {
    "jsonl": (*LAYERED, "several values", "nesting"),
    "webanno": LAYERED,
    "xmi": LAYERED,
    "uima-json": LAYERED,
    "label-studio": ("attributes", "several values"),
    "prodigy": (),
    "doccano": (),
}
"""What each format holds beside spans and relations."""
NAMES = {"label-studio": "gold.json"} | dict.fromkeys(["jsonl", "prodigy", "doccano"], "gold.jsonl")
_VALUES = ["true", "false", "7", "a|b;[1]*_->\\", "é & <x>"]


def output_name(key):
    return NAMES.get(key, "gold")


class Draw:
    def __init__(self, seed, key):
        self.chance, self.held = random.Random(seed), HELD[key]

    def attributes(self, kind="attributes"):
        names = self.chance.sample(["mood", "sure"], self.chance.choice([0, 0, 1, 2])) * (
            kind in self.held
        )
        names *= 1 + ("several values" in self.held and self.chance.random() < 0.3)
        return tuple(sorted({(name, self.chance.choice(_VALUES)) for name in names}))

    def span(self, labels=("PER", "Act"), has_attributes=True):
        first = self.chance.randrange(len(WORDS) - 1)
        extent = WORDS[first][0], WORDS[first + (self.chance.random() < 0.3)][1]
        return Span(
            (extent,), self.chance.choice(labels), self.attributes() if has_attributes else ()
        )

    def link(self, spans, links):
        kinds = ["relation", *["event"] * ("events" in self.held)]
        first, *others = self.chance.sample(spans, 3)
        if "nesting" in self.held and links and self.chance.random() < 0.3:
            others[0] = self.chance.choice(links)
        if self.chance.choice(kinds) == "relation":
            ends = End(SOURCE, first), End(TARGET, others[0])
            return Link(
                "relation",
                self.chance.choice(["knows", "in"]),
                ends,
                self.attributes("relation attributes"),
            )
        slots = [
            End(self.chance.choice(["who", "to;", ""]), filler, self.chance.choice(["", "args"]))
            for filler in others[: self.chance.randint(1, 2)]
        ]
        return Link("event", first.label, ()).with_ends([End("", first), *slots])

    def chains(self):
        members = sorted(
            {self.span(("Mention",), False) for _ in range(self.chance.choice([0, 3, 5]))}
        )
        for part in (members[::2], members[1::2]) if "chains" in self.held else ():
            ends = [End(self.chance.choice(["", "same"]), member) for member in part[:-1]]
            if ends:
                yield Link("chain", "Coreference", (*ends, End("", part[-1])))


def random_versions(seed, key, count=2):
    """Return annotators' versions of one document, which share some spans and links."""
    draw = Draw(seed, key)
    chance = draw.chance
    pool = sorted({draw.span() for _ in range(9)})
    pool += [Span(s.ranges, s.label, draw.attributes()) for s in pool[:3]]
    shared = [*draw.chains()]
    for _ in range(3):
        shared.append(draw.link(sorted({*pool}), []))
    versions = []
    for _ in range(count):
        links = [x for x in shared if chance.random() < 0.6]
        if not any(x.kind == "chain" for x in links):
            links += draw.chains()
        spans = {*chance.sample(pool, 5), *(s for x in links for s in x.spans)}
        for _ in range(chance.randint(0, 3)):
            if len(plain := sorted(s for s in spans if s.label != "Mention")) > 2:
                links.append(draw.link(plain, [x for x in links if x.kind != "chain"]))
        versions.append(Document("d", TEXT, spans=(*sorted(spans),), links=(*sorted({*links}),)))
    return versions


def write_new(document, key, folder):
    """Write a document in a format, and return the file or folder."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / output_name(key)
    if WRITERS[key].one_document:
        path.mkdir()
    WRITERS[key].write(path, [document])
    return path


def structure(document):
    return sorted(document.spans), sorted(document.links)
