"""Inputs that are people's work. A session, or an export of one, will do wherever a file does."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from adjudica.api.call import Call
from adjudica.api.values import Data, People
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.text import plural
from adjudica.io.events import coded
from adjudica.io.files import File
from adjudica.io.loading import finished_documents
from adjudica.io.options import ReadOptions
from adjudica.io.sources import EVERYONE, Source, paths_among, source_path
from adjudica.model.corpus import FinishedDocuments, merge_coverage
from adjudica.model.event import DYAD
from adjudica.session.folder import parse_session_reference, session_name
from adjudica.session.study import Study, load_study
from adjudica.tasks.kinds import open_session
from adjudica.tasks.work import Work, annotator_names, find_annotator, work_of


class Contribution(NamedTuple):
    """One input of one person."""

    source: Source
    work: Work | None = None
    """None for a file that the usual readers take as it is."""
    label: str = ""


@dataclass(frozen=True)
class PeopleSources:
    """Each person's inputs, which the methods give as sources for one family of commands."""

    call: Call
    sources: Mapping[str, Sequence[Contribution]]

    @property
    def paths(self) -> list[Path]:
        return paths_among(part.source for parts in self.sources.values() for part in parts)

    @property
    def works(self) -> list[Work]:
        return [part.work for parts in self.sources.values() for part in parts if part.work]

    @cached_property
    def read(self) -> dict[str, FinishedDocuments]:
        """The documents that each person read, if every input of theirs says which those are."""
        finished = {
            n: [s.work and s.work.corpus for s in parts] for n, parts in self.sources.items()
        }
        return {
            n: merge_coverage([*filter(None, documents)])
            for n, documents in finished.items()
            if documents and all(documents)
        }

    def spans(self) -> dict[str, list[Source]]:
        return self._files("span", lambda work: coded.export_span_rows(_corpus(work)))

    def tables(self, *, words_as_actors: bool = True) -> dict[str, list[Source]]:
        """Return events as tables of source and target.

        An actor with no code is its words, or blank.
        """
        return self._files(
            "event",
            lambda work: (
                work.table or coded.event_table(_corpus(work), words_as_actors=words_as_actors)
            ),
            as_table=True,
        )

    def events(self) -> dict[str, list[Source]]:
        return self._files(
            "event", lambda work: work.table or coded.export_event_rows(_corpus(work))
        )

    def coverage(self) -> dict[str, list[File]]:
        return {
            name: [
                self.call.open(
                    self.call.from_rows(
                        coded.coverage_table(documents), f"the documents read by {name}"
                    ),
                    "covered",
                )
            ]
            for name, documents in self.read.items()
        }

    def completed(self, options: ReadOptions) -> ReadOptions:
        """Return the options, with the sessions' ontology and documents where none are given."""
        read = merge_coverage(self.read.values())
        options = replace(options, ontology=options.ontology or read.ontology)
        is_known = read.is_whole and self.read.keys() == self.sources.keys()
        if options.documents or not is_known:
            return options
        label = f"the documents of {listing(self.sources)}"
        return replace(options, documents=self.call.from_rows(coded.document_table(read), label))

    def untargeted(self) -> "PeopleSources":
        """Leave out the documents that were read for some codes only."""
        sources = {n: [*map(self._untargeted, parts)] for n, parts in self.sources.items()}
        return replace(self, sources=sources)

    def warn_of_words(self) -> None:
        """Warn of those whose actors have no codes, for a command that compares codes."""
        lacking = [
            name
            for name, parts in self.sources.items()
            if any(part.work and _lacks_codes(part.work) for part in parts)
        ]
        if lacking:
            message = (
                f"The actors of {listing(lacking)} have no codes, so they match only by offsets or "
                "by their very words. `adjudica new actors` adds codes."
            )
            self.call.log.diagnostics.append(Diagnostic("uncoded-actors", message))

    def _untargeted(self, source: Contribution) -> Contribution:
        work = source.work
        if not (work and work.corpus and (targeted := work.corpus.targeted)):
            return source
        message = (
            f"{source.label}: left out {plural(len(targeted), 'targeted document')}, "
            "read for some codes only."
        )
        self.call.log.diagnostics.append(Diagnostic("targeted-documents", message))
        documents = [document for document in work.corpus.documents if document.id not in targeted]
        table = work.table and [row for row in work.table if row["doc_id"] not in targeted]
        corpus = structs.replace(work.corpus, documents=documents, targeted={})
        return source._replace(work=work._replace(corpus=corpus, table=table))

    def _files(
        self, noun: str, rows: Callable[[Work], Iterable[object]], as_table: bool = False
    ) -> dict[str, list[Source]]:
        """Return each person's sources. Work that comes to no rows has none."""
        files: dict[str, list[Source]] = {name: [] for name in self.sources}
        for name, parts in self.sources.items():
            for path, work, label in parts:
                if not work:
                    files[name].append(path)
                elif work.noun != noun:
                    problem = f"this holds {work.noun}s, and {noun}s are needed here."
                    remedy = f"`adjudica score {work.noun}s` measures against them."
                    raise InputError(problem, path=source_path(path), remedy=remedy)
                elif records := list(rows(work)):
                    source = self.call.from_rows(records, label)
                    finished = None if as_table or work.table else work.corpus
                    files[name].append(replace(source, finished=finished, is_work=True))
            if parts and not files[name]:
                remedy = "Only finished documents count, and for scores no targeted ones."
                raise InputError(f"{parts[0].label} has no {noun} to use.", remedy=remedy)
        return files


