"""From annotators' files to paired spans, and what a user is told of those that were set aside."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET, Struct, structs

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import Input
from adjudica.base.progress import Progress
from adjudica.base.text import plural
from adjudica.compare.pairs import (
    DocumentMentions,
    Pairing,
    PartialOverlap,
    SpanSettings,
    Tokens,
    pair_up,
)
from adjudica.io.files import File
from adjudica.io.loading import load
from adjudica.io.options import ReadOptions
from adjudica.io.sources import EVERYONE, NamedSources, Source, describe_input
from adjudica.io.spans.alignment import split_long_sentences
from adjudica.io.spans.reading import SpanCorpus, load_spans
from adjudica.model.corpus import Corpus
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.reports.blocks import Cell, Section, Table
from adjudica.text.cache import model_parses, model_version
from adjudica.text.sentences import sentence_starts

MODEL = "en_core_web_sm"
_OFFSETS: Tokens = "offsets"
_NO_TOKENS = Parse.of((), has_heads=False)
_UNSHARED = "is in a document that nobody else has"
_MOST_NAMED, _MOST_COLUMNS = 3, 10


@dataclass(frozen=True)
class SpanSources:
    """Where the spans and parses come from, and which spans are compared."""

    annotators: NamedSources = field(default_factory=dict)
    exports: Sequence[Source] = ()
    """Files that hold several annotators each."""
    options: ReadOptions = field(default_factory=ReadOptions)
    model: str | None = None
    """With neither this nor `parses`, MODEL parses the documents that bring no tokens."""
    parses: Path | None = None
    """A folder of CoNLL-U or Alpino files, which takes the model's place."""
    same_label: bool = False
    """Pair only spans whose labels are equal."""

    @property
    def parser(self) -> bool:
        """Whether a parser was asked for."""
        return bool(self.model or self.parses)

    @property
    def parses_folder(self) -> File | None:
        return File.at(self.parses, self.options) if self.parses else None

    def settings(self, tokens: Tokens | None = None) -> SpanSettings:
        """Return what a key or signature keeps. `tokens` is their source, if that is no parser."""
        name, options = self.model or MODEL, self.options
        return SpanSettings(
            None if self.parses or tokens else f"{name} ({model_version(name)})",
            list(options.labels),
            self.same_label,
            dict(options.columns),
            options.encoding or UNSET,
            layer=options.layer or UNSET,
            feature=options.feature or UNSET,
            tokens=tokens or UNSET,
            sheets=list(options.sheets) or UNSET,
            missing=UNSET if options.missing is None else list(options.missing),
            unmarked=options.unmarked or UNSET,
            duplicates=options.duplicates or UNSET,
        )

    @property
    def by_name(self) -> NamedSources:
        return {**self.annotators, EVERYONE: self.exports}

    def named_paths(self) -> list[tuple[str, Source]]:
        named = [(name, path) for name, paths in self.annotators.items() for path in paths]
        named += [("annotations", path) for path in self.exports]
        others = {"documents": self.options.documents, "parses": self.parses}
        return named + [(name, path) for name, path in others.items() if path]

    def inputs(self) -> list[Input]:
        return [describe_input(name, path) for name, path in self.named_paths()]


class EventSources(NamedTuple):
    """The annotators' files or sessions, and how to read them."""

    annotators: NamedSources
    options: ReadOptions

    def inputs(self) -> list[Input]:
        """Describe the inputs. A folder is hashed whole, since brat keeps events beside texts."""
        named = [
            describe_input(name, path) for name, paths in self.annotators.items() for path in paths
        ]
        return named + self.options.inputs({})

    def load(self, progress: Progress) -> Corpus:
        return load(
            self.annotators, self.options, "events", gold=self.annotators, progress=progress
        )


@dataclass(frozen=True)
class TokenisedCorpus:
    """Annotators' spans as they were read, and as sets of tokens."""

    annotations: SpanCorpus
    markups: Mapping[str, DocumentMentions]
    """Of the documents that two annotators or more finished."""
    has_heads: bool
    diagnostics: Sequence[Diagnostic]
    settings: SpanSettings

    def pair_up(self) -> tuple[Pairing, list[PartialOverlap]]:
        return pair_up(list(self.annotations.spans), self.markups, self.settings.same_label)


@dataclass(frozen=True)
class PairedCorpus(TokenisedCorpus):
    """It adds every two annotators' spans, paired."""

    pairing: Pairing
    questions: Sequence[PartialOverlap]


def read_and_pair(sources: SpanSources, progress: Progress) -> PairedCorpus:
    corpus = read_and_tokenise(sources, progress)
    pairing, questions = corpus.pair_up()
    return PairedCorpus(**vars(corpus), pairing=pairing, questions=questions)


