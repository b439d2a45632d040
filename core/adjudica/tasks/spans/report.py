"""The report of a span session: which matcher decides as the judges do."""

from collections.abc import Iterator, Sequence

from msgspec.structs import asdict

from adjudica.base.text import plural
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
from adjudica.reports.opening import describe_estimate, proportions_plot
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
    score_study,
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


def _summary(results: SpanStudyScores) -> Summary:
    agreed = f"the annotators' F1 is {describe_estimate(results.corpus_agreement.f1)}"
    if not (best := results.recommended):
        default = f"Under {results.corpus_agreement.matcher}, {agreed}."
        return Summary(
            ["No pair has been judged yet, so no matcher can be recommended.", default], UNTESTED
        )
    score = best.score if best.cross_validated.value is None else best.cross_validated
    how = "" if score is best.score else ", cross-validated"
    sentences = [
        f"Recommended: {best}. Two overlapping spans match when {best.rule}.",
        f"That agrees with the judges on {describe_estimate(score)} "
        f"of {plural(score.n, 'pair')}{how}.",
        f"Under it, {agreed}.",
    ]
    shares = {
        str(matcher): matcher.cross_validated if how else matcher.score for matcher in results.best
    }
    return Summary(
        sentences, next(_cautions(results), ""), proportions_plot("Each family's best", shares)
    )


def _matcher_blocks(results: SpanStudyScores) -> Iterator[Block]:
    if results.recommended:
        yield from (Paragraph(text, warning=True) for text in _cautions(results))
        yield from (_recommendation(results.recommended), _matcher_table(results))
        if results.heads_against_tokens:
            yield _describe_sign_test(results.heads_against_tokens)
        yield _curves(results)
    yield _pair_table(results)


def _threshold_table(results: SpanStudyScores) -> Table:
    titles = _CURVES | {"dice-core-heads": "On core heads", "dice-top-heads": "On top heads"}
    columns = {
        title: family for name, title in titles.items() if (family := _family(results, name))
    }
    rows: list[list[Cell]] = [
        [f"{level:.2f}", *(_decimal(family[level].score) for family in columns.values())]
        for level in map(float, reversed(THRESHOLDS))
    ]
    return Table("Score S at each threshold", ["Dice", *columns], rows)


def _mistake_table(results: SpanStudyScores) -> Table:
    wrong, chosen = results.mistakes, results.corpus_agreement.matcher
    with_heads = wrong[0].a_heads is not None
    rows = []
    for mistake in wrong[:_MISTAKES_SHOWN]:
        for remark, text, heads in (
            (mistake.verdict.replace("-", " "), f"A: {_shorten(mistake.a_text)}", mistake.a_heads),
            (f"Dice {mistake.dice:.2f}", f"B: {_shorten(mistake.b_text)}", mistake.b_heads),
        ):
            rows.append([remark, text, *([] if heads is None else [_shorten(heads) or "(none)"])])
    title = f"{plural(len(wrong), 'distinct pair')} that {chosen} gets wrong"
    note = "… is a gap in a span, and […] stands for words left out here."
    if wrong[_MISTAKES_SHOWN:]:
        note += f" These are the first {_MISTAKES_SHOWN}. JSON output has all."
    return Table(title, ["Judged", "Spans", *(["Heads"] if with_heads else [])], rows, note)


