"""Finding the field that holds a span's label, where it is not called "label"."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from adjudica.base.errors import listing
from adjudica.io.common.spans import SpanContext
from adjudica.io.common.tables import header_key

LABEL, NO_LABEL = "label", "none"
"""The field of --column, and its value for spans that have no labels."""
_USUAL = re.compile("(ent(ity)?|span|ner)?(label|group|type|tag|category|class)|entity|ner")
_OTHER = re.compile(
    ".*(id|text|word|note|comment|score|date|time|url)s?|quote|mention|sentence|context"
    "|answer|source|annotator|user"
)
_LABEL_LIKE = re.compile(r"(?=.*[^\W\d])\S{1,60}(?: \S{1,60}){0,3}")


def choose_label_fields(
    spans: Iterable[tuple[Mapping[str, object], str]], path: Path, context: SpanContext
) -> list[str]:
    """Return the fields to take a file's labels from, in the order in which to try them.

    Each span comes as its fields and its words, as a field that repeats those is no label.
    """
    stated = context.columns.get(LABEL)
    if context.options.legacy_rules:
        return [LABEL]
    if stated == NO_LABEL:
        return []
    known = [stated, LABEL] if stated else [LABEL]
    taken: dict[str, None] = {}
    doubtful: dict[str, None] = {}
    for fields, words in spans:
        if any(fields.get(key) is not None for key in known):
            continue
        values = {
            k: v for k, v in fields.items() if isinstance(v, str | int) and v not in ("", words)
        }
        usual = [key for key in values if _USUAL.fullmatch(header_key(key))]
        if len({values[key] for key in usual}) == 1:
            taken[usual[0]] = None
        elif usual or LABEL not in fields:
            doubtful |= dict.fromkeys(usual or (k for k in values if _may_label(k, values[k])))
    if doubtful:
        option = f"--column {f'{context.owner}:' if context.owner else ''}{LABEL}"
        context.ask(
            "unknown-label-field",
            f'{path}: some spans have no "{LABEL}", but they have {listing(doubtful)}.',
            f"Say which holds the label, as in {option}={next(iter(doubtful))}, or give "
            f"{option}={NO_LABEL}.",
            "--column",
        )
    elif taken:
        context.warn("label-field", f"{path}: labels are read from {listing(taken)}.", "--column")
    return [*known, *taken]


def _may_label(key: str, value: object) -> bool:
    is_other = key.startswith("_") or _OTHER.fullmatch(header_key(key))
    return not is_other and isinstance(value, str) and bool(_LABEL_LIKE.fullmatch(value))
