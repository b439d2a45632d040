"""Making a session of events."""

from adjudica.api.call import draw_size, open_call, overview
from adjudica.api.options import (
    ActorNameTable,
    AskSubcode,
    Budget,
    Columns,
    Conditions,
    Documents,
    Double,
    DryRun,
    Each,
    Encoding,
    ExactIds,
    ExcludeCodes,
    FirstSentences,
    IgnoreUnread,
    Judges,
    JudgingOrder,
    LostZeros,
    MinPerCode,
    Missing,
    OnProgress,
    OntologyName,
    PerCode,
    PlainText,
    PoolFiles,
    Roles,
    Seed,
    SentenceBases,
    SessionName,
    Sheets,
    SpellActors,
    Systems,
    TopLevelCodes,
    Training,
    UnixGroup,
)
from adjudica.api.public import public
from adjudica.api.values import Result
from adjudica.base.progress import silent
from adjudica.sampling.sizes import DrawSize
from adjudica.session.folder import session_path
from adjudica.tasks.events.build.create import Design, compare_event_designs, create_event_session
from adjudica.tasks.events.build.display import Display


@public
def new_events(
    session: SessionName,
    *,
    systems: Systems,
    judges: Judges = (),
    per_code: PerCode = None,
    budget: Budget = None,
    min_per_code: MinPerCode = None,
    dry_run: DryRun = False,
    order: JudgingOrder = None,
    conditions: Conditions = False,
    ask_subcode: AskSubcode = False,
    double: Double = 0.1,
    seed: Seed = None,
    training: Training = None,
    group: UnixGroup = None,
    plain_text: PlainText = None,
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
    """Draw events from each system's output, to be judged blind.

    The same inputs and seed give the same session. Return the `session`, its counts of `items` and
    `double_judged`, and each of its `judges`' share. A dry run returns `designs`.
    """
    size = draw_size(per_code, budget, min_per_code) or (
        DrawSize(None) if conditions else DrawSize()
    )
    design = Design(
        size, order or ("document" if conditions else "shuffled"), conditions, ask_subcode
    )
    with open_call(locals()) as call:
        files, options = call.named(systems, "systems"), call.options
        if dry_run:
            report, doubts = compare_event_designs(files, options, design, double, progress)
            return call.result(report, doubts)
        names = call.optional_file(actor_names, "actor_names", "actor", "display")
        made = create_event_session(
            session_path(session),
            files,
            call.team(),
            options=options,
            design=design,
            display=Display(plain_text, names, spell_actors),
            seed=seed,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary))