def read_and_tokenise(
    sources: SpanSources, progress: Progress, by_offsets: bool = False
) -> TokenisedCorpus:
    """Read spans as sets of tokens. `by_offsets`, a token is all between two edges of spans."""
    annotations = read_sources(sources, progress)
    texts = shared_texts(annotations)
    parses, tokens = (
        ({name: _cut_at_edges(name, annotations) for name in texts}, _OFFSETS)
        if by_offsets
        else parses_of(sources, annotations, texts, progress)
    )
    progress("Pairing spans", None)
    markups = {}
    for name, text in texts.items():
        spans = {who: marked[name] for who, marked in annotations.spans.items() if name in marked}
        markups[name] = DocumentMentions(
            Document(name, text, parses[name]), spans, sources.same_label
        )
    has_heads = all(parse.has_heads for parse in parses.values())
    diagnostics = [*annotations.diagnostics, *_diagnose(sources, annotations, has_heads, tokens)]
    return TokenisedCorpus(annotations, markups, has_heads, diagnostics, sources.settings(tokens))


def read_sources(
    sources: SpanSources, progress: Progress, gold: Collection[str] = ()
) -> SpanCorpus:
    """Read the spans that can be compared.

    Where the `gold`, or with none any annotator, has no annotation, a span is neither right nor
    wrong.
    """
    corpus = load_spans(sources.by_name, sources.options, progress, gold, respells=True)
    if not (gaps := corpus.unannotated(gold or corpus.annotators)):
        return corpus
    left_out = 0
    for annotations in corpus.annotators.values():
        for doc_id in gaps.keys() & annotations.documents.keys():
            [record] = annotations.documents[doc_id]
            spans = tuple(s for s in record.document.spans if not s.overlaps(gaps[doc_id]))
            left_out += len(record.document.spans) - len(spans)
            document = structs.replace(record.document, spans=spans)
            annotations.documents[doc_id] = [structs.replace(record, document=document)]
    notice = Diagnostic(
        "unannotated-tokens",
        f"Left out, as spaCy's scorer does: {plural(left_out, 'span')} on tokens for which "
        f"{'the gold' if gold else 'an annotator'} has no annotation, not even O. "
        "--unmarked empty counts them.",
        "--unmarked",
    )
    return replace(corpus, diagnostics=[*corpus.diagnostics, *[notice] * bool(left_out)])


def shared_texts(annotations: Corpus) -> dict[str, str]:
    """Return the texts of the documents that two annotators or more finished."""
    if len(annotations.spans) < 2:
        names = listing(f"only {name!r}" for name in annotations.spans) or "none"
        raise InputError(
            f"Comparing spans takes two annotators. Found: {names}.",
            remedy="Add another with --annotator NAME=PATH. If this path holds the whole team, "
            "give it as --annotations PATH.",
        )
    finished = Counter(name for marked in annotations.spans.values() for name in marked)
    if shared := sorted(name for name, count in finished.items() if count > 1):
        return {name: annotations.texts[name] for name in shared}
    examples = (
        f"{who} has {listing(marked, 3) or 'none'}" for who, marked in annotations.spans.items()
    )
    raise InputError(
        f"No two annotators share a document: {'; '.join(examples)}.",
        remedy="A document needs the same id, or the same file name, for every annotator.",
    )


def parses_of(
    sources: SpanSources, corpus: Corpus, texts: Mapping[str, str], progress: Progress
) -> tuple[dict[str, Parse], Tokens | None]:
    """Parse the texts.

    The files' own tokens will do, if all have them and no parser was asked for.
    """
    if folder := sources.parses_folder:
        from adjudica.io.parses import read_parses

        return read_parses(folder, texts, progress), None
    tokens = file_tokens(corpus, texts)
    if not sources.model and len(tokens) == len(texts):
        return {
            name: split_long_sentences(parse, texts[name]) for name, parse in tokens.items()
        }, "files"
    return model_parses(sources.model or MODEL, texts, progress, tokens), None


def file_tokens(corpus: Corpus, names: Iterable[str]) -> dict[str, Parse]:
    """Return the tokens of the documents whose spans are made of their files' tokens."""
    return {n: corpus.parses.get(n, _NO_TOKENS) for n in names if n in corpus.tokenised}


def _cut_at_edges(name: str, corpus: Corpus) -> Parse:
    text = corpus.texts[name]
    spans = (span for marked in corpus.spans.values() for span in marked.get(name, ()))
    sentences = sentence_starts(Document(name, text))
    edges = sorted({*sentences, *(edge for s in spans for part in s.ranges for edge in part)})
    numbers = [bisect_right(sentences, edge) - 1 for edge in edges[:-1]]
    return Parse(edges[:-1], edges[1:], [0] * len(numbers), numbers, has_heads=False)


