"""Small corpora, and the near-duplicate rule applied to every pair."""

import re

from adjudica.io.common.tables import Field
from adjudica.io.tables.rows import read_rows
from tests.core.tasks.events.pooling import write_rows
from tests.support.reading import file_at


def write_corpus(folder, texts, name="corpus.csv"):
    return write_rows(folder / name, [{"doc_id": key, "text": text} for key, text in texts.items()])


def rows_of(path, *columns):
    return [
        tuple(row.values())
        for _, row in read_rows(file_at(path), [Field(name) for name in columns])
    ]


def numbered(start, end):
    """A text of different words, with `end - start - 2` trigrams."""
    return " ".join(f"w{n}" for n in range(start, end))


def trigrams(text):
    words = re.findall(r"[^\W_]+", text.lower())
    return {tuple(words[i : i + 3]) for i in range(len(words) - 2)}


def brute_force(texts):
    """For each covered document: its highest cover, the trigrams they share, and all of its own."""
    sets = {key: trigrams(text) for key, text in texts.items()}
    order = sorted(texts, key=lambda key: (-len(sets[key]), -len(texts[key]), key))
    covers = {}
    for rank, key in enumerate(order):
        for other in order[:rank]:
            shared = len(sets[key] & sets[other])
            if 100 * shared > 80 * len(sets[key]):
                covers.setdefault(key, (other, shared, len(sets[key])))
    return covers
