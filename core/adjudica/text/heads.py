"""Finding the heads and the noun phrases of a dependency tree.

A head is a word that an Alpino tree would mark as one. Alpino marks the head of every phrase, and a
word on its own is no phrase. The rule reads the labels of Universal Dependencies and those of
spaCy's English models.
"""

from collections.abc import Sequence
from typing import NamedTuple

from adjudica.model.parse import head_marks

_ALWAYS_HEADS = {"aux", "auxpass", "cop", "case", "prep", "agent"}
_NAME_PARTS = {"fixed", "flat", "goeswith"}
_PARTICLES = {"compound", "prt"}
_NO_PHRASE = {"punct", "case", "mark", "cc", "preconj", "conj", "parataxis"}
"""Dependents that stand outside the phrase of the word that they hang on."""
_CLAUSE_DEPENDENTS = {"cop", "aux", "nsubj", "csubj", "expl", "obl", "advcl", "advmod", "iobj"}
"""Dependents that hang on the predicate under a copula, though they belong to the clause."""
_SAME_LEVEL = {"aux", "auxpass", "cop", "case", "conj", "pobj", "pcomp", "parataxis"}

_NOUNS = {"NOUN", "PROPN", "PRON"}
_LEADING = {"det", "predet", "amod", "compound", "nummod", "nmod", "poss"}
_TRAILING = {"flat", "fixed", "goeswith", "nummod"}


class Node(NamedTuple):
    """A word in a dependency tree."""

    pos: str
    """The universal part of speech."""
    relation: str
    """The dependency relation without its subtype: `obl` for `obl:arg`."""
    parent: int | None


def dependency_marks(nodes: Sequence[Node]) -> list[int]:
    """Return each word's head flags. Words that no root leads to have none."""
    children = _list_children(nodes)
    is_name_part = [_is_name_part(node, nodes) for node in nodes]
    marks = [0] * len(nodes)
    stack = [(index, 0) for index, node in enumerate(nodes) if node.parent is None]
    while stack:
        index, level = stack.pop()
        node = nodes[index]
        if is_name_part[index] and node.parent is not None:
            marks[index] = marks[node.parent]
        elif _is_head(
            node, {nodes[child].relation for child in children[index] if not is_name_part[child]}
        ):
            marks[index] = head_marks(_is_core(node), level)
        for child in children[index]:
            stack.append((child, level + (nodes[child].relation not in _SAME_LEVEL)))
    for node in nodes:
        # Parsers may fuse "Algemene Vergadering" into one expression. Its head is still the noun.
        fused = node.relation == "fixed" and node.pos == "NOUN"
        if fused and node.parent is not None and nodes[node.parent].pos == "ADJ":
            marks[node.parent] = 0
    return marks


def phrase_lengths(nodes: Sequence[Node]) -> list[int]:
    """Return for each word the length of the longest noun phrase that starts with it, or 0."""
    children = _list_children(nodes)

    def start(index: int) -> int:
        while earlier := [n for n in children[index] if n < index and leads(n, index)]:
            index = earlier[0]
        return index

    def leads(dependent: int, head: int) -> bool:
        node = nodes[dependent]
        is_of_modifier = node.relation in ("advmod", "npadvmod") and nodes[head].pos not in _NOUNS
        return node.relation in _LEADING or (is_of_modifier and head - dependent < 3)

    lengths = [0] * len(nodes)
    for index, node in enumerate(nodes):
        if node.pos in _NOUNS:
            last = max([index, *(n for n in children[index] if nodes[n].relation in _TRAILING)])
            first = start(index)
            lengths[first] = max(lengths[first], last + 1 - first)
    return lengths


def _is_name_part(node: Node, nodes: Sequence[Node]) -> bool:
    if node.parent is None:
        return False
    # English models hang the parts of a name on its last word, as compounds.
    in_name = node.relation == "compound" and node.pos == nodes[node.parent].pos == "PROPN"
    return in_name or node.relation in _NAME_PARTS


def _is_head(node: Node, dependents: set[str]) -> bool:
    if node.pos in ("PUNCT", "SPACE") or node.relation == "mark":
        return False
    if node.pos == "PART" and node.relation in ("aux", "case"):  # Infinitival "to", and "'s".
        return False
    if node.relation in _ALWAYS_HEADS or node.pos == "AUX":
        return True
    if node.pos == "VERB" and node.relation not in ("amod", *_PARTICLES):
        return True
    outside = _NO_PHRASE | _CLAUSE_DEPENDENTS if "cop" in dependents else _NO_PHRASE
    return bool(dependents - outside)


def _is_core(node: Node) -> bool:
    return node.pos not in ("ADP", "ADV") and node.relation not in ("case", "prep", "agent")


def _list_children(nodes: Sequence[Node]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in nodes]
    for index, node in enumerate(nodes):
        if node.parent is not None:
            children[node.parent].append(index)
    return children
