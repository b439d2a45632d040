"""Models against the judges: whether one may stand in, and for which groups."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from operator import attrgetter
from textwrap import shorten
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Block, Cell, EstimateCell, Paragraph, ReportPart, Table
from adjudica.session.kind import Kind
from adjudica.session.oversight.judges import DoubleJudgedItem
from adjudica.session.oversight.progress import json_noun
from adjudica.session.records import Item, ModelRun
from adjudica.session.study import Study
from adjudica.stats.agreement import agreement
from adjudica.stats.contrasts import difference
from adjudica.stats.intervals import Sample, factorize, proportion
from adjudica.stats.intervals import WeightedSample as Stratum
from adjudica.stats.stratified import StratifiedMean

_MOST_LISTED, _LONGEST_TEXT = 30, 240
_NOTHING = "no item has verdicts from the model and from a judge"
_NOTE = (
    "On the items that both decided, against the ruling, or else each judge in turn. Kappa takes "
    "the ruling or the first judge. A model may stand in where it agrees with the judges as they "
    "do with each other, and its bias is near nothing."
)


class ModelCase(NamedTuple):
    """An item that a model and the judges both decided, with their categories."""

    item: Item
    model: Hashable
    judges: Sequence[Hashable]
    credits: tuple[float | None, float | None]
    """By the model, and by the judges."""


class ModelAgreement(Struct, frozen=True):
    """How a model agrees with the judges, beside how they agree with each other."""

    agreement: Estimate
    cohen_kappa: Estimate
    bias: Estimate
    """The share that it credits, less the judges'."""
    between_judges: Estimate


def machines(study: Study, shared: Sequence[DoubleJudgedItem]) -> ReportPart:
    """Report each model's agreement and bias, overall and by group."""
    kind, data = study.session.kind, {}
    blocks: list[Block] = []
    for name in study.session.machines:
        cases = list(_cases(study, name))
        overall = _model_agreement(kind, cases, shared)
        groups = {
            group: _model_agreement(
                kind, group_cases, [rated for rated in shared if rated.item.group == group]
            )
            for group in study.session.groups
            if (group_cases := [case for case in cases if case.item.group == group])
        }
        runs = (r for r in study.records if isinstance(r, ModelRun) and r.who == name)
        asked = {(r.model, r.url, r.prompt): None for r in sorted(runs, key=attrgetter("at"))}
        prompts = [dict(zip(("model", "url", "prompt"), run, strict=True)) for run in asked]
        data[name] = asdict(overall) | {f"{json_noun(kind)}s": groups, "asked": prompts}
        blocks += _tables(name, kind, {**(groups if len(groups) > 1 else {}), "All": overall})
        blocks += [
            Paragraph(f"{name} is {model}, asked at {url}. The JSON has the prompt.")
            for model, url in dict.fromkeys(run[:2] for run in asked)
        ]
        blocks += _differences(study, name, cases)
    return ReportPart({"machines": data}, blocks)


def _cases(study: Study, machine: str) -> Iterator[ModelCase]:
    kind = study.session.kind
    for outcome in (outcome for outcome in study.first_outcomes if machine in outcome.machines):
        model_answer = outcome.machines[machine]
        model, *judges = (
            kind.canonical(outcome.item, answer) for answer in (model_answer, *outcome.deciding)
        )
        if judges := [kind.category(form) for form in judges if form is not None]:
            # A model that finds garbled what a judge could read has got it wrong.
            credits = kind.credit(outcome.item, [model_answer]) or 0, outcome.credit
            yield ModelCase(
                outcome.item,
                model_answer.verdict if model is None else kind.category(model),
                judges,
                credits,
            )


def _differences(study: Study, name: str, cases: Sequence[ModelCase]) -> Iterator[Table]:
    """List where a model differs, but on no item that a person has yet to judge or rule on."""
    kind, assignments = study.session.kind, study.session.assignments
    outcomes = (study.outcome(case.item) for case in cases if case.model not in case.judges)
    settled = [
        outcome
        for outcome in outcomes
        if outcome.ruling
        or (
            outcome.answers.keys() >= {*assignments[outcome.item.id]}
            and not (outcome.flagged_by or outcome.awaits_ruling)
        )
    ]
    rows: list[list[Cell]] = [
        [
            f"{kind.describe_item(outcome.item)} — {shorten(outcome.item.text, _LONGEST_TEXT)}",
            kind.describe(outcome.item, outcome.deciding[0]),
            kind.describe(outcome.item, outcome.machines[name]),
            outcome.machines[name].note,
        ]
        for outcome in settled[-_MOST_LISTED:]
    ]
    if rows:
        note = f"The last {len(rows)} of {len(settled):,}. `export decisions` has all. " * (
            len(settled) > len(rows)
        )
        note += "An item is listed once nobody has still to judge it."
        columns = ["Item", "People", "Model", "The model's reason"]
        yield Table(f"Where the model {name} and the people differ", columns, rows, note)


def _model_agreement(
    kind: Kind, cases: Sequence[ModelCase], shared: Sequence[DoubleJudgedItem]
) -> ModelAgreement:
    documents = [case.item.doc_id for case in cases]
    alike = [case.judges.count(case.model) / len(case.judges) for case in cases]
    pairs = [{"model": case.model, "judge": case.judges[0]} for case in cases]
    among = [rated.categories for rated in shared], kind.categories, [s.item.doc_id for s in shared]
    return ModelAgreement(
        proportion(alike, documents, _NOTHING),
        agreement(pairs, kind.categories, documents)["cohen_kappa"],
        _bias(kind, cases),
        agreement(*among)["percent"],
    )


def _bias(kind: Kind, cases: Sequence[ModelCase]) -> Estimate:
    if not (cases and kind.credited):
        return Estimate.undefined(_NOTHING if kind.credited else "this task gives no credit")
    count, documents = len(cases), factorize(case.item.doc_id for case in cases)
    credits = np.array([case.credits for case in cases], dtype=float).T
    model, judges = (
        StratifiedMean.whole([Stratum(1, Sample(side, np.arange(count), documents))])
        for side in credits
    )
    return difference(model, judges).read(any_look=False).estimate


def _tables(name: str, kind: Kind, fits: Mapping[str, ModelAgreement]) -> Iterator[Block]:
    if not fits["All"].agreement.n:
        yield Paragraph(f"The model {name} is not scored yet: {_NOTHING}.")
        return
    noun = kind.group_noun.capitalize()
    rows: list[list[Cell]] = [
        [group, EstimateCell(fit.agreement), EstimateCell(fit.between_judges)]
        for group, fit in fits.items()
    ]
    columns = [noun, "With the judges", "Judges with each other"]
    yield Table(f"Agreement of the model {name}", columns, rows, _NOTE)
    rows = [
        [g, EstimateCell(fit.cohen_kappa, "decimal"), EstimateCell(fit.bias)]
        for g, fit in fits.items()
    ]
    note = f"Bias is the share that it calls {kind.credited}, less the judges'."
    title = f"Kappa and bias of the model {name}"
    yield Table(title, [noun, "Cohen's kappa", "Bias"], rows, note if kind.credited else "")
