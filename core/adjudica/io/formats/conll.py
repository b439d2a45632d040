"""Dependency trees in CoNLL-U."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from adjudica.io.common.contract import ParseFormat
from adjudica.io.files import File
from adjudica.model.parse import Word
from adjudica.text.heads import Node, dependency_marks, phrase_lengths

if TYPE_CHECKING:
    import conllu


def read(file: File) -> tuple[list[list[Word]], bool]:
    """Return the sentences, and whether every word has a head."""
    import conllu

    try:
        sentences = conllu.parse(file.text.replace("\r\n", "\n").replace("\r", "\n"))
    except conllu.exceptions.ParseException as error:
        raise file.error(f"this is not CoNLL-U: {error}") from None
    words = [_surface_words(sentence, _dependency_nodes(sentence, file)) for sentence in sentences]
    has_trees = all(
        word.get("head") is not None for sentence in sentences for word in _tree_words(sentence)
    )
    return [list(sentence) for sentence in words], has_trees


def _tree_words(sentence: conllu.TokenList) -> list[conllu.Token]:
    """Leave out multiword tokens and empty nodes, which are no part of the tree."""
    return [token for token in sentence if isinstance(token["id"], int)]


def _dependency_nodes(sentence: conllu.TokenList, file: File) -> list[Node]:
    words = _tree_words(sentence)
    numbered = [word["id"] for word in words] == list(range(1, len(words) + 1))
    if not numbered or not all(0 <= (word.get("head") or 0) <= len(words) for word in words):
        start = " ".join(word["form"] for word in sentence[:6])
        raise file.error(
            f"in the sentence {start!r}, the words are not numbered from 1, or one depends on "
            "a word that is not there."
        )
    return [_node(word) for word in words]


def _node(word: conllu.Token) -> Node:
    parent = word["head"] - 1 if word.get("head") else None
    return Node(word.get("upos") or "", (word.get("deprel") or "").partition(":")[0], parent)


def _surface_words(sentence: conllu.TokenList, nodes: list[Node]) -> Iterator[Word]:
    """Yield the tokens as the text has them: French "du" once, and not "de" and "le"."""
    covered, marks, phrases = 0, dependency_marks(nodes), phrase_lengths(nodes)
    fused = [token["id"] for token in sentence if isinstance(token["id"], tuple)]
    hidden = {n for first, sign, last in fused if sign == "-" for n in range(first, last)}
    for token in sentence:
        match token["id"]:
            case (first, "-", covered):
                yield Word(token["form"], reduce(or_, marks[first - 1 : covered], 0))
            case int(number) if number > covered:
                length = len({*range(number, number + phrases[number - 1])} - hidden)
                yield Word(token["form"], marks[number - 1], length)


FORMAT = ParseFormat("CoNLL-U", (".conllu",), read)
