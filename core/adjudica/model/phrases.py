"""The noun phrases of a dependency tree: a noun, what leads up to it, and the rest of its name."""

from collections.abc import Sequence

from adjudica.model.heads import Node

_NOUNS = {"NOUN", "PROPN", "PRON"}
_LEADING = {"det", "predet", "amod", "compound", "nummod", "nmod", "poss"}
_TRAILING = {"flat", "fixed", "goeswith", "nummod"}


def phrase_lengths(nodes: Sequence[Node]) -> list[int]:
    """For each word, that of the longest phrase which opens with it, or 0."""
    children: list[list[int]] = [[] for _ in nodes]
    for index, node in enumerate(nodes):
        if node.parent is not None:
            children[node.parent].append(index)

    def start(index: int) -> int:
        while earlier := [n for n in children[index] if n < index and leads(n, index)]:
            index = earlier[0]
        return index

    def leads(own: int, head: int) -> bool:
        node = nodes[own]
        is_of_modifier = node.relation in ("advmod", "npadvmod") and nodes[head].pos not in _NOUNS
        return node.relation in _LEADING or (is_of_modifier and head - own < 3)

    lengths = [0] * len(nodes)
    for index, node in enumerate(nodes):
        if node.pos in _NOUNS:
            last = max([index, *(n for n in children[index] if nodes[n].relation in _TRAILING)])
            first = start(index)
            lengths[first] = max(lengths[first], last + 1 - first)
    return lengths
