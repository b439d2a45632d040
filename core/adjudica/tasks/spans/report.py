"""The report of a span session: which matcher decides as the judges do."""

from collections.abc import Iterator, Sequence

from msgspec.structs import asdict

from adjudica.base.text import counted
from adjudica.compare.matchers import THRESHOLDS
from adjudica.compare.report import (
    AGREEMENT_METHOD,
    document_tables,
    label_tables,
    matcher_paragraph,
    pair_tables,
    pairing_method,
)
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import (
    Block,
    Cell,
    CurvePlot,
    EstimateCell,
    Paragraph,
    Report,
    Section,
    Summary,
    Table,
)
from adjudica.reports.opening import shares_plot, stated
from adjudica.session.results import Results
from adjudica.session.study import Study
from adjudica.stats.intervals import FEW_UNITS
from adjudica.tasks.spans.key import SpanKey
from adjudica.tasks.spans.scores import (
    BestMatcher,
    HeadsAgainstTokens,
    MatcherScore,
    SpanStudyScores,
    headline,
    scores,
)

UNTESTED = "Until a pair is judged, the matcher is a default from a study of Dutch news."
_SCORING_METHOD = Paragraph(
    "A matcher's score S is the share of judged partial pairs on which it agrees with the judge; "
    "where two judges disagree it gets half. A pair that recurs among annotators was asked once "
    "and counts each time. The full score adds identical and disjoint pairs as agreements. The "
    "cross-validated score chooses the matcher on nine tenths of the sentences and scores it on "
    "the rest, in turn. Intervals are 95% Clopper-Pearson on an effective count that allows for "
    "pairs from one sentence; sentences that a span runs across count as one. Heads and tokens "
    "are compared at their best thresholds by an exact two-sided sign test on distinct pairs."
)
_MISTAKES_SHOWN, _DOCUMENTS_SHOWN = 20, 5
_MOST_WORDS = 36
_CURVES = {"dice-heads": "On heads", "dice-tokens": "On tokens"}


def finding(found: SpanStudyScores) -> Summary:
    agreed = f"the annotators' F1 is {stated(found.corpus_agreement.f1)}"
    if not (best := found.recommended):
        default = f"Under {found.corpus_agreement.matcher}, {agreed}."
        return Summary(
            ["No pair has been judged yet, so no matcher can be recommended.", default], UNTESTED
        )
    score = best.score if best.cross_validated.value is None else best.cross_validated
    how = "" if score is best.score else ", cross-validated"
    said = [
        f"Recommended: {best}. Two overlapping spans match when {best.rule}.",
        f"That agrees with the judges on {stated(score)} of {counted(score.n, 'pair')}{how}.",
        f"Under it, {agreed}.",
    ]
    shares = {str(each): each.cross_validated if how else each.score for each in found.best}
    return Summary(said, next(_cautions(found), ""), shares_plot("Each family's best", shares))


def matchers(found: SpanStudyScores) -> Iterator[Block]:
    if found.recommended:
        yield from (Paragraph(text, warning=True) for text in _cautions(found))
        yield from (_recommendation(found.recommended), _results(found))
        if found.heads_against_tokens:
            yield _duel(found.heads_against_tokens)
        yield _curves(found)
    yield _pairs(found)


def thresholds(found: SpanStudyScores) -> Table:
    titles = _CURVES | {"dice-core-heads": "On core heads", "dice-top-heads": "On top heads"}
    columns = {title: own for name, title in titles.items() if (own := _family(found, name))}
    rows: list[list[Cell]] = [
        [f"{level:.2f}", *(_decimal(own[level].score) for own in columns.values())]
        for level in map(float, reversed(THRESHOLDS))
    ]
    return Table("Score S at each threshold", ["Dice", *columns], rows)


def mistakes(found: SpanStudyScores) -> Table:
    wrong, chosen = found.mistakes, found.corpus_agreement.matcher
    with_heads = wrong[0].a_heads is not None
    rows = []
    for each in wrong[:_MISTAKES_SHOWN]:
        for remark, text, heads in (
            (each.verdict.replace("-", " "), f"A: {_short(each.a_text)}", each.a_heads),
            (f"Dice {each.dice:.2f}", f"B: {_short(each.b_text)}", each.b_heads),
        ):
            rows.append([remark, text, *([] if heads is None else [_short(heads) or "(none)"])])
    title = f"{counted(len(wrong), 'distinct pair')} that {chosen} gets wrong"
    note = "… is a gap in a span, and […] stands for words left out here."
    if wrong[_MISTAKES_SHOWN:]:
        note += f" These are the first {_MISTAKES_SHOWN}. JSON output has all."
    return Table(title, ["Judged", "Spans", *(["Heads"] if with_heads else [])], rows, note)


