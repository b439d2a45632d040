"""Preparing documents before anyone codes them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Unpack

from adjudica.analyses.corpus.dedupe import dedupe
from adjudica.analyses.corpus.keywords import (
    Coders,
    KeywordRequest,
    find_keywords,
    read_keywords,
    write_keywords,
)
from adjudica.analyses.corpus.loading import DocumentSource
from adjudica.analyses.corpus.target import (
    TargetedDraw,
    keyword_summary,
    keyword_warnings,
    select_documents,
    target_summary,
)
from adjudica.api.arguments import check_positive, checked
from adjudica.api.call import Call, calling, counts, listed
from adjudica.api.options import covered_lists, event_options, ontology_of
from adjudica.api.people import document_lists, resolve
from adjudica.api.values import CodeReading, Data, FilePath, FileReading, People, Result
from adjudica.base.hashes import new_seed
from adjudica.base.outputs import check_outputs
from adjudica.base.progress import Progress, silent
from adjudica.io.ontology import read_ontology
from adjudica.io.tables.rows import check_ending


@checked
def corpus_dedupe(
    documents: Data,
    *,
    output: FilePath,
    dropped: FilePath | None = None,
    first_sentences: int | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Progress = silent,
    **reading: Unpack[FileReading],
) -> Result:
    """Drop each document that has over 80% of its word trigrams in a longer one.

    The others go to `output`. `dropped`, by default beside it, says what covered each.
    """
    with calling(reading) as call:
        corpus = _corpus(call, documents, columns, first_sentences)
        kept = _table(output, [corpus.path])
        covers = _table(dropped or kept.with_stem(f"{kept.stem}.dropped"), [corpus.path, kept])
        done = dedupe(corpus, kept, covers, progress)
        report = counts("Documents", {"kept": done.kept, "dropped": done.dropped})
        return call.result(report, dropped_file=str(covers), warnings=done.warnings)


@checked
def corpus_keywords(
    documents: Data,
    *,
    output: FilePath,
    gold: People | None = None,
    systems: Mapping[str, Data] | None = None,
    covered: Mapping[str, Data] | Data | None = None,
    codes: Iterable[str] = (),
    fewer_than: int = 40,
    per_code: int = 25,
    progress: Progress = silent,
    **reading: Unpack[CodeReading],
) -> Result:
    """Find the words that make a rare code at least twice as likely in a document.

    Without `codes`, they are those that the first gold coder found in `fewer_than` documents.
    """
    check_positive(fewer_than=fewer_than, per_code=per_code)
    with calling(reading) as call:
        humans = resolve(call, gold, "gold")
        events = humans.tables(), call.named(systems, "systems")
        coders = Coders(*events, covered_lists(call, covered), humans.coverage())
        options = humans.completed(event_options(call, documents=documents, **reading))
        table = _table(
            output,
            [options.documents, *chain(*coders.covered.values())],
            [*humans.paths, *chain(*coders.systems.values())],
        )
        found = find_keywords(
            coders, options, KeywordRequest(listed(codes), fewer_than, per_code), progress
        )
        write_keywords(table, found)
        words = {each.code: [score.stem for score in each.keywords] for each in found.codes}
        summary = keyword_summary(found, coders)
        return call.result(summary, keywords=words, warnings=keyword_warnings(found))


@checked
def corpus_target(
    documents: Data,
    *,
    output: FilePath,
    keywords: Data,
    exclude: Data | None = None,
    per_code: int = 100,
    seed: int | None = None,
    first_sentences: int | None = None,
    columns: Mapping[str, str] | None = None,
    ontology: FilePath | None = None,
    progress: Progress = silent,
    **reading: Unpack[FileReading],
) -> Result:
    """Draw documents for each code by its keywords, each keyword in equal share.

    `keywords` is a table of code and keyword, and `exclude` lists documents not to draw, as a
    coding session does.
    """
    check_positive(per_code=per_code)
    seed = new_seed() if seed is None else seed
    with calling(reading) as call:
        corpus = _corpus(call, documents, columns, first_sentences)
        words, excluded = call.one(keywords, "keywords"), document_lists(call, exclude, "exclude")
        table = _table(output, [corpus.path, words, *excluded])
        draw = TargetedDraw(
            read_keywords(words, read_ontology(ontology_of(ontology))), seed, per_code, excluded
        )
        chosen = select_documents(corpus, draw, table, progress)
        drawn = {each.code: list(each.documents) for each in chosen.codes}
        summary = target_summary(chosen, seed)
        return call.result(summary, documents=drawn, seed=seed, warnings=chosen.warnings)


def _corpus(
    call: Call, documents: Data, columns: Mapping[str, str] | None, first_sentences: int | None
) -> DocumentSource:
    named = {f"documents:{k.removeprefix('documents:')}": v for k, v in (columns or {}).items()}
    options = event_options(call, columns=named, first_sentences=first_sentences)
    options.check(())
    path = call.one(documents, "documents", "doc_id", "text")
    return DocumentSource(path, options.document_columns(), first_sentences)


def _table(output: FilePath, inputs: Sequence[Path | None], events: Sequence[Path] = ()) -> Path:
    path = Path(output).expanduser()
    check_ending(path)
    check_outputs([path], events, inputs)
    return path