def _diagnose(
    sources: SpanSources, annotations: Corpus, has_heads: bool, tokens: Tokens | None
) -> Iterator[Diagnostic]:
    yield from _missing_documents(annotations)
    if tokens == "files":
        yield Diagnostic(
            "own-tokens",
            "Spans are compared on the files' own tokens. For matchers that use syntactic heads, "
            f"add a model, as in --model {MODEL}.",
            "--model",
        )
    elif not (tokens or has_heads) and (
        sources.parses or not (sources.model or MODEL).startswith("blank:")
    ):
        yield Diagnostic(
            "no-heads",
            "Some parses have no dependency trees with Universal Dependencies or English labels, "
            "so spans are compared on tokens alone.",
            "--model",
        )


def _missing_documents(corpus: Corpus) -> Iterator[Diagnostic]:
    total = len(corpus.texts)
    lacking = {name: marked for name, marked in corpus.spans.items() if len(marked) < total}
    if len(lacking) > _MOST_NAMED:
        sizes = sorted({*map(len, lacking.values())})
        yield Diagnostic(
            "missing-documents",
            f"{len(lacking):,} annotators have only {f'{sizes[0]:,} to ' * (len(sizes) > 1)}"
            f"{sizes[-1]:,} of the {total:,} documents. Each two are compared on those that both "
            "have.",
        )
        return
    for annotator, marked in lacking.items():
        yield Diagnostic(
            "missing-documents",
            f"{annotator} is compared on at most {plural(len(marked), 'document')} of {total:,}, "
            f"and does not have {listing(sorted(corpus.texts.keys() - marked.keys()), 3)}.",
        )


def unused_parser(model: str | None, parses: object) -> list[Diagnostic]:
    """Return the warning for a parser that was asked for where only offsets are compared."""
    option = "--model" if model else "--parses"
    message = f"{option} is not used: that takes a --matcher such as dice-heads:0.8."
    return [Diagnostic("unused-parser", message, "--matcher")] if model or parses else []


def check_one_parser(model: str | None, parses: object) -> None:
    if model and parses:
        raise InputError("--parses takes the place of --model.", remedy="Give one of the two.")


class SetAsideRow(Struct, frozen=True, kw_only=True):
    """An entry that could not be read, or a span that is not compared."""

    file: str | None = None
    line: int | None = None
    annotator: str | None = None
    doc_id: str | None = None
    offsets: str | None = None
    label: str | None = None
    reason: str


def unread_rows(corpus: Corpus) -> list[SetAsideRow]:
    return [
        SetAsideRow(file=str(path), line=line, reason=why) for path, line, why in corpus.rejected
    ]


def unread_note(corpus: Corpus) -> str:
    if not corpus.rejected:
        return ""
    path, line, reason = corpus.rejected[0]
    place, count = (
        f"{path}, line {line}" if line else path,
        plural(len(corpus.rejected), "entry", "entries"),
    )
    return f"Reading left out {count}, first {place}: {reason.rstrip('.')}."


def set_aside_rows(corpus: TokenisedCorpus) -> list[SetAsideRow]:
    """List what the readers left out, and then every span that was read but not compared."""
    rows = unread_rows(corpus.annotations)
    unused = [(name, *row) for name, markup in corpus.markups.items() for row in markup.unused]
    for annotator, marked in corpus.annotations.spans.items():
        lone = sorted(marked.keys() - corpus.markups.keys())
        unused += [(name, annotator, span, _UNSHARED) for name in lone for span in marked[name]]
    for name, who, span, why in unused:
        at = ";".join(f"{start} {end}" for start, end in span.ranges)
        row = SetAsideRow(annotator=who, doc_id=name, offsets=at, label=span.label, reason=why)
        rows.append(row)
    return rows


def read_section(corpus: TokenisedCorpus, note: str = "") -> Section:
    """Count what was read and used. `note` says where to find anything that was set aside."""
    spans, aside = corpus.annotations.spans, set_aside_rows(corpus)
    reasons = Counter((row.reason, row.annotator) for row in aside if row.annotator)
    markups = corpus.markups.values()
    rows: list[list[Cell]] = [
        ["Documents", *map(len, spans.values())],
        ["Spans read", *(sum(map(len, marked.values())) for marked in spans.values())],
        ["Used", *(sum(len(markup.mentions.get(who, ())) for markup in markups) for who in spans)],
    ]
    for reason in dict.fromkeys(reason for reason, _ in reasons):
        rows.append([f"Set aside: {reason}", *(reasons[reason, who] for who in spans)])
    note = f"{unread_note(corpus.annotations)} {note if aside else ''}".strip()
    if len(spans) <= _MOST_COLUMNS:
        return Section("Read", [Table("", ["", *spans], rows, note)])
    counts = ((row[0], [n for n in row if isinstance(n, int)]) for row in rows)
    rows = [[title, min(own), max(own), sum(own)] for title, own in counts]
    title = f"By each of {len(spans):,} annotators"
    return Section("Read", [Table(title, ["", "Least", "Most", "Sum"], rows, note)])
