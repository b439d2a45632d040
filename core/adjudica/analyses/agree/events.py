"""Agreement between coders' events, as a coding session's report measures it."""

from collections.abc import Iterator
from itertools import combinations

from msgspec import to_builtins

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress
from adjudica.base.text import counted
from adjudica.compare.matchers import FuzzyMatcher
from adjudica.reports.blocks import Paragraph, Report, Section, signature
from adjudica.reports.opening import led_by
from adjudica.tasks.coding.kind import DONE, coded
from adjudica.tasks.coding.report import agreed, matching_rule, pair_table
from adjudica.tasks.coding.scores import CoderPair, pair_of
from adjudica.tasks.curation.build.event_reading import Compared, EventSources, align_events


def event_agreement(
    sources: EventSources, fuzzy: FuzzyMatcher | None, progress: Progress
) -> Report:
    if fuzzy:
        raise InputError("--matcher is for spans, and these are events.", remedy="Leave it out.")
    read = align_events(sources.load(progress), sources.options)
    pairs, diagnostics = list(_pairs(read)), list(read.diagnostics)
    if read.rejected:
        path, line, reason = read.rejected[0]
        left_out = counted(len(read.rejected), "entry", "entries")
        message = f"Reading left out {left_out}, first {path}, line {line}: {reason}."
        diagnostics.append(Diagnostic("unreadable-records", message))
    events = (e for documents in read.events.values() for d in documents.values() for e in d)
    if any(argument.mention for event in events for argument in event.arguments):
        message = "Actor codes are not compared here. `adjudica recall` compares them."
        diagnostics.append(Diagnostic("actor-codes-ignored", message))
    signed = signature(to_builtins(sources.options.settings()), sources.inputs())
    sections = [
        Section("Agreement", [pair_table(pairs)]),
        Section("Methods", [Paragraph(matching_rule(read.coding)), *signed.blocks]),
    ]
    data = {"coder_pairs": pairs, "diagnostics": diagnostics, **signed.data}
    return led_by(agreed(pairs), Report("Agreement between coders", data, sections))


def _pairs(read: Compared) -> Iterator[CoderPair]:
    items = read.readings()
    for (a, first), (b, second) in combinations(read.events.items(), 2):
        shared = (name for name in items if name in first and name in second)
        if both := [(items[n], coded(DONE, first[n]), coded(DONE, second[n])) for n in shared]:
            yield pair_of((a, b), both, read.coding)
