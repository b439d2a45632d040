"""Made-up documents with an event of two arguments in each sentence."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

ENDING = "on a Monday, according to the people who live there. "


@dataclass(frozen=True)
class Job:
    documents: int
    sentences: int = 5
    """The length of a document."""
    sources: int = 2
    """The number of systems, or of annotators."""
    labels: int = 5


def records(job: Job, mistakes: float, seed: int) -> Iterator[dict]:
    """Yield one source's records. Every source has the same texts.

    A share of `mistakes` of the events have a wrong type, and as many an argument cut short.
    """
    rng = random.Random(seed)
    for number in range(job.documents):
        sentences, events, at = [], [], 0
        for place in range(number * job.sentences, (number + 1) * job.sentences):
            words, parts = [f"Group {place}", "attacked", f"the town of Place{place}"], []
            for word in words:
                cut = 4 * (word.startswith("the") and rng.random() < mistakes)
                parts.append({"text": word[cut:], "start": at + cut, "end": at + len(word)})
                at += len(word) + 1
            sentences.append(" ".join([*words, ENDING]))
            at += len(ENDING)
            kind = f"Type{(place + (rng.random() < mistakes)) % job.labels}"
            arguments = [{"role": "Agent", **parts[0]}, {"role": "Place", **parts[2]}]
            events.append({"type": kind, "trigger": parts[1], "arguments": arguments})
        yield {"doc_id": f"d{number}", "text": "".join(sentences), "events": events}
