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
from adjudica.base.errors import InputError, listing
from adjudica.base.text import counted
from adjudica.model.corpus import CodedCorpus, coverage_of
from adjudica.model.event import DYAD
from adjudica.sampling import coded
from adjudica.sampling.options import EventOptions
from adjudica.session.folder import named_session, session_name
from adjudica.session.study import Study, load_study
from adjudica.tasks.kinds import open_session
from adjudica.tasks.work import Work, work_of, worker_named, workers

Files = dict[str, list[Path]]
EVERYONE = ""
"""The name of a session that is given alone."""


class Source(NamedTuple):
    path: Path
    work: Work | None = None
    """None for a file that the usual readers take as it is."""
    label: str = ""


@dataclass(frozen=True)
class Resolved:
    """Each method writes the work in the form that one family of commands reads."""

    call: Call
    sources: Mapping[str, Sequence[Source]]

    @property
    def paths(self) -> list[Path]:
        return [each.path for own in self.sources.values() for each in own]

    @property
    def works(self) -> list[Work]:
        return [each.work for own in self.sources.values() for each in own if each.work]

    @cached_property
    def read(self) -> dict[str, CodedCorpus]:
        """The documents of those for whom every input says which were read."""
        found = {n: [s.work and s.work.corpus for s in own] for n, own in self.sources.items()}
        return {
            n: coverage_of([*filter(None, own)]) for n, own in found.items() if own and all(own)
        }

    def spans(self) -> Files:
        return self._files("span", lambda work: coded.span_lines(_corpus(work)))

    def tables(self, *, words_as_actors: bool = True) -> Files:
        """Of sources and targets. An actor that has no code is its words, or else blank."""
        return self._files(
            "event",
            lambda work: (
                work.table or coded.event_table(_corpus(work), words_as_actors=words_as_actors)
            ),
        )

    def events(self) -> Files:
        return self._files("event", lambda work: work.table or coded.coded_lines(_corpus(work)))

    def events_with_corpora(self) -> tuple[Files, dict[Path, CodedCorpus]]:
        """Also what each file stands for, which is more than it can hold."""
        files, corpora = self.events(), dict[Path, CodedCorpus]()
        for name, own in self.sources.items():
            for path, (_, work, _) in zip(files[name], own, strict=True):
                corpora |= {path: work.corpus} if work and work.corpus and not work.table else {}
        return files, corpora

    def coverage(self) -> Files:
        return {
            name: [self.call.written(coded.coverage_table(own), f"the documents read by {name}")]
            for name, own in self.read.items()
        }

    def completed(self, options: EventOptions) -> EventOptions:
        """With the sessions' ontology and documents, where the user gives none."""
        read = coverage_of(self.read.values())
        options = replace(options, ontology=options.ontology or read.ontology)
        is_known = read.is_whole and self.read.keys() == self.sources.keys()
        if options.documents or not is_known:
            return options
        label = f"the documents of {listing(self.sources)}"
        return replace(options, documents=self.call.written(coded.document_table(read), label))

    def untargeted(self) -> "Resolved":
        """Without the documents that were read for some codes only."""
        sources = {n: [*map(self._untargeted, own)] for n, own in self.sources.items()}
        return replace(self, sources=sources)

    def warn_of_words(self) -> None:
        """Where actors are compared by code."""
        lacking = [
            name
            for name, own in self.sources.items()
            if any(each.work and _lacks_codes(each.work) for each in own)
        ]
        if lacking:
            self.call.notices.append(
                f"The actors of {listing(lacking)} have no codes, so they match only by offsets or "
                "by their very words. `adjudica new actors` adds codes."
            )

    def _untargeted(self, source: Source) -> Source:
        work = source.work
        if not (work and work.corpus and (targeted := work.corpus.targeted)):
            return source
        self.call.notices.append(
            f"{source.label}: left out {counted(len(targeted), 'targeted document')}, "
            "read for some codes only."
        )
        documents = [each for each in work.corpus.documents if each.id not in targeted]
        table = work.table and [row for row in work.table if row["doc_id"] not in targeted]
        corpus = structs.replace(work.corpus, documents=documents, targeted={})
        return source._replace(work=work._replace(corpus=corpus, table=table))

    def _files(self, noun: str, rows: Callable[[Work], Iterable[object]]) -> Files:
        """Work that comes to no rows has no file."""
        files: Files = {name: [] for name in self.sources}
        for name, own in self.sources.items():
            for path, work, label in own:
                if not work:
                    files[name].append(path)
                elif work.noun != noun:
                    problem = f"this holds {work.noun}s, and {noun}s are needed here."
                    remedy = f"`adjudica score {work.noun}s` measures against them."
                    raise InputError(problem, path=path, remedy=remedy)
                elif found := list(rows(work)):
                    files[name].append(self.call.written(found, label))
            if own and not files[name]:
                remedy = "Only finished documents count, and for scores no targeted ones."
                raise InputError(f"{own[0].label} has no {noun} to use.", remedy=remedy)
        return files


def resolve(call: Call, people: People | None, argument: str) -> Resolved:
    named = {EVERYONE: people} if isinstance(people, str | PathLike) else people
    studies = cache(lambda path: load_study(open_session(path)))
    sources: dict[str, list[Source]] = {}
    for name, paths in call.named(named, argument).items():
        sources |= {name: []} if name and name not in sources else {}
        for path in paths:
            if found := named_session(path):
                for who, source in _of_session(call, studies(found[0]), name, found[1]):
                    sources.setdefault(who, []).append(source)
            elif name:
                sources[name].append(_of_file(call, path))
            else:
                remedy = f'A file needs a name, as in {argument}={{"first": "first.csv"}}.'
                raise InputError("there is no session here.", path=path, remedy=remedy)
    return Resolved(call, sources)


def document_lists(call: Call, data: Data | None, argument: str) -> list[Path]:
    """A session stands for all of its documents, finished or not."""

    def listed(path: Path) -> Path:
        if not (found := named_session(path)):
            return path
        session = open_session(found[0])
        names = sorted({*session.documents, *(item.doc_id for item in session.items.values())})
        return call.written(({"doc_id": name} for name in names), session_name(session.path))

    return list(map(listed, call.files(data, argument)))


def _of_session(call: Call, study: Study, name: str, coder: str) -> Iterator[tuple[str, Source]]:
    """`name` and `coder` are those of NAME=SESSION:CODER, and either may be empty."""
    session, wanted = study.session, coder or name
    names = [worker_named(session, wanted, or_only=not coder)] if wanted else workers(session)
    works = {who: work_of(study, who) for who in names}
    call.notices += (work.notice for work in works.values() if work.notice)
    begun = {who: work for who, work in works.items() if not work.corpus or work.corpus.documents}
    if not begun:
        problem = f"no document has been finished by {listing(names)}."
        raise InputError(problem, path=session.path, remedy="Only finished documents count.")
    for who, work in begun.items():
        yield name or who, Source(session.path, work, f"{session_name(session.path)}:{who}")


def _of_file(call: Call, path: Path) -> Source:
    if not coded.is_coded(path):
        return Source(path)
    return Source(path, Work("event", coded.read_coded(path)), call.relabelled(str(path)))


def _corpus(work: Work) -> CodedCorpus:
    assert work.corpus
    return work.corpus


def _lacks_codes(work: Work) -> bool:
    events = (e for each in (work.corpus.documents if work.corpus else ()) for e in each.events)
    actors = [a for event in events for a in event.arguments if a.role in DYAD]
    return bool(actors) and not any(each.mention for each in actors)
