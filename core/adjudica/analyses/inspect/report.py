"""The report of `inspect`, and the inspection of a session's events or spans."""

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
from adjudica.base.text import plural
from adjudica.reports.blocks import Block, Cell, Paragraph, Report, Section, Table
from adjudica.session.folder import Session, session_name
from adjudica.tasks.actors.kind import ActorKind
from adjudica.tasks.work import Work

_MAX_NAMES, _MAX_UNREAD, _MAX_PATHS = 15, 5, 40
_BOOKKEEPING = re.compile(r"\w\.(start|end|\w+_id)$")
"""Offsets and ids beside a value's text, which no option has to name."""
_KINDS = {"table": "a plain table", "unknown": "records of no known kind"}


def inspection_report(name: str, inspection: Inspection) -> Report:
    """Lay out an inspection as a report with this title."""
    sections = [
        Section("What it is", list(_summary(inspection))),
        Section("Set aside", list(_set_aside(inspection))),
        Section("What it holds", list(_paths(inspection))),
        Section(
            "As read",
            [Paragraph("\n".join(_example_lines(example))) for example in inspection.first],
        ),
        Section("Next", list(_next_steps(inspection))),
    ]
    return Report(name, asdict(inspection), [section for section in sections if section.blocks])


def _summary(inspection: Inspection) -> Iterator[Block]:
    counts = [
        plural(n, name[:-1].replace("_", " "))
        for name, n in inspection.counts.items()
        if name != "set_aside"
    ]
    if aside := inspection.counts.get("set_aside"):
        counts.append(f"{aside:,} set aside")
    kind = _KINDS.get(inspection.kind, inspection.kind).capitalize()
    start = "" if inspection.complete else "The file is long. At its start: "
    yield Paragraph(f"{kind}: {inspection.format}\n{start}{', '.join(counts)}")
    kinds = "Labels" if inspection.kind == "spans" else "Types"
    for title, tally in (
        ("Annotators", inspection.annotators),
        (kinds, inspection.types),
        ("Roles", inspection.roles),
    ):
        if tally:
            yield Paragraph(f"{title}: {_format_counts(tally)}")


def _format_counts(counts: Mapping[str, int]) -> str:
    return listing((f"{truncate(name)} ({count:,})" for name, count in counts.items()), _MAX_NAMES)


def _set_aside(inspection: Inspection) -> Iterator[Block]:
    lines = [
        f"{Path(record.file).name}{f', line {record.line}' if record.line else ''}: {record.reason}"
        for record in inspection.set_aside[:_MAX_UNREAD]
    ]
    if (n_unlisted := len(inspection.set_aside) - _MAX_UNREAD) > 0:
        lines.append(f"and {n_unlisted:,} more, which --format json lists")
    if lines:
        yield Paragraph("\n".join(lines))


def _paths(inspection: Inspection) -> Iterator[Block]:
    paths = [path for path in inspection.paths if not _BOOKKEEPING.search(path.where)][:_MAX_PATHS]
    n_unlisted = len(inspection.paths) - len(paths)
    note = f"and {n_unlisted:,} more, which --format json lists" if n_unlisted else ""
    if paths and all(path.where.isdecimal() for path in paths):
        rows: list[list[Cell]] = [
            [f"{path.where} {path.header or ''}".strip(), " | ".join(path.values)] for path in paths
        ]
        yield Table("", ["Column", "Sample values"], rows, note)
    elif paths:
        yield Paragraph("\n".join([*_group_paths(paths), note]).strip())


def _group_paths(paths: Sequence[SampledPath]) -> Iterator[str]:
    """Yield paths under the list that they are in, as an event's paths are written from there."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        top, mark, rest = path.where.rpartition("[].")
        line = f"  {rest}: {' | '.join(path.values)}"
        groups.setdefault(f"{top}[]" if mark else "record", []).append(
            truncate(line, max(78, len(rest) + 20))
        )
    for top, lines in groups.items():
        yield from (f"In each {top}", *lines)


def _example_lines(example: ExampleRecord) -> Iterator[str]:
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


def _next_steps(inspection: Inspection) -> Iterator[Block]:
    if inspection.proposed:
        yield Paragraph(
            "The options below are a guess, with which the file was read as shown. Check the "
            "events, and give `inspect` other options to try those."
        )
    yield from map(Paragraph, filter(None, [inspection.advice, inspection.command]))


def inspect_session(session: Session, works: Mapping[str, Work]) -> Inspection:
    """Describe the events or spans that people made in a session."""
    noun = next(iter(works.values())).noun
    types = {name: list(_types(work)) for name, work in works.items()}
    finished = Counter(name for work in works.values() for name in _documents(work))
    events = (e for w in works.values() if w.corpus for d in w.corpus.documents for e in d.events)
    return Inspection(
        kind="events" if noun == "event" else "spans",
        format=f"{session.kind.name.replace('-', ' ')} session",
        counts={"documents": len(finished), f"{noun}s": sum(map(len, types.values()))},
        types=dict(
            Counter(name for type_names in types.values() for name in type_names).most_common()
        ),
        roles=dict(Counter(argument.role for event in events for argument in event.arguments)),
        annotators={name: len(type_names) for name, type_names in types.items()},
        advice="The session will do wherever a command takes gold or annotators.",
        command=_session_command(session, works, is_doubled=finished.total() > len(finished)),
    )


def _documents(work: Work) -> set[str]:
    if work.corpus:
        return {document.id for document in work.corpus.documents}
    return {str(row["doc_id"]) for row in work.table or ()}


def _types(work: Work) -> Iterator[str]:
    yield from (str(row["code"]) for row in work.table or ())
    for document in work.corpus.documents if work.corpus else ():
        yield from (event.type for event in document.events)
        yield from (span.label for span in document.spans)


def _session_command(session: Session, works: Mapping[str, Work], is_doubled: bool) -> str:
    name, work = shlex.quote(session_name(session.path)), next(iter(works.values()))
    if isinstance(session.kind, ActorKind):
        return f"adjudica recall --gold {name} --system NAME=FILE"
    if is_doubled:
        return f"adjudica new curation SESSION --annotator {name} --judge NAME"
    if work.corpus and work.corpus.ontology and not work.corpus.ontology.has_roles:
        return f"adjudica new actors SESSION --events {name} --actors FILE --judge NAME"
    return f"adjudica score {work.noun}s --gold {name} --system NAME=FILE"
