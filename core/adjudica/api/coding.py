"""Making a session in which people code documents from scratch."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Unpack

from adjudica.api.arguments import check_positive, checked
from adjudica.api.call import calling, of_documents, path_of
from adjudica.api.overview import overview, team_of
from adjudica.api.values import Data, FilePath, FileReading, Result
from adjudica.base.progress import Progress, silent
from adjudica.compare.corpus import check_one_parser
from adjudica.session.folder import session_path
from adjudica.tasks.coding.build import CodingRequest, create_coding_session


@checked
def new_coding(
    session: str | Path,
    *,
    documents: Data,
    judges: Iterable[str],
    ontology: FilePath | None = None,
    labels: Iterable[str] = (),
    double: float = 0.1,
    first_sentences: int | None = None,
    sample: int | None = None,
    columns: Mapping[str, str] | None = None,
    model: str | None = None,
    parses: FilePath | None = None,
    seed: int | None = None,
    group: str | None = None,
    progress: Progress = silent,
    **reading: Unpack[FileReading],
) -> Result:
    """Deal documents to coders, who mark the events of an `ontology`, or spans with `labels`.

    A document that is listed with a "code" is read for that top-level code alone.
    """
    check_positive(first_sentences=first_sentences, sample=sample)
    check_one_parser(model, parses)
    with calling(
        reading,
        documents=documents,
        ontology=ontology,
        labels=labels,
        first_sentences=first_sentences,
        columns=of_documents(columns),
    ) as call:
        brief = CodingRequest(call.options, model, path_of(parses), sample)
        team = team_of(call, judges, double, group, None)
        made = create_coding_session(
            session_path(session), brief, team, seed=seed, progress=progress
        )
        return call.result(overview(made.session, made.summary))
