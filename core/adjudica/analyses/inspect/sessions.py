"""What people have made in a session, and the step that takes it further."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping

from adjudica.analyses.inspect.findings import Inspection
from adjudica.session.folder import Session, session_name
from adjudica.tasks.actors.kind import ActorKind
from adjudica.tasks.work import Work


def inspect_session(session: Session, works: Mapping[str, Work]) -> Inspection:
    noun = next(iter(works.values())).noun
    types = {name: list(_types(work)) for name, work in works.items()}
    finished = Counter(name for work in works.values() for name in _documents(work))
    events = (e for w in works.values() if w.corpus for d in w.corpus.documents for e in d.events)
    return Inspection(
        kind="events" if noun == "event" else "spans",
        format=f"{session.kind.name.replace('-', ' ')} session",
        counts={"documents": len(finished), f"{noun}s": sum(map(len, types.values()))},
        types=dict(Counter(each for own in types.values() for each in own).most_common()),
        roles=dict(Counter(each.role for event in events for each in event.arguments)),
        annotators={name: len(own) for name, own in types.items()},
        advice="The session will do wherever a command takes gold or annotators.",
        command=_next_step(session, works, is_doubled=finished.total() > len(finished)),
    )


def _documents(work: Work) -> set[str]:
    if work.corpus:
        return {each.id for each in work.corpus.documents}
    return {str(row["doc_id"]) for row in work.table or ()}


def _types(work: Work) -> Iterator[str]:
    yield from (str(row["code"]) for row in work.table or ())
    for document in work.corpus.documents if work.corpus else ():
        yield from (event.type for event in document.events)
        yield from (span.label for span in document.spans)


def _next_step(session: Session, works: Mapping[str, Work], is_doubled: bool) -> str:
    name, work = shlex.quote(session_name(session.path)), next(iter(works.values()))
    if isinstance(session.kind, ActorKind):
        return f"adjudica recall --gold {name} --system NAME=FILE"
    if is_doubled:
        return f"adjudica new curation SESSION --annotator {name} --judge NAME"
    if work.corpus and work.corpus.ontology and not work.corpus.ontology.has_roles:
        return f"adjudica new actors SESSION --events {name} --actors FILE --judge NAME"
    return f"adjudica score {work.noun}s --gold {name} --system NAME=FILE"
