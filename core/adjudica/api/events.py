"""Making a session of events, and extending it."""

from collections.abc import Iterable, Sequence

from msgspec import UNSET

from adjudica.api.call import as_list, draw_size, open_call, overview
from adjudica.api.options import (
    ActorNameTable,
    AskSubcode,
    Budget,
    Columns,
    Conditions,
    DespitePackets,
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
    TargetMargin,
    TopLevelCodes,
    Training,
    UnixGroup,
)
from adjudica.api.public import public
from adjudica.api.values import Result
from adjudica.base.errors import InputError
from adjudica.base.progress import silent
from adjudica.sampling.sizes import DrawSize
from adjudica.session.folder import session_path
from adjudica.tasks.events.build.create import Design, compare_event_designs, create_event_session
from adjudica.tasks.events.build.display import Display
from adjudica.tasks.events.build.extend import Margin, extend_event_session, extendable_key
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.kinds import open_session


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


@public
def extend(
    session: SessionName,
    *,
    systems: Systems = None,
    per_code: PerCode = None,
    budget: Budget = None,
    min_per_code: MinPerCode = None,
    margin: TargetMargin = None,
    force: DespitePackets = False,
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
    """Draw more events, or add systems. Items, assignments and decisions so far stay.

    The session's inputs are read again, and must be unchanged. Return what `new_events` does.
    """
    # Each code already has the least that the session asked for.
    size = draw_size(per_code, budget, min_per_code or (budget and 1))
    if size and margin is not None:
        raise InputError("--margin sets the size of the draw, as --per-code and --budget do.")
    if (
        not (size or systems or plain_text or spell_actors)
        and margin is None
        and actor_names is None
    ):
        remedy = "Give --per-code, --budget, --margin or --system."
        raise InputError("There is nothing to add.", remedy=remedy)
    if margin is not None and not 0 < margin < 50:
        raise InputError(f"{margin:g} is no margin.", remedy="Give 0.02, or 2, for two points.")
    opened = open_session(session)
    key = extendable_key(opened)
    with open_call(
        locals(),
        sheets=_sheets_of_added(key, as_list(sheets or ()), systems or {}),
        **_as_before(key, encoding, missing),
    ) as call:
        call.log.used_sheets.update(key.settings.sheets or ())  # Not all are read again.
        files, options = call.named(systems, "systems"), call.options
        names = call.optional_file(actor_names, "actor_names", "actor", "display")
        made = extend_event_session(
            opened,
            # Nobody asks for half of the scale each way, so from there on a margin is in points.
            size=Margin(margin if margin < 0.5 else margin / 100) if margin else size,
            systems=files,
            options=options,
            display=Display(plain_text, names, spell_actors),
            force=force,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary))


def _sheets_of_added(key: EventKey, sheets: Sequence[str], systems: Iterable[str]) -> list[str]:
    """Return the session's sheets and then the new ones. A bare one is the added systems' alone."""
    added = [f"{name}:" for name in systems if name not in key.systems]
    new = (
        owner + sheet
        for sheet in sheets
        for owner in (added if added and ":" not in sheet else [""])
    )
    return list(dict.fromkeys([*(key.settings.sheets or ()), *new]))


def _as_before(key: EventKey, encoding: Encoding, missing: Missing) -> dict[str, object]:
    """A session reads its inputs as it did, unless it is told otherwise."""
    stored = key.settings
    return {
        "encoding": encoding or stored.encoding or None,
        "missing": stored.missing if missing is None and stored.missing is not UNSET else missing,
    }
