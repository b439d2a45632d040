"""Making a session in which people code documents from scratch, or code their events' actors."""

from adjudica.api.call import as_document_columns, open_call, overview, path_of
from adjudica.api.options import (
    ActorList,
    AgentList,
    CodedEvents,
    Columns,
    Documents,
    Double,
    Each,
    Encoding,
    ExactIds,
    ExcludeCodes,
    FirstSentences,
    HideProposal,
    IgnoreUnread,
    Judges,
    LostZeros,
    MarkLabels,
    Missing,
    Model,
    OnProgress,
    OntologyName,
    Parses,
    PoolFiles,
    Roles,
    SampleDocuments,
    Seed,
    SentenceBases,
    SessionName,
    Sheets,
    SourceDocuments,
    TopLevelCodes,
    Training,
    UnixGroup,
)
from adjudica.api.people import resolve_people
from adjudica.api.public import public
from adjudica.api.values import Result
from adjudica.base.progress import silent
from adjudica.compare.corpus import check_one_parser
from adjudica.session.folder import session_path
from adjudica.tasks.actors.build import create_actor_session
from adjudica.tasks.coding.build import CodingRequest, create_coding_session


@public
def new_coding(
    session: SessionName,
    *,
    documents: SourceDocuments,
    judges: Judges,
    ontology: OntologyName = None,
    labels: MarkLabels = (),
    first_sentences: FirstSentences = None,
    sample: SampleDocuments = None,
    double: Double = 0.1,
    seed: Seed = None,
    group: UnixGroup = None,
    columns: Columns = None,
    model: Model = None,
    parses: Parses = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    missing: Missing = None,
    exact_ids: ExactIds = False,
    progress: OnProgress = silent,
) -> Result:
    """Deal documents to coders, who mark the events of an ontology, or labelled spans.

    A document that is listed with a `code`, as `corpus_target` lists them, is read for that
    top-level code alone. Return what `new_events` does.
    """
    check_one_parser(model, parses)
    with open_call(locals(), columns=as_document_columns(columns)) as call:
        brief = CodingRequest(call.options, model, path_of(parses), sample)
        team = call.team()
        made = create_coding_session(
            session_path(session), brief, team, seed=seed, progress=progress
        )
        return call.result(overview(made.session, made.summary))


@public
def new_actors(
    session: SessionName,
    *,
    events: CodedEvents,
    actors: ActorList,
    judges: Judges,
    agents: AgentList = None,
    hide_proposal: HideProposal = False,
    double: Double = 0.1,
    seed: Seed = None,
    training: Training = None,
    group: UnixGroup = None,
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
    """Have judges accept or correct the actor code of each participant in some coders' events.

    Return what `new_events` does.
    """
    with open_call(locals()) as call:
        coders = resolve_people(call, events, "events")
        made = create_actor_session(
            session_path(session),
            coders.tables(words_as_actors=False),
            call.team(),
            actors=call.file(actors, "actors", "actor"),
            agents=call.optional_file(agents, "agents", "agent"),
            options=coders.completed(call.options),
            covered=coders.read,
            hide_proposal=hide_proposal,
            seed=seed,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary))
