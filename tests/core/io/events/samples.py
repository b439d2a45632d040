"""Writing small files of events, and reading them back as plain values."""

import json

from adjudica.io.common.events import EventContext
from adjudica.io.events.reading import read_events
from adjudica.io.options import Layout

TEXT = "Rebels shelled Goma."


def lines(path, *records):
    """A string is written as it is."""
    written = (record if isinstance(record, str) else json.dumps(record) for record in records)
    path.write_text("".join(f"{line}\n" for line in written), encoding="utf-8")
    return path


def read(path, only=None, **layout):
    context = EventContext(Layout(**layout), only)
    records = list(read_events(path, context))
    for record in records:
        text = record.document.text
        for event in record.document.events:
            for part in filter(None, [event.trigger, *event.arguments]):
                if part.span and text and not getattr(part, "mention", None):
                    assert " ".join(text[a:b] for a, b in part.span.ranges) == part.text
    return records, context


def events(path, **layout):
    return [event for record in read(path, **layout)[0] for event in record.document.events]


def plain(event):
    trigger = event.trigger and event.trigger.text
    return event.type, trigger, [(argument.role, argument.text) for argument in event.arguments]


def claims(path, **layout):
    return [plain(event) for event in events(path, **layout)]
