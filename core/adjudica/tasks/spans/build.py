"""Making a session of the span pairs that only a person can decide."""

from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec.structs import astuple, replace

from adjudica.base.errors import InputError
from adjudica.base.hashes import Input, item_id, new_seed, seeded_key
from adjudica.base.limits import PAIRS_IN_PASSAGE
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.compare.corpus import (
    PairedCorpus,
    SetAsideRow,
    SpanSources,
    read_and_pair,
    read_section,
    set_aside_rows,
)
from adjudica.compare.pairs import (
    HEADS,
    DocumentMentions,
    PairCounts,
    Pairing,
    PartialOverlap,
    SpanSettings,
    words_on_basis,
)
from adjudica.model.document import Document
from adjudica.reports.blocks import Report, Section, Table
from adjudica.session.batches import SET_ASIDE, Batch
from adjudica.session.create import CreatedSession, Team, check_new, create_session
from adjudica.session.folder import Session
from adjudica.session.records import Item
from adjudica.tasks.spans.key import SpanKey
from adjudica.tasks.spans.kind import SpanPairContent, SpanPairKind

GROUP = "pairs"


def _shuffle_sides(
    document: Document, question: PartialOverlap, seed: int
) -> list[tuple[int, ...]]:
    """Return the two spans as A and B, in an order that chance alone decides."""
    return sorted(
        question.spans, key=lambda span: seeded_key(seed, "side", document.id, question.spans, span)
    )


def _make_item(markup: DocumentMentions, question: PartialOverlap, seed: int) -> Item:
    document, parse = markup.document, markup.document.parse
    tokens = [token for span in question.spans for token in span]
    first, last = parse.sentences[min(tokens)], parse.sentences[max(tokens)]
    around = parse.around(tokens)
    start, passage = parse.starts[around[0]], document.passage(*around)
    # Whole tokens, since a habit of taking in a space would give an annotator away.
    a, b = (
        tuple((left - start, right - start) for left, right in parse.ranges_of(span))
        for span in _shuffle_sides(document, question, seed)
    )
    label = question.label or ""
    content = SpanPairContent(a, b, label, label, before=passage.before, after=passage.after)
    name = item_id(seed, document.id, question.spans, question.label)
    # Documents come in random order, so that their names and dates decide nothing.
    order = seeded_key(seed, "document", document.id), first, last, min(tokens), name
    block = seeded_key(seed, "block", document.id, markup.passage_number(tokens))
    return Item(name, GROUP, block, order, document.id, passage.text, content)


def _creation_report(corpus: PairedCorpus, sampled: Collection[int], session: Session) -> Report:
    chosen = set(sampled)
    counts = {
        " and ".join(pair.annotators): PairCounts(
            *(sum(passage in chosen for passage in passages) for passages in pair.pairs())
        )
        for pair in corpus.pairing.comparisons
    }
    rows = [
        (names, count.identical, count.partial, count.disjoint) for names, count in counts.items()
    ]
    notes = ["Only partial pairs are judged."]
    if len(session.items) < sum(count.partial for count in counts.values()):
        notes.append("One that recurs is asked once.")
    if len(chosen) < len(corpus.pairing.documents):
        notes.append(
            f"The sample holds {len(chosen):,} of the "
            f"{plural(len(corpus.pairing.documents), 'sentence')} that have spans."
        )
    pairs = Table("", ["Annotators", "Identical", "Partial", "Disjoint"], rows, " ".join(notes))
    read = read_section(corpus, f"All are listed in {session.batches[-1] / SET_ASIDE}")
    return Report("Span pairs", {"pairs": counts}, [read, Section("Paired", [pairs])])


def create_span_session(
    path: Path,
    sources: SpanSources,
    team: Team,
    *,
    sample_sentences: int | None = None,
    seed: int | None = None,
    progress: Progress = silent,
) -> CreatedSession:
    """Pair the annotators' spans, and make a session at `path` of those that partly overlap.

    With `sample_sentences`, only the pairs of so many random sentences are judged. The same files
    and seed give the same session. Without a seed, a secret one is chosen.
    """
    check_new(path, team)
    if sample_sentences is not None and sample_sentences < 1:
        raise InputError("A sample needs at least one sentence.")
    seed = new_seed() if seed is None else seed
    corpus = read_and_pair(sources, progress)
    for pair in corpus.pairing.comparisons:
        for passage, count in (pair.crowded or {}).items():
            raise InputError(
                f"A sentence of the document {corpus.pairing.documents[passage]!r} has {count:,} "
                f"pairs of spans; the limit is {PAIRS_IN_PASSAGE:,}.",
                remedy="Keep fewer spans with --label, or use a model that finds its sentences.",
            )
    if not corpus.questions:
        raise InputError(
            "No two spans partly overlap, so there is nothing to judge.",
            remedy="`adjudica agree --matcher exact` gives these annotators' agreement.",
        )
    progress("Writing the session", None)
    sampled = _sample(corpus.pairing, sample_sentences, seed)
    settings = replace(corpus.settings, sample_sentences=sample_sentences)
    batch = _batch(corpus, sampled, seed, settings, sources.inputs())
    session = create_session(
        path, SpanPairKind(), batch.with_log(sources.options, *corpus.diagnostics), team
    )
    return CreatedSession(session, _creation_report(corpus, sampled, session))


def _sample(pairing: Pairing, wanted: int | None, seed: int) -> list[int]:
    """Take random passages until enough hold a question.

    Those met on the way that hold none stay in, or the sample would overstate disagreement.
    """
    passages, asking = list(range(len(pairing.documents))), set(pairing.passages)
    if wanted is None or wanted >= len(asking):
        return passages
    passages.sort(key=lambda passage: seeded_key(seed, "sample", passage))
    ends = [end for end, passage in enumerate(passages, start=1) if passage in asking]
    return sorted(passages[: ends[wanted - 1]])


def _batch(
    corpus: PairedCorpus,
    sampled: list[int],
    seed: int,
    settings: SpanSettings,
    inputs: Sequence[Input],
) -> Batch:
    pairing, chosen = corpus.pairing, set(sampled)
    items, asked = [], []
    heads: dict[str, list[str]] = {basis: [] for basis in HEADS if pairing.has_heads}
    for number, question in enumerate(corpus.questions):
        if question.passage in chosen:
            markup = corpus.markups[pairing.documents[question.passage]]
            items.append(_make_item(markup, question, seed))
            asked.append(number)
            for span in _shuffle_sides(markup.document, question, seed):
                for basis, words in heads.items():
                    words.append(words_on_basis(markup.document, span, basis))
    key = SpanKey(
        settings=settings,
        inputs=inputs,
        seed=seed,
        pairing=pairing,
        sampled=sampled,
        items=[item.id for item in items],
        questions=asked,
        heads=heads,
    )
    texts = {name: markup.document.text for name, markup in corpus.markups.items()}
    unused = SetAsideRow.__struct_fields__, [astuple(row) for row in set_aside_rows(corpus)]
    return Batch(items, texts, key, set_aside=unused)