def _shorten(text: str) -> str:
    """Keep both ends, since that is where two spans usually differ."""
    words = text.split()
    if len(words) > _MOST_WORDS:
        words[_MOST_WORDS // 2 : -_MOST_WORDS // 2] = ["[…]"]
    return " ".join(words)


def _cautions(results: SpanStudyScores) -> Iterator[str]:
    judged, partial = results.judged.total, results.pairs.partial
    if judged < partial:
        yield (
            f"Provisional: {judged:,} of {plural(partial, 'partial pair')} are judged, in "
            "document order. The intervals count the rest both ways, and there is no test."
        )
    if not (results.judged.match and results.judged.no_match):
        yield "Until some pairs are judged a match and some not, the threshold says little."
    elif judged < FEW_UNITS:
        yield "On so few pairs, another matcher may well be better."


def _recommendation(best: BestMatcher) -> Table:
    named = {"Cross-validated S": best.cross_validated, "S": best.score, "S full": best.full_score}
    rows = [(title, _decimal(estimate)) for title, estimate in named.items()]
    note = "Quote the cross-validated score: S flatters a matcher that was chosen on these pairs."
    return Table(f"Agreement of {best} with the judges", ["Measure", "Score"], rows, note)


def _matcher_table(results: SpanStudyScores) -> Table:
    rows = [
        _matcher_row(matcher.name, matcher)
        for matcher in results.matchers
        if matcher.threshold is None
    ]
    for best in results.best:
        curve, top = _curve(results, best.name), best.score.value or 0
        tied = [level for level, score in curve if abs(score - top) < 1e-12]
        rows.append(_matcher_row(f"{best.name} {_format_thresholds(tied)}", best))
    rows += (
        _matcher_row(f"{name} 1", family[1])
        for name in _CURVES
        if (family := _family(results, name))
    )
    rows.append(_matcher_row("any Dice 0", _family(results, "dice-tokens")[0]))
    note = "The baselines, each family at its best thresholds, and the extremes."
    return Table("Matchers compared", ["Matcher", "S", "S full", "Cross-validated"], rows, note)


def _matcher_row(title: str, scored: MatcherScore) -> list[Cell]:
    validated = _decimal(scored.cross_validated) if isinstance(scored, BestMatcher) else ""
    return [title, _decimal(scored.score), _decimal(scored.full_score), validated]


def _format_thresholds(tied: Sequence[float]) -> str:
    """Write thresholds, with each run of neighbours as its first and last."""
    steps = [round(level * 20) for level in tied]
    firsts = [step for step in steps if step - 1 not in steps]
    lasts = [step for step in steps if step + 1 not in steps]
    runs = zip(firsts, lasts, strict=True)
    return ", ".join(f"{a / 20:g}" if a == b else f"{a / 20:g}–{b / 20:g}" for a, b in runs)


def _describe_sign_test(duel: HeadsAgainstTokens) -> Paragraph:
    heads, tokens = duel.matchers
    p = "p < 0.001" if duel.p < 0.001 else f"p = {duel.p:.3f}"
    finding = "They differ" if duel.p < 0.05 else "That does not show that either is better"
    return Paragraph(
        f"Heads against tokens: {heads} alone is right on "
        f"{plural(duel.only_heads_right, 'distinct pair')}, and {tokens} alone on "
        f"{duel.only_tokens_right:,}. {finding} ({p}, exact sign test)."
    )


def _curves(results: SpanStudyScores) -> CurvePlot:
    curves = {title: curve for name, title in _CURVES.items() if (curve := _curve(results, name))}
    return CurvePlot("Agreement with the judges by threshold", "Dice threshold", "S", curves)


def _pair_table(results: SpanStudyScores) -> Table:
    pairs, judged = results.pairs, results.judged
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


def _family(results: SpanStudyScores, name: str) -> dict[float, MatcherScore]:
    """Return a family's matchers by threshold, the lowest first."""
    return {float(m.threshold or 0): m for m in results.matchers if m.name == name}


def _curve(results: SpanStudyScores, name: str) -> list[tuple[float, float]]:
    return [(level, scored.score.value or 0.0) for level, scored in _family(results, name).items()]


def _decimal(estimate: Estimate) -> EstimateCell:
    return EstimateCell(estimate, "decimal")


def score(study: Study) -> Report:
    results, key = score_study(study), study.session.key_as(SpanKey)
    agreement = results.corpus_agreement
    breakdown = [*label_tables(agreement), *document_tables(agreement, _DOCUMENTS_SHOWN)]
    pairing = pairing_method(key.settings, key.pairing.has_heads)
    parts = [
        Section("Matchers", list(_matcher_blocks(results))),
        Section("Thresholds", [_threshold_table(results)] if results.recommended else []),
        Section("Mistakes", [_mistake_table(results)] if results.mistakes else []),
        Section(
            "Annotators",
            [matcher_paragraph(agreement.matcher), *pair_tables(agreement), *breakdown],
        ),
        Section(
            "Methods",
            [pairing, _SCORING_METHOD, AGREEMENT_METHOD],
        ),
    ]
    sections = [part for part in parts if part.blocks]
    return Report("Span matching", asdict(results), sections, finding=_summary(results))


RESULTS = Results(score, lambda study, variants: [headline(study, credits) for credits in variants])
