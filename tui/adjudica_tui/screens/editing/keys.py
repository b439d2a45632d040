"""The span editor's keys, as it takes them and as it names them."""

from collections.abc import Mapping
from typing import Literal

from adjudica.session.judging.editor import Edge, StepUnit

MOVES: Mapping[str, tuple[Edge, Literal[-1, 1], StepUnit]] = {
    "[": ("start", -1, "word"),
    "]": ("start", 1, "word"),
    "{": ("start", -1, "character"),
    "}": ("start", 1, "character"),
    "left": ("end", -1, "word"),
    "right": ("end", 1, "word"),
    "shift+left": ("end", -1, "character"),
    "shift+right": ("end", 1, "character"),
    "<": ("end", -1, "character"),
    ">": ("end", 1, "character"),
}
EDITING_HINTS = [("[ ]", "start"), ("← →", "end"), ("r", "relabel"), ("x", "drop"), ("a", "add")]
EDITING_HINTS += [("s", "split"), ("tab", "next span"), ("/", "find")]
EDITING_HELP = [
    ("tab", "select the next span; shift+tab the one before"),
    ("[ ]", "move its start by a word"),
    ("← →", "move its end by a word"),
    ("{ }", "move its start by a character"),
    ("< >", "move its end by a character, as shift with ← → does"),
    ("r", "relabel it: search the labels, or type a new one"),
    ("x", "drop it"),
    ("s", "split it, before the word whose two letters you type"),
    ("j", "join it to the next span; words between them become a gap"),
    ("a", "add a span: type the letters under its first word, then its last"),
    ("/", "find words, and select their span; if they have none, a adds it"),
    ("↑ ↓", "scroll, as PgUp and PgDn do by the page"),
    ("mouse", "click a span to select it; drag over words to add one"),
    ("undo", "undo the last edit"),
]
