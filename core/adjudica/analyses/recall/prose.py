"""Recall in words: the answer, and the method."""

from collections.abc import Sequence

from adjudica.analyses.recall.coders import CoderEvents
from adjudica.analyses.recall.scores import Recall, RecallScores
from adjudica.base.text import counted
from adjudica.reports.blocks import Paragraph, Summary
from adjudica.reports.opening import shares_plot, stated

_METHOD = (
    "Two events matched on document, sentence, top-level code or related group, source and target. "
    "An actor matched by its offsets, those of its antecedent, or its code. A coder's matching "
    "events counted as one, and were matched one to one. Only documents that a human covered "
    "counted: {covered}. Recall is the mean over the humans' gold, and relative recall divides it "
    "by that of the other humans on the same gold."
)


def finding(scores: RecallScores, cautions: Sequence[str]) -> Summary:
    ranked = sorted(scores.mean_recall.items(), key=lambda each: -(each[1].absolute.value or 0))
    said = [_found(name, own) for name, own in ranked]
    shares = {name: own.absolute for name, own in ranked}
    if scores.human_recall.value is not None:
        said.append(f"One human finds {stated(scores.human_recall)} of another's events.")
        shares["(a human)"] = scores.human_recall
    said = said or [f"There is no recall to give: {scores.human_recall.reason}."]
    return Summary(
        said, next(iter(cautions), ""), shares_plot("Recall", shares) if shares else None
    )


def _found(name: str, recall: Recall) -> str:
    if recall.absolute.value is None:
        return f"{name} has no recall: {recall.absolute.reason}."
    relative = f", or {stated(recall.relative)} of what a human finds" * (
        recall.relative.value is not None
    )
    return f"{name} finds {stated(recall.absolute)} of the gold events{relative}."


def method(coders: CoderEvents) -> Paragraph:
    covered = (
        f"{counted(len(own.random.documents), 'document')} for {name}"
        for name, own in coders.coverage.items()
    )
    return Paragraph(_METHOD.format(covered=f"{', '.join(covered)}, beside any targeted ones"))
