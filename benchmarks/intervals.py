"""Whether 95% intervals are honest and narrow, by resampling the documents of real corpora.

python -m benchmarks.intervals [--runs 1000] [--only scores] [--cases]

A corpus stands for the population, so its own value is the truth. The true range holds the middle
95% of the estimates. A case counts where the corpus and the average sample both have ten
successes and ten failures.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from adjudica.base.progress import silent
from adjudica.compare.corpus import SpanSources, read_and_tokenise
from adjudica.compare.structure import token_ratings
from adjudica.io.options import ReadOptions
from adjudica.model.estimate import Estimate
from adjudica.stats import jackknife
from adjudica.stats.agreement import NAMES, agreement, clustered_kappa
from adjudica.stats.amounts import RatioSample, WeightedItems, mean, share, total
from adjudica.stats.contrasts import Contrast, difference, mean_difference, ratio, share_difference
from adjudica.stats.intervals import Sample, WeightedSample, korn_graubard
from adjudica.stats.prf import mean_f1, prf
from adjudica.stats.significance import paired
from adjudica.stats.stratified import StratifiedMean, StratumSample, corrected_precision
from benchmarks import corpora

SIZES, ENOUGH = (20, 50, 200), 10
_IDS_A_DOCUMENT, _IDS_A_SYSTEM = 200, 60
"""No document has more events than these, of all systems and of one."""
METRICS = "precision", "recall", "f1"
_MEASURES = "trigger", "template", "argument", "overall"


class Case(NamedTuple):
    """One estimate on one corpus."""

    interval: str
    name: str
    documents: int
    rarer: float
    """The successes or the failures in the whole corpus, whichever are fewer."""
    estimate: Callable[[np.ndarray], Estimate | Contrast]
    """Takes the numbers of the documents in a sample."""
    null: float = 0
    """The value that its test is against."""


class Result(NamedTuple):
    coverage: float
    width: float
    """The median, over the true range."""
    contradictions: int


def measure(case, size, runs):
    random, truth = np.random.default_rng(1), _contrast(case.estimate(np.arange(case.documents)))
    samples = np.sort(random.integers(case.documents, size=(runs, size)))
    results = (_contrast(case.estimate(sample)) for sample in samples)
    rows = [(e.value, e.low, e.high, p) for e, p in results if e.value is not None]
    values, lows, highs, ps = np.array(rows, dtype=float).T
    true_range = np.ptp(np.quantile(values, [0.025, 0.975]))
    excluded = (lows > case.null) | (highs < case.null)
    return Result(
        np.mean((lows <= truth[0].value) & (truth[0].value <= highs)),
        np.median(highs - lows) / true_range,
        np.count_nonzero((excluded != (ps < 0.05)) & ~np.isnan(ps)),
    )


def _contrast(result):
    return result if isinstance(result, Contrast) else Contrast(result, None)


def _on_rows(function, *arrays):
    return lambda sample: function(*(array[sample] for array in arrays))


def _rarer(counts, metric="precision"):
    matched, predicted, gold = counts.sum(axis=0)
    trials = {"precision": predicted, "recall": gold, "f1": predicted + gold - matched}[metric]
    return min(matched, trials - matched)


def _scored(*names):
    """Yield each corpus's name, a path to a score, and every system's counts of it."""
    for name in names:
        by_path = defaultdict(dict)
        for (system, *path), counts in getattr(corpora, name)().items():
            by_path[tuple(path)][system] = counts
        yield from ((name, path, systems) for path, systems in by_path.items())


def scores():
    """Yield the cases of scores against gold, and of the differences between systems."""
    for corpus, path, systems in _scored("llm", "muc4", "polnear"):
        whole, label = path[0] in _MEASURES, f"{corpus} {' '.join(path)}"
        for metric in METRICS if whole else ["f1"]:
            for system, counts in systems.items():
                estimate = _on_rows(lambda rows, m=metric: getattr(prf(rows), m), counts)
                interval = f"{metric}, {corpus}" if whole else "f1 by type, role or label"
                rarer = _rarer(counts, metric)
                yield Case(interval, f"{label} {system}", len(counts), rarer, estimate)
            for (one, a), (other, b) in combinations(systems.items() if whole else (), 2):
                estimate = _on_rows(partial(paired, score=metric), a, b)
                rarer, name = min(_rarer(a, metric), _rarer(b, metric)), f"{label} {one}-{other}"
                yield Case(f"difference in {metric}, {corpus}", name, len(a), rarer, estimate)


def means():
    """Yield the cases of mean F1, mean recall and relative recall, with systems as annotators."""
    for corpus, path, systems in _scored("llm", "muc4", "polnear"):
        for (one, a), (other, b) in combinations(systems.items(), 2):
            if path[0] in _MEASURES:
                rarer, both = min(_rarer(a, "recall"), _rarer(b, "recall")), np.dstack([a, b])
                functions = {
                    "mean F1": lambda c: mean_f1([c[..., 0], c[..., 1]]),
                    "mean recall": lambda c: jackknife.share(c[:, 0], c[:, 2], ""),
                    "relative recall": lambda c: jackknife.ratio(c[:, 0, 1], c[:, 0, 0], 1, ""),
                }
                for interval, function in functions.items():
                    name = f"{corpus} {path[0]} {one}, {other}"
                    yield Case(interval, name, len(a), rarer, _on_rows(function, both))


class Output(NamedTuple):
    """A system's events, in order of their documents. Events that systems share have one id."""

    documents: np.ndarray
    ids: np.ndarray
    codes: np.ndarray
    right: np.ndarray
    tried: np.ndarray
    """1 for a verdict on the event, or else the number of its arguments."""

    def resampled(self, sample):
        """Return the events of these documents. One that is taken twice counts as two."""
        starts, ends = (np.searchsorted(self.documents, sample, side) for side in ("left", "right"))
        documents = np.repeat(np.arange(len(sample)), ends - starts)
        rows = np.arange(len(documents)) + (ends - np.cumsum(ends - starts))[documents]
        ids = documents * _IDS_A_DOCUMENT + self.ids[rows]
        return Output(documents, ids, self.codes[rows], self.right[rows], self.tried[rows])

    def strata(self):
        """Return each code's verdicts, weighted by its number of events."""
        masks = (self.codes == code for code in np.unique(self.codes))
        samples = (Sample(self.right[m], self.ids[m], self.documents[m]) for m in masks)
        return [WeightedSample(len(sample), sample) for sample in samples]

    @property
    def rarer(self):
        return min(self.right.sum(), (self.tried - self.right).sum())


