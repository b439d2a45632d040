"""Findings as blocks."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import asdict

from adjudica.analyses.inspect.findings import (
    ExampleRecord,
    Inspection,
    QuotedWords,
    SampledPath,
    truncate,
)
from adjudica.base.errors import listing
from adjudica.base.text import counted
from adjudica.reports.blocks import Block, Cell, Paragraph, Report, Section, Table
from adjudica.session.folder import Session, session_name
from adjudica.tasks.actors.kind import ActorKind
from adjudica.tasks.work import Work

_NAMES, _FAULTS, _PATHS = 15, 5, 40
_BOOKKEEPING = re.compile(r"\w\.(start|end|\w+_id)$")
"""Offsets and ids beside a value's text, which no option has to name."""
_KINDS = {"table": "a plain table", "unknown": "records of no known kind"}


def report(name: str, found: Inspection) -> Report:
    sections = [
        Section("What it is", list(_summary(found))),
        Section("Set aside", list(_set_aside(found))),
        Section("What it holds", list(_paths(found))),
        Section("As read", [Paragraph("\n".join(_lines(each))) for each in found.first]),
        Section("Next", list(_next(found))),
    ]
    return Report(name, asdict(found), [section for section in sections if section.blocks])


def _summary(found: Inspection) -> Iterator[Block]:
    counts = [counted(n, name[:-1]) for name, n in found.counts.items() if name != "set_aside"]
    if aside := found.counts.get("set_aside"):
        counts.append(f"{aside:,} set aside")
    kind = _KINDS.get(found.kind, found.kind).capitalize()
    start = "" if found.complete else "The file is long. At its start: "
    yield Paragraph(f"{kind}: {found.format}\n{start}{', '.join(counts)}")
    kinds = "Labels" if found.kind == "spans" else "Types"
    for title, tally in (
        ("Annotators", found.annotators),
        (kinds, found.types),
        ("Roles", found.roles),
    ):
        if tally:
            yield Paragraph(f"{title}: {_tallied(tally)}")


def _tallied(tally: Mapping[str, int]) -> str:
    return listing((f"{truncate(name)} ({count:,})" for name, count in tally.items()), _NAMES)


def _set_aside(found: Inspection) -> Iterator[Block]:
    lines = [
        f"{Path(fault.file).name}{f', line {fault.line}' if fault.line else ''}: {fault.reason}"
        for fault in found.set_aside[:_FAULTS]
    ]
    if (more := len(found.set_aside) - _FAULTS) > 0:
        lines.append(f"and {more:,} more, which --format json lists")
    if lines:
        yield Paragraph("\n".join(lines))


def _paths(found: Inspection) -> Iterator[Block]:
    paths = [each for each in found.paths if not _BOOKKEEPING.search(each.where)][:_PATHS]
    more = len(found.paths) - len(paths)
    note = f"and {more:,} more, which --format json lists" if more else ""
    if paths and all(each.where.isdecimal() for each in paths):
        rows: list[list[Cell]] = [
            [f"{each.where} {each.header or ''}".strip(), " | ".join(each.values)] for each in paths
        ]
        yield Table("", ["Column", "Sample values"], rows, note)
    elif paths:
        yield Paragraph("\n".join([*_grouped(paths), note]).strip())


def _grouped(paths: Sequence[SampledPath]) -> Iterator[str]:
    """Under the list that they are in, as an event's paths are written from there."""
    groups: dict[str, list[str]] = {}
    for each in paths:
        top, mark, rest = each.where.rpartition("[].")
        line = f"  {rest}: {' | '.join(each.values)}"
        groups.setdefault(f"{top}[]" if mark else "record", []).append(
            truncate(line, max(78, len(rest) + 20))
        )
    for top, lines in groups.items():
        yield from (f"In each {top}", *lines)


def _lines(example: ExampleRecord) -> Iterator[str]:
    marks = f" ({', '.join(example.modifiers)})" if example.modifiers else ""
    yield f"{example.type}{marks}, in {example.doc_id}" if example.type else example.doc_id
    parts = [*filter(None, [example.trigger]), *(example.arguments or example.spans or ())]
    width = min(max((len(_label(part)) for part in parts), default=0), 24)
    for part in parts:
        nested = f" (the event {part.event})" if part.event else ""
        words = truncate(re.sub(r"\s+", " ", part.text), 74 - width)
        yield f"  {_label(part):{width}}  {words}{nested}"
    if example.text:
        yield f"Text: {example.text}"


def _label(part: QuotedWords) -> str:
    return "trigger" if part.role is None else part.role or "span"


def _next(found: Inspection) -> Iterator[Block]:
    if found.proposed:
        yield Paragraph(
            "The options below are a guess, with which the file was read as shown. Check the "
            "events, and give `inspect` other options to try those."
        )
    yield from map(Paragraph, filter(None, [found.advice, found.command]))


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
