"""Scoring systems' events against gold, and measuring their recall."""

from collections.abc import Mapping

from adjudica.analyses.recall.coders import RecallOptions
from adjudica.analyses.recall.measurement import measuring
from adjudica.analyses.score.events import score_events_against_gold
from adjudica.analyses.score.judging import JudgingRequest
from adjudica.analyses.score.matcher import choose_matcher
from adjudica.api.call import as_list, draw_size, open_call, overview, path_of
from adjudica.api.options import (
    ActorNameTable,
    AllCodes,
    Budget,
    Columns,
    Covered,
    CoveredCodes,
    Documents,
    Double,
    Each,
    Encoding,
    ErrorsFile,
    ExactIds,
    ExcludeCodes,
    FirstSentences,
    Force,
    GateBaseline,
    Gold,
    IgnoreUnread,
    Judges,
    ListUnmatched,
    LostZeros,
    MaxDrop,
    MinPerCode,
    Missing,
    Model,
    OnProgress,
    OntologyName,
    OptionalDouble,
    Parses,
    PerCode,
    PoolFiles,
    Proposer,
    RecallCriterion,
    Roles,
    ScoredSystems,
    ScoringMatcher,
    Seed,
    SentenceBases,
    SetAsideFile,
    Sheets,
    SpellActors,
    TopLevelCodes,
    UnmatchedFile,
    UnmatchedSession,
)
from adjudica.api.people import covered_lists, resolve_people
from adjudica.api.public import public
from adjudica.api.values import Result
from adjudica.base.errors import InputError
from adjudica.base.progress import silent
from adjudica.compare.corpus import unused_parser
from adjudica.reports.gate import Gate
from adjudica.sampling.sizes import DrawSize
from adjudica.session.create import check_new
from adjudica.session.folder import session_path
from adjudica.tasks.events.build.create import Design


@public
def score_events(
    *,
    gold: Gold,
    systems: ScoredSystems,
    matcher: ScoringMatcher = None,
    model: Model = None,
    parses: Parses = None,
    baseline: GateBaseline = None,
    max_drop: MaxDrop = None,
    errors: ErrorsFile = None,
    force: Force = False,
    session: UnmatchedSession = None,
    judges: Judges = (),
    per_code: PerCode = None,
    budget: Budget = None,
    min_per_code: MinPerCode = None,
    double: OptionalDouble = None,
    seed: Seed = None,
    documents: Documents = None,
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
    """Measure precision, recall and F1 of triggers and arguments, templates or triples.

    Return the report. With a `session`, the judges get the predictions that the gold does not
    match, and that session's report corrects precision by their verdicts.
    """
    with open_call(locals()) as call:
        team = call.team()
        size, judging = draw_size(per_code, budget, min_per_code), None
        if session:
            judging = JudgingRequest(session_path(session), team, Design(size or DrawSize()), seed)
            check_new(judging.path, team)
        elif team.judges or size or double is not None:
            raise InputError("--judge, --per-code, --budget and --double go with --session.")
        fuzzy = choose_matcher(matcher, model, call.optional_file(parses, "parses"))
        truth = resolve_people(call, gold, "gold").untargeted().events()
        outputs = resolve_people(call, systems, "systems").untargeted().events()
        options, errors_file = call.options, call.table_output(errors)
        report, made = score_events_against_gold(
            truth,
            outputs,
            options,
            fuzzy,
            seed or 0,
            judging,
            progress,
            errors_file,
            Gate.of(baseline, max_drop),
        )
        unused = [] if fuzzy else unused_parser(model, parses)
        if not made:
            return call.result(report, unused)
        return call.result(report, unused, **overview(made.session).data)


@public
def recall(
    *,
    gold: Gold,
    systems: ScoredSystems = None,
    criterion: RecallCriterion = "primary",
    proposer: Proposer = None,
    all_codes: AllCodes = False,
    covered: Covered = None,
    covered_codes: CoveredCodes = None,
    list_unmatched: ListUnmatched = False,
    unmatched: UnmatchedFile = None,
    set_aside: SetAsideFile = None,
    force: Force = False,
    session: UnmatchedSession = None,
    judges: Judges = (),
    per_code: PerCode = None,
    double: Double = 0.1,
    seed: Seed = None,
    actor_names: ActorNameTable = None,
    spell_actors: SpellActors = None,
    documents: Documents = None,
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
    """Measure how many human-coded events each system, and each other human, finds.

    Return the report. With a `session`, the judges get the system events that no human coded.
    """
    with open_call(locals()) as call:
        team, size = call.team(), draw_size(per_code, None, None)
        if session:
            check_new(session_path(session), team)
        elif team.judges or size:
            raise InputError("--judge and --per-code go with --session.")
        humans, machines = (
            resolve_people(call, gold, "gold"),
            resolve_people(call, systems, "systems"),
        )
        humans.warn_of_words()
        options_of_reading = humans.completed(stated := call.options)
        codes = covered_codes if isinstance(covered_codes, Mapping) else {"": covered_codes}
        options = RecallOptions(
            covered=covered_lists(call, covered),
            read=humans.coverage(),
            documents_are_read=options_of_reading.documents != stated.documents,
            covered_codes={
                name: as_list(written) for name, written in codes.items() if written is not None
            },
            criterion=criterion,
            proposer=proposer,
            all_codes=all_codes,
            actor_names=call.optional_file(actor_names, "actor_names", "actor", "display"),
            spell_actors=spell_actors,
        )
        missed, unused = path_of(unmatched), path_of(set_aside)
        call.check_outputs(missed, unused)
        with measuring(
            humans.tables(), machines.tables(), options, options_of_reading, progress
        ) as measured:
            report = measured.report(list_unmatched)
            if missed:
                measured.write_unmatched(missed)
            if unused:
                measured.write_set_aside(unused)
            if not session:
                return call.result(report)
            measured.create_session(session_path(session), team, Design(size or DrawSize()), seed)
        return call.result(report)