def _output(rows):
    documents, ids, codes, right, tried = np.array(sorted(rows)).T
    return Output(*(column.astype(np.intp) for column in (documents, ids, codes)), right, tried)


def _judged_by_gold(corpus, measure):
    """Return each system's events, which are right where they match the gold."""
    rows = defaultdict(list)
    typed = [systems for _, path, systems in _scored(corpus) if path[::2] == ("types", measure)]
    for code, systems in enumerate(typed):
        for system, counts in systems.items():
            for document, (matched, predicted, _) in enumerate(counts):
                rows[system] += [(document, code, n < matched) for n in range(predicted)]
    return {
        system: _output(
            (document, _IDS_A_SYSTEM * side + n % _IDS_A_SYSTEM, code, right, 1.0)
            for n, (document, code, right) in enumerate(sorted(events))
        )
        for side, (system, events) in enumerate(rows.items())
    }


def _verdicts():
    """Yield each corpus's name, its number of documents, and its systems' judged events."""
    triples = corpora.clausie().items()
    yield (
        "clausie",
        500,
        {
            name: _output((d, n % _IDS_A_DOCUMENT, 0, right, 1.0) for d, n, right in rows)
            for name, rows in triples
        },
    )
    for corpus, measure in ("llm", "trigger"), ("muc4", "template"), ("casie", "trigger"):
        documents = len(next(iter(getattr(corpora, corpus)().values())))
        yield corpus, documents, _judged_by_gold(corpus, measure)


def _on_events(function, *outputs):
    def estimate(sample):
        drawn = [output.resampled(sample) for output in outputs]
        defined = all(output.tried.any() for output in drawn)
        return function(*drawn) if defined else Estimate.undefined("")

    return estimate


def _only(output, codes):
    return Output(*(column[np.isin(output.codes, codes)] for column in output))


def _precision(output):
    return korn_graubard(output.strata(), "")


def _macro(output):
    return korn_graubard([WeightedSample(1, sample) for _, sample in output.strata()], "")


