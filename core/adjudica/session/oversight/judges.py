"""How the judges compare: agreement, leniency and haste. Rulings and practice stay out of it."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import (
    Block,
    Cell,
    EstimateCell,
    IntervalPlot,
    Paragraph,
    ReportPart,
    Table,
    Unit,
)
from adjudica.session.oversight.progress import json_noun, timed_verdicts_in
from adjudica.session.records import Item
from adjudica.session.study import Study
from adjudica.stats.agreement import agreement
from adjudica.stats.intervals import proportion

RUSHED_SECONDS = 1
RUSHED_RUN = 5
_RUNS_SHOWN = 10

_MEASURES: dict[str, tuple[str, Unit]] = {
    "percent": ("Percent agreement", "percent"),
    "cohen_kappa": ("Cohen's kappa", "decimal"),
    "fleiss_kappa": ("Fleiss' kappa", "decimal"),
    "krippendorff_alpha": ("Krippendorff's alpha", "decimal"),
    "gwet_ac1": ("Gwet's AC1", "decimal"),
}


class DoubleJudgedItem(NamedTuple):
    """An item with two or more verdicts, as categories by judge."""

    item: Item
    categories: dict[str, Hashable]


class Leniency(Struct, frozen=True):
    """How often a judge and the others gave credit, and how often the judge was the kinder."""

    own: Estimate
    others: Estimate
    more_lenient: Estimate


class RushedRun(Struct, frozen=True):
    """A run of verdicts that one judge gave too fast to have read the items."""

    judge: str
    at: str
    items: list[str]


def double_judged_items(study: Study) -> list[DoubleJudgedItem]:
    """Return the items on which two or more verdicts can be compared."""
    category = study.session.kind.category
    shared = (
        DoubleJudgedItem(
            outcome.item, {j: category(f) for j, f in outcome.canonical.items() if f is not None}
        )
        for outcome in study.first_outcomes
        if outcome.canonical
    )
    return [rated for rated in shared if len(rated.categories) > 1]


def agreement_table(estimates: Mapping[str, Estimate]) -> Table:
    return agreements_table("Agreement between judges", {"All items": estimates})


def agreements_table(
    title: str, columns: Mapping[str, Mapping[str, Estimate]], note: str = ""
) -> Table:
    """Tabulate every agreement coefficient, with a column for each set of items."""
    rows: list[list[Cell]] = [
        [label, *(EstimateCell(estimates[name], unit) for estimates in columns.values())]
        for name, (label, unit) in _MEASURES.items()
    ]
    return Table(title, ["Measure", *columns], rows, note)


def judge_agreement(study: Study, shared: Sequence[DoubleJudgedItem]) -> ReportPart:
    """Report agreement between judges, overall and by group."""
    kind = study.session.kind

    def coefficients(items: Sequence[DoubleJudgedItem]) -> dict[str, Estimate]:
        ratings = [rated.categories for rated in items]
        return agreement(ratings, kind.categories, [rated.item.doc_id for rated in items])

    overall = coefficients(shared)
    by_group = defaultdict(list)
    for rated in shared:
        by_group[rated.item.group].append(rated)
    groups = {group: coefficients(by_group[group]) for group in study.session.groups}
    data = {"agreement": overall, f"agreement_by_{json_noun(kind)}": groups}
    if not shared:
        return ReportPart(data, [Paragraph("No item has verdicts from two judges yet.")])
    blocks: list[Block] = [agreement_table(overall)]
    if len(groups) > 1:
        title = f"Agreement by {kind.group_noun}"
        two_judges = len({judge for rated in shared for judge in rated.categories}) == 2
        names = [n for n in _MEASURES if n != ("fleiss_kappa" if two_judges else "cohen_kappa")]
        rows: list[list[Cell]] = [
            [group, *(EstimateCell(estimates[name], _MEASURES[name][1]) for name in names)]
            for group, estimates in groups.items()
        ]
        columns = [kind.group_noun.capitalize(), *(_MEASURES[name][0] for name in names)]
        shares = {kind.title(group): estimates["percent"] for group, estimates in groups.items()}
        blocks += [IntervalPlot(title, {"Percent agreement": shares}), Table(title, columns, rows)]
    return ReportPart(data, blocks)


def leniency(study: Study, shared: Sequence[DoubleJudgedItem]) -> ReportPart:
    """Report leniency on shared items, since each judge also has groups to themselves."""
    if (positive := study.session.kind.credited) is None:
        return ReportPart({}, [])
    data = {}
    rows: list[list[Cell]] = []
    for judge in study.session.judges:
        credited, others, documents = [], [], []
        for item, categories in shared:
            if judge in categories:
                answers = study.outcomes[item.id].answers
                is_positive = {who: answers[who].verdict == positive for who in categories}
                credited.append(float(is_positive.pop(judge)))
                others.append(sum(is_positive.values()) / len(is_positive))
                documents.append(item.doc_id)
        kinder = [float(a > b) for a, b in zip(credited, others, strict=True) if a != b]
        shares = [
            proportion(credits, documents, "no shared item") for credits in (credited, others)
        ]
        shares.append(proportion(kinder, reason="no disagreement"))
        data[judge] = Leniency(*shares)
        rows.append([judge, *map(EstimateCell, shares)])
    columns = ["Judge", f"Said {positive}", "The others did", "The kinder one"]
    note = "The last column is a share of the judge's disagreements; an even hand gives 50%."
    table = Table("Leniency on shared items", columns, rows, note)
    return ReportPart({"leniency": data}, [table] if shared else [])


def rushed_runs(study: Study) -> ReportPart:
    """Report the runs of verdicts that each took under a second."""
    runs = []
    for judge, records in sorted(timed_verdicts_in(study).items()):
        for rushed, group in groupby(
            records, lambda record: (record.seconds or 0) < RUSHED_SECONDS
        ):
            if rushed and len(run := list(group)) >= RUSHED_RUN:
                runs.append(RushedRun(judge, run[0].at, [record.item for record in run]))
    rule = f"{RUSHED_RUN} or more verdicts in a row, each in under {RUSHED_SECONDS} s"
    if not runs:
        return ReportPart({"rushed_runs": runs}, [Paragraph(f"No judge has a rushed run: {rule}.")])
    longest = sorted(runs, key=lambda run: -len(run.items))[:_RUNS_SHOWN]
    rows: list[list[Cell]] = [
        [run.judge, run.at[:16].replace("T", " "), len(run.items), run.items[0]] for run in longest
    ]
    note = f"A run is {rule}. These are the longest {len(longest)} of {len(runs):,}."
    table = Table("Rushed runs", ["Judge", "Began (UTC)", "Verdicts", "First item"], rows, note)
    return ReportPart({"rushed_runs": runs}, [table])