def resolve_people(call: Call, people: People | None, argument: str) -> PeopleSources:
    named = {EVERYONE: people} if isinstance(people, str | PathLike) else people
    studies = cache(lambda path: load_study(open_session(path)))
    sources: dict[str, list[Contribution]] = {}
    for name, paths in call.named(named, argument).items():
        sources |= {name: []} if name and name not in sources else {}
        for path in paths:
            if session := session_at(path):
                for who, source in _of_session(call, studies(session[0]), name, session[1]):
                    sources.setdefault(who, []).append(source)
            elif name:
                sources[name].append(_of_file(call, path))
            else:
                remedy = f'A file needs a name, as in {argument}={{"first": "first.csv"}}.'
                raise InputError("there is no session here.", path=source_path(path), remedy=remedy)
    return PeopleSources(call, sources)


def document_lists(call: Call, data: Data | None, argument: str) -> list[File]:
    """Return lists of documents. A session stands for all of its own, finished or not."""

    def listed(path: Source) -> Source:
        if not (named := session_at(path)):
            return path
        session = open_session(named[0])
        names = sorted({*session.documents, *(item.doc_id for item in session.items.values())})
        return call.from_rows(({"doc_id": name} for name in names), session_name(session.path))

    return [call.open(listed(source), argument) for source in call.sources(data, argument)]


def _of_session(
    call: Call, study: Study, name: str, coder: str
) -> Iterator[tuple[str, Contribution]]:
    """`name` and `coder` are those of NAME=SESSION:CODER, and either may be empty."""
    session, wanted = study.session, coder or name
    names = (
        [find_annotator(session, wanted, or_only=not coder)] if wanted else annotator_names(session)
    )
    works = {who: work_of(study, who) for who in names}
    call.log.diagnostics += (
        Diagnostic("unfinished-documents", work.notice) for work in works.values() if work.notice
    )
    begun = {who: work for who, work in works.items() if not work.corpus or work.corpus.documents}
    if not begun:
        problem = f"no document has been finished by {listing(names)}."
        raise InputError(problem, path=session.path, remedy="Only finished documents count.")
    for who, work in begun.items():
        yield name or who, Contribution(session.path, work, f"{session_name(session.path)}:{who}")


def session_at(source: Source) -> tuple[Path, str] | None:
    """Return the session that a source names, with any coder after its colon."""
    return parse_session_reference(source) if isinstance(source, Path) else None


def _of_file(call: Call, source: Source) -> Contribution:
    finished = finished_documents(source, call.options)
    return Contribution(source, Work("event", finished) if finished else None, str(source))


def _corpus(work: Work) -> FinishedDocuments:
    assert work.corpus
    return work.corpus


def _lacks_codes(work: Work) -> bool:
    events = (
        e for document in (work.corpus.documents if work.corpus else ()) for e in document.events
    )
    actors = [a for event in events for a in event.arguments if a.role in DYAD]
    return bool(actors) and not any(actor.mention for actor in actors)


def covered_lists(call: Call, covered: Mapping[str, Data] | Data | None) -> dict[str, list[File]]:
    """Return the lists of covered documents by coder, with "" for every gold coder."""
    if covered is None or isinstance(covered, Mapping):
        lists = call.named(covered, "covered")
    else:
        lists = {"": call.sources(covered, "covered")}
    return {name: [call.open(source, "covered") for source in lists[name]] for name in lists}