def _stratified(output):
    strata = zip(np.unique(output.codes).tolist(), output.strata(), strict=True)
    return StratifiedMean({code: StratumSample([part]) for code, part in strata})


def sessions():
    """Yield the cases of a session in which every event is judged."""
    for corpus, documents, outputs in _verdicts():
        for system, output in outputs.items():
            case = partial(Case, name=f"{corpus} {system}", documents=documents)
            yield case("precision", rarer=output.rarer, estimate=_on_events(_precision, output))
            codes = {code: _only(output, [code]) for code in np.unique(output.codes)}
            common = {code: events for code, events in codes.items() if events.rarer >= 5}
            if len(common) > 1:
                for code, events in common.items():
                    name, estimate = f"{corpus} {system} {code}", _on_events(_precision, events)
                    yield Case("precision of a code", name, documents, events.rarer, estimate)
                events = _only(output, list(common))
                rarer = min(events.rarer for events in common.values()) * len(common)
                yield case("macro precision", rarer=rarer, estimate=_on_events(_macro, events))
        for (one, a), (other, b) in combinations(outputs.items(), 2):
            case = partial(Case, name=f"{corpus} {one}-{other}", documents=documents)
            case = partial(case, rarer=min(a.rarer, b.rarer))
            yield case("difference in precision", estimate=_on_events(_difference, a, b))
            yield case("relative yield", estimate=_on_events(_relative_yield, a, b), null=1)


def _difference(first, second):
    return difference(_stratified(first), _stratified(second)).read(False)


def _relative_yield(first, second):
    return ratio(_stratified(first), _stratified(second), "")


def _arguments(counts, events, side):
    """Deal each document's arguments to its events in turn, since counts do not say whose."""
    rows = []
    for document, ((right, tried, _), size) in enumerate(zip(counts, events, strict=True)):
        for n in range(size):
            dealt = (float(len(range(n, count, size))) for count in (right, tried))
            rows.append((document, _IDS_A_SYSTEM * side + n, 0, *dealt))
    return _output(rows)


def _ratio_samples(*outputs):
    right, tried = np.zeros((2, max(output.ids.max() for output in outputs) + 1))
    for output in outputs:
        right[output.ids], tried[output.ids] = output.right, output.tried
    weights = (np.full(len(output.ids), 1 / len(output.ids)) for output in outputs)
    draws = map(WeightedItems, weights, *zip(*((o.ids, o.documents) for o in outputs), strict=True))
    return [RatioSample(draw, right, tried) for draw in draws]


def _argument_precision(output):
    return share(*_ratio_samples(output), "")


def _correct_arguments(output):
    [(draw, right, tried)] = _ratio_samples(output)
    return total(draw, right, "", most=tried)


def _arguments_an_event(output):
    [(draw, _, tried)] = _ratio_samples(output)
    return mean(draw, tried, "")


def _argument_difference(first, second):
    return share_difference(*_ratio_samples(first, second)).read(False)


def _mean_difference(first, second):
    one, other = _ratio_samples(first, second)
    return mean_difference(one.draw, other.draw, one.tried)


def arguments():
    """Yield the cases of such a session on events with roles."""
    for corpus, path, systems in _scored("muc4", "casie"):
        if path[0] not in ("argument", "roles"):
            continue
        counts, outputs = getattr(corpora, corpus)(), {}
        whole = path[0] == "argument"
        for side, (system, rows) in enumerate(systems.items()):
            events = counts.get((system, "trigger"))
            if events is None:
                events = counts[system, "template"] - counts[system, "argument"]
            outputs[system] = output = _arguments(rows, events[:, 1], side)
            functions = {
                "argument precision" if whole else "precision of a role": _argument_precision
            }
            if whole:
                functions["estimated correct arguments"] = _correct_arguments
                functions["arguments an event"] = _arguments_an_event
            for interval, function in functions.items():
                name, estimate = f"{corpus} {system} {path[-1]}", _on_events(function, output)
                yield Case(interval, name, len(rows), output.rarer, estimate)
        for (one, a), (other, b) in combinations(outputs.items(), 2):
            interval = f"difference in {'argument precision' if whole else 'a role'}"
            name, rarer = f"{corpus} {one}-{other} {path[-1]}", min(a.rarer, b.rarer)
            yield Case(interval, name, len(rows), rarer, _on_events(_argument_difference, a, b))
            if whole:
                estimate = _on_events(_mean_difference, a, b)
                yield Case("difference in arguments an event", name, len(rows), rarer, estimate)


