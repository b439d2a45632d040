"""Small event files, and sessions made of them."""

import csv
import random
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from adjudica.base.database import connect
from adjudica.io.options import ReadOptions
from adjudica.io.tables import sql
from adjudica.sampling import dyads
from adjudica.sampling.dyads import pool_dyads
from adjudica.session.create import Team
from adjudica.tasks.events.build.create import create_event_session
from adjudica.tasks.events.key import EventKey


def event(doc_id="d1", sentence_number=1, code="042", source="Iran", target="Iraq", **more):
    text = f"{source} visited {target} in report {doc_id}-{sentence_number}."
    row = {"doc_id": doc_id, "sentence_number": sentence_number, "code": code}
    return row | {"source": source, "target": target, "text": text} | more


def many_events(count, codes=("010", "042", "190"), start=0):
    chance = random.Random(start)
    actors = ["Iran", "Iraq", "Peru", "Chile", "Military (Mali)"]
    return [
        event(f"d{n // 4}", n % 4 + 1, codes[n % len(codes)], *chance.sample(actors, 2))
        for n in range(start, start + count)
    ]


def write_rows(path, rows, without=()):
    names = [name for name in rows[0] if name not in without]
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return Path(path)


def _files(folder, systems):
    """Each system as a list of paths, from a list of paths or of rows."""
    return {
        name: rows if isinstance(rows[0], Path) else [write_rows(folder / f"{name}.csv", rows)]
        for name, rows in systems.items()
    }


@contextmanager
def as_large():
    """Scan every table in place, and make fingerprints only where they are needed."""
    with patch.object(sql, "LARGE_BYTES", 0), patch.object(dyads, "LARGE_BYTES", 0):
        yield


def pool(folder, systems, name="session", seed=1, **choices):
    files = _files(folder, systems)
    return create_event_session(folder / name, files, Team(["ann", "bo"]), seed=seed, **choices)


def read(folder, systems, columns, /, **options):
    """The chosen columns of the `events` view, and what was loaded."""
    with connect() as connection:
        loaded = pool_dyads(connection, _files(folder, systems), ReadOptions(**options))
        query = f"SELECT {columns} FROM events ORDER BY file, row"
        return connection.execute(query).fetchall(), loaded


def drawn(session, system):
    return {
        item for items in session.key_as(EventKey).systems[system].draws.values() for item in items
    }


def set_aside(session):
    with (session.batches[-1] / "key" / "set-aside.csv").open(encoding="utf-8-sig") as file:
        return [(row["system"], int(row["line"]), row["reason"]) for row in csv.DictReader(file)]
