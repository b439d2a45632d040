"""What a supervisor is told of the events that were drawn."""

from collections import Counter

from adjudica.base.text import counted
from adjudica.reports.blocks import Cell, Section, Table
from adjudica.session.folder import Session
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import RoleEventKind


def drawn_section(session: Session) -> Section:
    systems = session.key_as(EventKey).systems
    items = Counter(item.group for item in session.items.values())
    sizes = [system.sizes for system in systems.values()]
    pairs = [(system.sizes, system.populations) for system in systems.values()]
    rows: list[list[Cell]] = [
        [
            session.kind.title(name),
            *(_of(drawn.get(name, 0), every.get(name, 0)) for drawn, every in pairs),
            count,
        ]
        for name, count in items.items()
    ]
    totals = (_of(sum(drawn.values()), sum(every.values())) for drawn, every in pairs)
    rows.append(["All", *totals, items.total()])
    saved = sum(sum(drawn.values()) for drawn in sizes) - items.total()
    note = (
        f"An event drawn for several systems is one item, which saves {counted(saved, 'verdict')}."
    )
    columns = ["Type" if isinstance(session.kind, RoleEventKind) else "Code", *systems, "Items"]
    return Section("Drawn", [Table("", columns, rows, note if saved else "")])


def _of(drawn: int, population: int) -> str:
    return f"{drawn:,} of {population:,}" if population else "none"
