"""Extending a session of events, of curation or of coding."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_type_hints

from msgspec import UNSET

from adjudica.analyses.score.extending import ScoredInputs
from adjudica.api.call import as_document_columns, as_list, draw_size, open_call, overview, path_of
from adjudica.api.options import (
    ActorNameTable,
    Annotators,
    Budget,
    Columns,
    DespitePackets,
    DuplicateDocuments,
    Each,
    Encoding,
    ExactIds,
    ExcludeCodes,
    FirstSentences,
    FurtherDocuments,
    IgnoreUnread,
    LostZeros,
    MinPerCode,
    Missing,
    Model,
    MovedGold,
    OnProgress,
    OntologyName,
    Parses,
    PerCode,
    PlainText,
    PoolFiles,
    Retire,
    Roles,
    SampleDocuments,
    SentenceBases,
    SessionName,
    Sheets,
    SpellActors,
    Systems,
    TargetMargin,
    TeamExports,
    TopLevelCodes,
    UnmarkedDocuments,
    option_of,
)
from adjudica.api.public import public
from adjudica.api.spans import annotators_of, event_sources, span_sources
from adjudica.api.values import Result
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import silent
from adjudica.compare.corpus import check_one_parser
from adjudica.session.exchange.packets import judges_with_packets
from adjudica.session.folder import Session
from adjudica.session.study import load_study
from adjudica.tasks.coding.build import CodingRequest
from adjudica.tasks.coding.extend import extend_coding_session
from adjudica.tasks.coding.kind import CodingKind
from adjudica.tasks.curation.build.extend import (
    check_annotator_names,
    extend_event_curation,
    extend_span_curation,
    reading_options,
)
from adjudica.tasks.curation.event_kind import EventCuration
from adjudica.tasks.curation.kind import CurationKind
from adjudica.tasks.events.build.display import Display
from adjudica.tasks.events.build.extend import Margin, extend_event_session, extendable_key
from adjudica.tasks.events.build.inputs import SessionInputs
from adjudica.tasks.events.build.model_draws import top_up_models
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.kinds import open_session

_OF_ALL = {
    "session",
    "documents",
    "columns",
    "encoding",
    "sheets",
    "missing",
    "exact_ids",
    "progress",
}
_OF_DRAWS = {
    "systems",
    "retire",
    "per_code",
    "budget",
    "min_per_code",
    "margin",
    "force",
    "plain_text",
}
_OF_DRAWS |= {"actor_names", "spell_actors", "sentence_bases", "first_sentences", "exclude_codes"}
_OF_EVENTS = {"each", "roles", "pool_files", "ignore_unread", "top_level_codes", "lost_zeros"}
_OF_SPANS = {"unmarked", "duplicates", "pool_files", "ontology", "model", "parses"}
_OF_CURATION = {"annotators", "annotations"}
_WHOLE_OUTPUTS = "systems' events"
_OF_CODING = {"sample", "model", "parses"}


@public
def extend(
    session: SessionName,
    *,
    systems: Systems = None,
    retire: Retire = (),
    gold: MovedGold = None,
    annotators: Annotators = None,
    annotations: TeamExports = None,
    per_code: PerCode = None,
    budget: Budget = None,
    min_per_code: MinPerCode = None,
    margin: TargetMargin = None,
    force: DespitePackets = False,
    plain_text: PlainText = None,
    actor_names: ActorNameTable = None,
    spell_actors: SpellActors = None,
    documents: FurtherDocuments = None,
    sample: SampleDocuments = None,
    each: Each = None,
    columns: Columns = None,
    roles: Roles = None,
    sentence_bases: SentenceBases = None,
    first_sentences: FirstSentences = None,
    exclude_codes: ExcludeCodes = (),
    ontology: OntologyName = None,
    unmarked: UnmarkedDocuments = None,
    duplicates: DuplicateDocuments = None,
    model: Model = None,
    parses: Parses = None,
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
    """Add to a session of events, of curation or of coding. No decision is lost.

    Events: draw more, add `systems` or `retire` some. Only drawing more needs the old files.

    Curation: a document of `annotators` or `annotations` replaces the one that its annotator had,
    or is added. `sites` counts those `kept` with their decisions, `reopened`, `new` and `gone`.

    Coding: deal more `documents`, or corrected ones, counted as `kept`, `reopened` and `new`.

    Return what `new_events` does, with those counts.
    """
    arguments = dict(locals())
    opened = open_session(session)
    opened.require_owner()
    _check_applies(arguments, *applicable_options(opened))
    if isinstance(opened.kind, CurationKind):
        return _extend_curation(opened, arguments)
    if isinstance(opened.kind, CodingKind):
        return _extend_coding(opened, arguments)
    key = extendable_key(opened)
    # Each code already has the least that the session asked for.
    size = draw_size(per_code, budget, min_per_code or (budget and 1))
    if size and margin is not None:
        raise InputError("--margin sets the size of the draw, as --per-code and --budget do.")
    if (
        not (size or systems or retire or plain_text or spell_actors)
        and margin is None
        and actor_names is None
    ):
        remedy = "Give --per-code, --budget, --margin, --system or --retire."
        raise InputError("There is nothing to add.", remedy=remedy)
    if margin is not None and not 0 < margin < 50:
        raise InputError(f"{margin:g} is no margin.", remedy="Give 0.02, or 2, for two points.")
    with open_call(
        arguments,
        sheets=_sheets_of_added(key, as_list(sheets or ()), systems or {}),
        **_as_before(key, encoding, missing),
    ) as call:
        call.log.used_sheets.update(key.settings.sheets or ())  # Not all are read again.
        files, options = call.named(systems, "systems"), call.options
        names = call.optional_file(actor_names, "actor_names", "actor", "display")
        made = extend_event_session(
            ScoredInputs(opened, files, call.named(gold, "gold"), options, progress)
            if key.against_gold
            else SessionInputs(opened, files, options, progress),
            # Nobody asks for half of the scale each way, so from there on a margin is in points.
            size=Margin(margin if margin < 0.5 else margin / 100) if margin else size,
            retire=as_list(retire),
            display=Display(plain_text, names, spell_actors),
            force=force,
        )
        return call.result(overview(top_up_models(made.session, progress), made.summary))


def _extend_curation(session: Session, arguments: Mapping[str, Any]) -> Result:
    is_of_events = isinstance(session.kind, EventCuration)
    if not arguments["annotators"] and arguments["annotations"] is None:
        remedy = "Give --annotator NAME=PATH or --annotations PATH."
        raise InputError("There is nothing to add.", remedy=remedy)
    with open_call(arguments) as call:
        people, exports = annotators_of(call)
        check_annotator_names(session, people.sources)
        call.options = reading_options(session, call.options, people.sources)
        if is_of_events:
            events = event_sources(call, people, exports)
            made = extend_event_curation(session, events, arguments["progress"])
        else:
            spans = span_sources(call, people.spans(), exports)
            made = extend_span_curation(session, spans, arguments["progress"])
        return call.result(overview(made.session, made.summary), _packets_out(made.session))


def _extend_coding(session: Session, arguments: Mapping[str, Any]) -> Result:
    if arguments["documents"] is None:
        raise InputError("There is nothing to add.", remedy="Give --documents PATH.")
    check_one_parser(model := arguments["model"], parses := arguments["parses"])
    with open_call(arguments, columns=as_document_columns(arguments["columns"])) as call:
        request = CodingRequest(call.options, model, path_of(parses), arguments["sample"])
        made = extend_coding_session(session, request, arguments["progress"])
        return call.result(overview(made.session, made.summary), _packets_out(made.session))


def applicable_options(session: Session) -> tuple[set[str], str]:
    """Return the arguments that `extend` takes for a session, and what kind of session it is."""
    if isinstance(session.kind, EventCuration):
        return _OF_ALL | _OF_CURATION | _OF_EVENTS, "a session that curates events"
    if isinstance(session.kind, CurationKind):
        return _OF_ALL | _OF_CURATION | _OF_SPANS, "a session that curates spans"
    if isinstance(session.kind, CodingKind):
        return _OF_ALL | _OF_CODING, "a coding session"
    key = extendable_key(session)
    taken = _OF_ALL | _OF_DRAWS | _OF_EVENTS | {"ontology"}
    if key.against_gold:
        taken = taken - {"actor_names", "spell_actors"} | {"gold"}
    return taken, f"a session of {key.settings.subset or _WHOLE_OUTPUTS}"


def _check_applies(arguments: Mapping[str, Any], taken: set[str], what: str) -> None:
    """Refuse an option that is for another kind of session, and would be ignored."""
    for name, annotation in get_type_hints(extend, include_extras=True).items():
        value = arguments.get(name)
        is_blank = value is None or (isinstance(value, bool | Mapping | Sequence) and not value)
        if not is_blank and name not in taken:
            problem = f"{option_of(annotation).flags(name)[0]} does not apply to {what}."
            raise InputError(problem, remedy="Leave it out.")


def _packets_out(session: Session) -> list[Diagnostic]:
    if not (away := judges_with_packets(load_study(session))):
        return []
    message = (
        f"The packet of {listing(away)} is as it was. `adjudica pack` brings it up to date, and "
        "what is decided in it until then can still be merged."
    )
    return [Diagnostic("packets-out", message)]


def _sheets_of_added(key: EventKey, sheets: Sequence[str], systems: Iterable[str]) -> list[str]:
    """Return the session's sheets and then the new ones. A bare one is the added systems' alone."""
    added = [f"{name}:" for name in systems if name not in key.system_names]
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