def _short(text: str) -> str:
    """Keep both ends, since that is where two spans usually differ."""
    words = text.split()
    if len(words) > _MOST_WORDS:
        words[_MOST_WORDS // 2 : -_MOST_WORDS // 2] = ["[…]"]
    return " ".join(words)


def _cautions(found: SpanStudyScores) -> Iterator[str]:
    judged, partial = found.judged.total, found.pairs.partial
    if judged < partial:
        yield (
            f"Provisional: {judged:,} of {counted(partial, 'partial pair')} are judged, in "
            "document order. The intervals count the rest both ways, and there is no test."
        )
    if not (found.judged.match and found.judged.no_match):
        yield "Until some pairs are judged a match and some not, the threshold says little."
    elif judged < FEW_UNITS:
        yield "On so few pairs, another matcher may well be better."


def _recommendation(best: BestMatcher) -> Table:
    named = {"Cross-validated S": best.cross_validated, "S": best.score, "S full": best.full_score}
    rows = [(title, _decimal(figure)) for title, figure in named.items()]
    note = "Quote the cross-validated score: S flatters a matcher that was chosen on these pairs."
    return Table(f"Agreement of {best} with the judges", ["Measure", "Score"], rows, note)


def _results(found: SpanStudyScores) -> Table:
    rows = [_result(each.name, each) for each in found.matchers if each.threshold is None]
    for best in found.best:
        curve, top = _curve(found, best.name), best.score.value or 0
        tied = [level for level, score in curve if abs(score - top) < 1e-12]
        rows.append(_result(f"{best.name} {_levels(tied)}", best))
    rows += (_result(f"{name} 1", own[1]) for name in _CURVES if (own := _family(found, name)))
    rows.append(_result("any Dice 0", _family(found, "dice-tokens")[0]))
    note = "The baselines, each family at its best thresholds, and the extremes."
    return Table("Matchers compared", ["Matcher", "S", "S full", "Cross-validated"], rows, note)


def _result(title: str, scored: MatcherScore) -> list[Cell]:
    validated = _decimal(scored.cross_validated) if isinstance(scored, BestMatcher) else ""
    return [title, _decimal(scored.score), _decimal(scored.full_score), validated]


def _levels(tied: Sequence[float]) -> str:
    """Write thresholds, with each run of neighbours as its first and last."""
    steps = [round(level * 20) for level in tied]
    firsts = [step for step in steps if step - 1 not in steps]
    lasts = [step for step in steps if step + 1 not in steps]
    runs = zip(firsts, lasts, strict=True)
    return ", ".join(f"{a / 20:g}" if a == b else f"{a / 20:g}–{b / 20:g}" for a, b in runs)


def _duel(duel: HeadsAgainstTokens) -> Paragraph:
    heads, tokens = duel.matchers
    p = "p < 0.001" if duel.p < 0.001 else f"p = {duel.p:.3f}"
    finding = "They differ" if duel.p < 0.05 else "That does not show that either is better"
    return Paragraph(
        f"Heads against tokens: {heads} alone is right on "
        f"{counted(duel.only_heads_right, 'distinct pair')}, and {tokens} alone on "
        f"{duel.only_tokens_right:,}. {finding} ({p}, exact sign test)."
    )


def _curves(found: SpanStudyScores) -> CurvePlot:
    curves = {title: own for name, title in _CURVES.items() if (own := _curve(found, name))}
    return CurvePlot("Agreement with the judges by threshold", "Dice threshold", "S", curves)


def _pairs(found: SpanStudyScores) -> Table:
    pairs, judged = found.pairs, found.judged
    rest = {"- judges split": judged.split, "- not judged yet": pairs.partial - judged.total}
    rows = [
        ("All", pairs.total),
        ("Identical", pairs.identical),
        ("Disjoint", pairs.disjoint),
        ("Partial", pairs.partial),
        ("- judged a match", judged.match),
        ("- judged no match", judged.no_match),
        *((title, count) for title, count in rest.items() if count),
    ]
    return Table("Pairs of spans", ["Pairs", "Count"], rows)


def _family(found: SpanStudyScores, name: str) -> dict[float, MatcherScore]:
    """By threshold, lowest first."""
    return {float(each.threshold or 0): each for each in found.matchers if each.name == name}


def _curve(found: SpanStudyScores, name: str) -> list[tuple[float, float]]:
    return [(level, each.score.value or 0.0) for level, each in _family(found, name).items()]


def _decimal(figure: Estimate) -> EstimateCell:
    return EstimateCell(figure, "decimal")


def score(study: Study) -> Report:
    found, key = scores(study), study.session.key_as(SpanKey)
    agreement = found.corpus_agreement
    breakdown = [*label_tables(agreement), *document_tables(agreement, _DOCUMENTS_SHOWN)]
    pairing = pairing_method(key.settings, key.pairing.has_heads)
    parts = [
        Section("Matchers", list(matchers(found))),
        Section("Thresholds", [thresholds(found)] if found.recommended else []),
        Section("Mistakes", [mistakes(found)] if found.mistakes else []),
        Section("Annotators", [matcher_paragraph(agreement), *pair_tables(agreement), *breakdown]),
        Section(
            "Methods",
            [pairing, _SCORING_METHOD, AGREEMENT_METHOD],
        ),
    ]
    sections = [part for part in parts if part.blocks]
    return Report("Span matching", asdict(found), sections, finding=finding(found))


RESULTS = Results(score, lambda study, variants: [headline(study, each) for each in variants])