def _corrected(output):
    """Take code 0 for the predictions that the gold matches, and judge all the others."""
    matched = np.bincount(output.documents, output.codes == 0)
    before = jackknife.share(matched, np.bincount(output.documents), "")
    return corrected_precision(before, matched.sum(), _only(output, [1]).strata(), 0, "")


def corrections():
    """Yield the cases of corrected precision. The gold is the other systems' right triples."""
    _, documents, outputs = next(_verdicts())
    keys = {name: o.documents * _IDS_A_DOCUMENT + o.ids for name, o in outputs.items()}
    for system, output in outputs.items():
        gold = np.concatenate([keys[n][o.right > 0] for n, o in outputs.items() if n != system])
        codes = np.isin(keys[system], gold, invert=True).astype(np.intp)
        estimate = _on_events(_corrected, output._replace(codes=codes))
        yield Case("corrected precision", f"clausie {system}", documents, output.rarer, estimate)


def _agreement(coefficient, output):
    ratings = [{"a": a, "b": b} for a, b in zip(output.codes, output.right, strict=True)]
    return agreement(ratings, (0, 1), output.documents.tolist())[coefficient]


def agreements():
    """Yield the cases of people's agreement with GPT-4, on answers that cluster by question."""
    questions, people, model = corpora.nq301().T
    output = _output((q, 0, a, b, 1) for q, a, b in zip(questions, people, model, strict=True))
    for name in NAMES:
        estimate = _on_events(partial(_agreement, name), output)
        yield Case(name, "nq301", questions.max() + 1, np.sum(people != model), estimate)


def kappas():
    """Yield the cases of the token kappa. Units are PolNeAR's articles, or else sentences."""
    data, people = corpora.DATA / "spans", ["4b22", "4e07", "5fec"]
    teams = {
        f"polnear {' '.join(names)}": ({name: [data / "polnear" / name] for name in names}, {})
        for names in (*combinations(people, 2), people)
    }
    for corpus, columns in {"novels": {"tag": "ner"}, "because": {}}.items():
        teams[corpus] = {name: [data / corpus / name] for name in ("first", "second")}, columns
    teams["barner"] = {name: [data / "barner"] for name in "ab"}, {"a:tag": "2", "b:tag": "3"}
    for name, (annotators, columns) in teams.items():
        sources = SpanSources(annotators, options=ReadOptions(columns=columns), model="blank:en")
        units = token_ratings(list(read_and_tokenise(sources, silent).markups.values()))
        disputed = sum((unit != unit[0]).any(axis=0).sum() for unit in units)
        estimate = partial(_kappa, units, len(annotators) == 2)
        yield Case(f"token kappa, {name.split()[0]}", name, len(units), disputed, estimate)


def _kappa(units, is_cohen, sample):
    return clustered_kappa([units[number] for number in sample], is_cohen)


PARTS = {
    part.__name__: part
    for part in (scores, means, sessions, arguments, corrections, agreements, kappas)
}


def show(cases, runs, every_case):
    results = defaultdict(dict)
    for case in cases:
        for size in SIZES:
            if case.rarer * min(1, size / case.documents) >= ENOUGH:
                results[case.interval][case.name, size] = measure(case, size, runs)
    for interval, by_case in results.items():
        coverages, widths, contradictions = np.array(list(by_case.values())).T
        print(
            f"{interval:<36}{len(by_case):>4} cases  covers {coverages.min():.1%} to "
            f"{coverages.max():.1%}  width {widths.min():.2f} to {widths.max():.2f}  "
            f"contradictions {contradictions.sum():.0f}",
            flush=True,
        )
        for (name, size), (coverage, width, _) in by_case.items():
            if every_case or coverage < 0.93 or width > 1.5:
                print(f"    {name}, {size} documents: {coverage:.1%}, {width:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each case")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--cases", action="store_true", help="list those that meet the targets too")
    options = parser.parse_args()
    print("Targets: coverage of 93% or more, a width of 1.5 at most, and no contradiction.")
    for name in options.only or PARTS:
        show(PARTS[name](), options.runs, options.cases)


if __name__ == "__main__":
    main()
