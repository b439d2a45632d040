"""Preparing documents before anyone codes them."""

from pathlib import Path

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
from adjudica.api.call import Call, as_document_columns, as_list, counts, open_call
from adjudica.api.options import (
    Columns,
    Covered,
    DocumentsPerCode,
    DroppedFile,
    Each,
    Encoding,
    ExactIds,
    ExcludeCodes,
    ExcludeDocuments,
    FewerThan,
    FirstSentences,
    Force,
    IgnoreUnread,
    Keywords,
    KeywordsPerCode,
    LostZeros,
    Missing,
    OnProgress,
    OntologyName,
    OptionalGold,
    PoolFiles,
    RareCodes,
    Roles,
    Seed,
    SentenceBases,
    Sheets,
    SourceDocuments,
    Systems,
    TableOutput,
    TopLevelCodes,
)
from adjudica.api.people import covered_lists, document_lists, resolve_people
from adjudica.api.public import public
from adjudica.api.values import FilePath, Result
from adjudica.base.hashes import new_seed
from adjudica.base.progress import silent
from adjudica.io.events.fields import check_event_options
from adjudica.io.ontology import required_ontology
from adjudica.io.tables.rows import check_ending


@public
def corpus_dedupe(
    documents: SourceDocuments,
    *,
    output: TableOutput,
    force: Force = False,
    dropped: DroppedFile = None,
    first_sentences: FirstSentences = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    missing: Missing = None,
    exact_ids: ExactIds = False,
    progress: OnProgress = silent,
) -> Result:
    """Drop each document that has over 80% of its word trigrams in a longer one.

    The others go to `output`. Return the counts `kept` and `dropped`.
    """
    with open_call(locals(), columns=as_document_columns(columns)) as call:
        check_event_options(corpus := call.options, ())
        beside = Path(output).parent / f"{Path(output).stem}.dropped{Path(output).suffix}"
        kept, covers = _tables(call, output, dropped or beside)
        result = dedupe(corpus, kept, covers, progress)
        report = counts("Documents", {"kept": result.kept, "dropped": result.dropped})
        return call.result(report, result.diagnostics, dropped_file=str(covers))


@public
def corpus_keywords(
    documents: SourceDocuments,
    *,
    output: TableOutput,
    force: Force = False,
    gold: OptionalGold = None,
    systems: Systems = None,
    covered: Covered = None,
    codes: RareCodes = (),
    fewer_than: FewerThan = 40,
    per_code: KeywordsPerCode = 25,
    each: Each = None,
    columns: Columns = None,
    roles: Roles = None,
    sentence_bases: SentenceBases = None,
    first_sentences: FirstSentences = None,
    exclude_codes: ExcludeCodes = (),
    ontology: OntologyName = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    missing: Missing = None,
    exact_ids: ExactIds = False,
    pool_files: PoolFiles = False,
    ignore_unread: IgnoreUnread = False,
    top_level_codes: TopLevelCodes = False,
    lost_zeros: LostZeros = (),
    progress: OnProgress = silent,
) -> Result:
    """Find the words that make a rare code at least twice as likely in a document.

    Write them to `output`, and return the `keywords` by code.
    """
    with open_call(locals()) as call:
        humans = resolve_people(call, gold, "gold")
        events = humans.tables(), call.named(systems, "systems")
        coders = Coders(*events, covered_lists(call, covered), humans.coverage())
        options = humans.completed(call.options)
        [table] = _tables(call, output)
        results = find_keywords(
            coders, options, KeywordRequest(as_list(codes), fewer_than, per_code), progress
        )
        write_keywords(table, results)
        words = {code.code: [score.stem for score in code.keywords] for code in results.codes}
        summary = keyword_summary(results, coders)
        return call.result(summary, keyword_diagnostics(results), keywords=words)


@public
def corpus_target(
    documents: SourceDocuments,
    *,
    output: TableOutput,
    force: Force = False,
    keywords: Keywords,
    exclude: ExcludeDocuments = None,
    per_code: DocumentsPerCode = 100,
    seed: Seed = None,
    first_sentences: FirstSentences = None,
    columns: Columns = None,
    ontology: OntologyName = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    missing: Missing = None,
    exact_ids: ExactIds = False,
    progress: OnProgress = silent,
) -> Result:
    """Draw documents for each code by its keywords, each keyword in equal share.

    Write them to `output`, and return the `documents` by code.
    """
    seed = new_seed() if seed is None else seed
    with open_call(locals(), columns=as_document_columns(columns)) as call:
        check_event_options(corpus := call.options, ())
        words, excluded = call.file(keywords, "keywords"), document_lists(call, exclude, "exclude")
        [table] = _tables(call, output)
        draw = TargetedDraw(
            read_keywords(words, required_ontology(corpus)), seed, per_code, excluded
        )
        chosen = select_documents(corpus, draw, table, progress)
        drawn = {selection.code: list(selection.documents) for selection in chosen.codes}
        summary = target_summary(chosen, seed)
        return call.result(summary, chosen.diagnostics, documents=drawn, seed=seed)


def _tables(call: Call, *outputs: FilePath) -> list[Path]:
    """Return the paths of the tables to write, or refuse them."""
    paths = [Path(output).expanduser() for output in outputs]
    for path in paths:
        check_ending(path)
    call.check_outputs(*paths)
    return paths
