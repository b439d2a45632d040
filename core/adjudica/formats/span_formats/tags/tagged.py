"""Words with a tag each, and the text and spans that they make."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate, compress, pairwise
from operator import add
from pathlib import Path

from adjudica.base.errors import InputError, listing
from adjudica.base.text import counted
from adjudica.formats.files import File
from adjudica.formats.shared.sheets import AnnotatedDocument, RawSpan, SpanContext
from adjudica.formats.span_formats.tags.schemes import decoded
from adjudica.model.parse import Parse

TAG, TOKEN = "tag", "token"
"""The fields of --column."""


class WhichTagsError(InputError):
    """A file has several sets of spans, and the user has not said which to read."""

    choices: Sequence[str] = ()


def which_tags(file: File, what: str, choices: Sequence[str]) -> WhichTagsError:
    error = WhichTagsError(
        f"There are several {what}: {listing(choices)}.",
        path=file.path,
        remedy=f"Say which to read, as in --column tag={choices[0]}. "
        "For one annotator alone, write --column NAME:tag=WHERE.",
    )
    error.choices = choices
    return error


class Tagged:
    """The text has a space between words, and a sentence on each line."""

    def __init__(self, words: Sequence[str], tags: Sequence[str], breaks: Sequence[int] = ()):
        self.words, self.tags = list(map(str.strip, words)), tags
        self.edges = sorted({0, *breaks, len(words)})
        self.breaks = set(self.edges)
        self.runs, self.strays = decoded(tags, self.breaks)

    @cached_property
    def rows(self) -> Parse:
        """With a token for every word, even a blank one."""
        sizes = list(map(len, self.words))
        starts = list(accumulate([size + 1 for size in sizes], initial=0))[:-1]
        sentences: list[int] = []
        for number, (start, stop) in enumerate(pairwise(self.edges)):
            sentences += [number] * (stop - start)
        return Parse(starts, list(map(add, starts, sizes)), [0] * len(sizes), sentences, False)

    def sheet(self, path: Path, line_of: Callable[[int], int | None]) -> AnnotatedDocument:
        words, parse = self.words, self.rows
        text = "\n".join([" ".join(words[start:stop]) for start, stop in pairwise(self.edges)])
        starts, ends = parse.starts, parse.ends
        marks = [
            RawSpan([(starts[a], ends[b - 1])], label, line_of(a)) for a, b, label in self.runs
        ]
        if not all(words):
            starts, ends, zeros, sentences = (list(compress(each, words)) for each in parse[:4])
            parse = Parse(starts, ends, zeros, sentences, False)
        return AnnotatedDocument(text, marks, path, rebuilt=True, parse=parse)


def note_strays(count: int, where: object, context: SpanContext) -> None:
    if count:
        context.notices.append(
            f"{where}: {counted(count, 'span')} opened by an I- tag with nothing to continue, "
            "as conlleval reads it. In IOB1 that is the rule."
        )
