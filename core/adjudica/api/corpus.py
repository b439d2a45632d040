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
from adjudica.analyses.corpus.target import (
    TargetedDraw,
    keyword_diagnostics,
    keyword_summary,
    select_documents,
    target_summary,
)
from adjudica.api.arguments import check_positive, checked
from adjudica.api.call import calling, counts, listed, of_documents
from adjudica.api.options import covered_lists
from adjudica.api.people import document_lists, resolve
from adjudica.api.values import CodeReading, Data, FilePath, FileReading, People, Result
from adjudica.base.hashes import new_seed
from adjudica.base.outputs import check_outputs
from adjudica.base.progress import Progress, silent
from adjudica.io.events.fields import check_event_options
from adjudica.io.ontology import required_ontology
from adjudica.io.sources import Source, paths_among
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
    how = {"columns": of_documents(columns), "first_sentences": first_sentences}
    with calling(reading, documents=documents, **how) as call:
        check_event_options(corpus := call.options, ())
        kept = _table(output, [corpus.documents])
        covers = _table(dropped or kept.with_stem(f"{kept.stem}.dropped"), [corpus.documents, kept])
        done = dedupe(corpus, kept, covers, progress)
        report = counts("Documents", {"kept": done.kept, "dropped": done.dropped})
        return call.result(report, done.diagnostics, dropped_file=str(covers))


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
    with calling(reading, documents=documents) as call:
        humans = resolve(call, gold, "gold")
        events = humans.tables(), call.named(systems, "systems")
        coders = Coders(*events, covered_lists(call, covered), humans.coverage())
        options = humans.completed(call.options)
        table = _table(
            output,
            [options.documents, *(file.source for file in chain(*coders.covered.values()))],
            [*humans.paths, *chain(*coders.systems.values())],
        )
        found = find_keywords(
            coders, options, KeywordRequest(listed(codes), fewer_than, per_code), progress
        )
        write_keywords(table, found)
        words = {each.code: [score.stem for score in each.keywords] for each in found.codes}
        summary = keyword_summary(found, coders)
        return call.result(summary, keyword_diagnostics(found), keywords=words)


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
    how = {"columns": of_documents(columns), "first_sentences": first_sentences}
    with calling(reading, documents=documents, ontology=ontology, **how) as call:
        check_event_options(corpus := call.options, ())
        words, excluded = call.file(keywords, "keywords"), document_lists(call, exclude, "exclude")
        table = _table(output, [corpus.documents, *(file.source for file in (words, *excluded))])
        draw = TargetedDraw(
            read_keywords(words, required_ontology(corpus)), seed, per_code, excluded
        )
        chosen = select_documents(corpus, draw, table, progress)
        drawn = {each.code: list(each.documents) for each in chosen.codes}
        summary = target_summary(chosen, seed)
        return call.result(summary, chosen.diagnostics, documents=drawn, seed=seed)


def _table(
    output: FilePath, inputs: Sequence[Source | None], events: Sequence[Source] = ()
) -> Path:
    path = Path(output).expanduser()
    check_ending(path)
    check_outputs([path], paths_among(events), paths_among(inputs))
    return path
