"""Made-up news: six sentences a document, with the repetition that makes real news hard to dedupe.

Words follow Zipf's law and come mostly in stock phrases, which do too, so unrelated documents
share trigrams and share more of them as the corpus grows.
"""

import csv
import random
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

WORDS = 100_000
PHRASES = 300_000
BOILERPLATE = 200

REPRINTS = 0.15
"""Copies of an earlier story, lightly edited. A story that was copied is likelier to be again."""
UPDATES = 0.10
"""Earlier stories with one to three new sentences, which fall on both sides of the threshold."""
NOTICES = 0.02
"""One market report with other figures. Each new one overlaps every one before it."""


class Newsroom:
    def __init__(self, seed: int = 1) -> None:
        self.chance = chance = random.Random(seed)
        self.zipf = list(accumulate(1 / (rank + 2.7) for rank in range(PHRASES)))
        self.word_zipf = self.zipf[:WORDS]
        letters = "eeeettaaooiinnsshrrdlcumwfgypb"
        self.vocabulary = [
            "".join(chance.choices(letters, k=2 + rank.bit_length() // 3)) for rank in range(WORDS)
        ]
        self.phrases = [" ".join(self.words(chance.randint(2, 6))) for _ in range(PHRASES)]
        self.boilerplate = [self.sentence() for _ in range(BOILERPLATE)]
        self.report = [self.sentence() for _ in range(6)]

    def words(self, count: int) -> list[str]:
        return self.chance.choices(self.vocabulary, cum_weights=self.word_zipf, k=count)

    def sentence(self) -> str:
        parts = self.chance.choices(
            self.phrases, cum_weights=self.zipf, k=self.chance.randint(3, 8)
        )
        parts += self.words(3)
        self.chance.shuffle(parts)
        return " ".join(parts).capitalize() + "."

    def story(self) -> list[str]:
        """Half of the stories end in one or two sentences of a publisher's boilerplate."""
        closing = self.chance.choices(
            self.boilerplate,
            cum_weights=self.zipf[:BOILERPLATE],
            k=self.chance.choice((0, 0, 1, 2)),
        )
        return [self.sentence() for _ in range(6 - len(closing))] + closing

    def reprint(self, story: list[str]) -> list[str]:
        story = story.copy()
        for place in self.chance.sample(range(6), self.chance.randint(0, 3)):
            words = story[place].split()
            words[self.chance.randrange(1, len(words) - 1)] = self.words(1)[0]
            story[place] = " ".join(words)
        return story

    def update(self, story: list[str]) -> list[str]:
        return ([self.sentence() for _ in range(self.chance.randint(1, 3))] + story)[:6]

    def notice(self) -> list[str]:
        def figure() -> int:
            return self.chance.randrange(1000)

        return [f"At {figure()} {line[:-1].lower()} {figure()}." for line in self.report]

    def documents(self, count: int) -> Iterator[str]:
        stories = [self.story()]
        for _ in range(count):
            luck = self.chance.random()
            if luck < NOTICES:
                yield " ".join(self.notice())
                continue
            if luck < NOTICES + REPRINTS:
                stories.append(self.reprint(self.chance.choice(stories)))
            elif luck < NOTICES + REPRINTS + UPDATES:
                stories.append(self.update(self.chance.choice(stories)))
            else:
                stories.append(self.story())
            yield " ".join(stories[-1])


def write_news(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["doc_id", "text"])
        writer.writerows((f"story-{n:08}", t) for n, t in enumerate(Newsroom().documents(count)))
