"""Alpino's XML trees, in which a word is a head when its node or an ancestor has rel="hd"."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from adjudica.io.common.contract import ParseFormat
from adjudica.io.files import FOLDER, File
from adjudica.model.parse import Word, head_marks

_SAME_LEVEL = {"top", "--", "hd", "mwp", "body", "cnj", "nucl", "dp"}
_VERB_CLUSTERS = {"inf", "ppart", "ti"}
_NOT_CORE = {"pp", "advp"}


def fits(file: File) -> bool:
    return any(b"<alpino_ds" in tree_file.read() for tree_file in _tree_files(file)[:1])


def read(file: File) -> tuple[list[list[Word]], bool]:
    """Read a file of one tree, or of several under any root, or a folder of such files."""
    return [
        sentence for tree_file in _tree_files(file) for sentence in _read_sentences(tree_file)
    ], True


def _tree_files(file: File) -> list[File]:
    paths = file.path.glob("[!.]*.xml") if file.ending == FOLDER else [file.path]
    return [File.at(path, file.options) for path in sorted(paths, key=_natural_order)]


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.name)


def _read_sentences(file: File) -> list[list[Word]]:
    trees = list(file.read_xml().iter("alpino_ds"))
    if not trees:
        raise file.error("this is no Alpino parse: it has no <alpino_ds> element.")
    try:
        return [*map(_read_tree, trees)]
    except ValueError:
        raise file.error("a word has no whole number for `begin`.") from None


def _read_tree(tree: Element) -> list[Word]:
    """Return a tree's words. A noun phrase is offered up to its head, and a name whole."""
    lengths: dict[int, int] = {}
    for node in tree.iter("node"):
        last = node if node.get("cat") == "mwu" else node.find("node[@rel='hd']")
        if node.get("cat") in ("np", "mwu") and last is not None:
            begin, end = node.get("begin", ""), last.get("end", "")
            if begin.isdecimal() and end.isdecimal():
                lengths.setdefault(int(begin), int(end) - int(begin))
    return [
        word._replace(phrase=lengths.get(n, 0)) for n, word in sorted(_walk_words(tree, None, 0))
    ]


def _walk_words(phrase: Element, marks: int | None, level: int) -> Iterator[tuple[int, Word]]:
    """Yield the words below a phrase, each with its position.

    `marks` are those of the head that this phrase is part of, if it is part of one.
    """
    for node in phrase.iterfind("node"):
        flags = marks
        if flags is None and node.get("rel") == "hd":
            flags = head_marks(phrase.get("cat") not in _NOT_CORE, level)
        # A leaf without a word only points to a phrase elsewhere.
        if word := node.get("word"):
            yield int(node.get("begin", "")), Word(word, flags or 0)
        yield from _walk_words(node, flags, level + _descends(phrase, node))


def _descends(phrase: Element, node: Element) -> bool:
    """Count levels as a dependency tree does, where auxiliaries and prepositions add none."""
    relation = node.get("rel")
    in_cluster = relation == "vc" and node.get("cat") in _VERB_CLUSTERS
    return not (relation in _SAME_LEVEL or in_cluster or phrase.get("cat") == "pp")


FORMAT = ParseFormat("Alpino", (".xml", FOLDER), read, fits=fits)
