"""Making a session of the span pairs that only a person can decide."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import astuple, replace

from adjudica.base.errors import InputError
from adjudica.base.inputs import Input
from adjudica.base.keyed import keyed, new_seed
from adjudica.base.progress import Progress, silent
from adjudica.matching.account import SetAsideRow, set_aside_rows
from adjudica.matching.corpus import PairedCorpus, SpanSources, read_and_pair
from adjudica.matching.mentions import HEADS
from adjudica.matching.pairs import Pairing
from adjudica.matching.settings import SpanSettings
from adjudica.session.batches import Batch
from adjudica.session.create import CreatedSession, Team, check_new, create_session
from adjudica.tasks.spans.build.items import as_item, sides
from adjudica.tasks.spans.build.summary import created
from adjudica.tasks.spans.key import SpanKey
from adjudica.tasks.spans.kind import SpanPairKind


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
    if not corpus.questions:
        raise InputError(
            "No two spans partly overlap, so there is nothing to judge.",
            remedy="`adjudica agree --matcher exact` gives these annotators' agreement.",
        )
    progress("Writing the session", None)
    sampled = _sample(corpus.pairing, sample_sentences, seed)
    settings = replace(corpus.settings, sample_sentences=sample_sentences)
    batch = _batch(corpus, sampled, seed, settings, sources.inputs())
    session = create_session(path, SpanPairKind(), batch, team)
    return CreatedSession(session, created(corpus, sampled, session), corpus.warnings)


def _sample(pairing: Pairing, wanted: int | None, seed: int) -> list[int]:
    """Take random passages until enough hold a question.

    Those met on the way that hold none stay in, or the sample would overstate disagreement.
    """
    passages, asking = list(range(len(pairing.documents))), set(pairing.passages)
    if wanted is None or wanted >= len(asking):
        return passages
    passages.sort(key=lambda passage: keyed(seed, "sample", passage))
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
            items.append(as_item(markup, question, seed))
            asked.append(number)
            for span in sides(markup.document, question, seed):
                for basis, words in heads.items():
                    words.append(markup.kept_words(span, basis))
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
