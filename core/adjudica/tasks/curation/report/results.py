"""The report of a curation session."""

from collections import Counter
from collections.abc import Iterator, Mapping

from adjudica.base.text import counted
from adjudica.model.figure import Estimate
from adjudica.reports.blocks import (
    Block,
    Cell,
    EstimateCell,
    Paragraph,
    Report,
    Section,
    Summary,
    Table,
)
from adjudica.reports.opening import shares_plot, stated
from adjudica.session.results import Results
from adjudica.stats.prf import PRF
from adjudica.tasks.curation.key import CurationKey, key_of
from adjudica.tasks.curation.kind import CurationKind, chosen
from adjudica.tasks.curation.report.tables import correction_list, provenance, still_open, whose
from adjudica.tasks.curation.scores.annotators import against_gold, corrections, faults, upheld
from adjudica.tasks.curation.scores.corpus import CurationStudy, GoldCorpus, corpus_of, kind_of

_SAME = {"span": "its offsets and label", "event": "its type and every argument, with offsets"}
_FLATTERING = (
    "These scores flatter: the gold was made from the annotators' own {noun}s, and what all of "
    "them missed or got wrong alike is mostly still in it. A match needs {same}."
)
_ACCEPTED = {
    "unanimous": "Each {noun} was accepted if all who finished its document gave {same}.",
    "majority": "Each {noun} was accepted if all who finished its document gave {same}, "
    "and a version of a site if more than half of them had it.",
}
_GROUPED = {
    "span": "The other spans were grouped by overlap into sites.",
    "event": "The other events were grouped into sites, at most one from each annotator: those "
    "with overlapping triggers or, without triggers, with the same fillers, or with a related "
    "type and one filler in common.",
}
_METHODS = (
    "A curator saw each site in its sentence, "
    "with the versions unnamed and shuffled. A site is decided by its ruling, or else by its "
    "curators if they agree. An annotator is scored on the documents that they finished. "
    "Intervals are 95% Clopper-Pearson on an effective count that allows for documents, or for "
    "sentences where there are fewer than ten."
)


def score(study: CurationStudy) -> Report:
    key, corpus = key_of(study.session), corpus_of(study)
    kind = kind_of(study)
    words = {"noun": kind.noun, "same": _SAME[kind.noun]}
    scores, shares = against_gold(key, corpus), upheld(key, corpus, study.items)
    made = Counter((each.annotator, each.fault) for each in corrections(key, corpus, kind))
    by_fault = {name: {fault: made[name, fault] for fault in faults(kind)} for name in scores}
    sites = _counts(study, corpus)
    rows: list[list[Cell]] = [
        [name, EstimateCell(own.precision), EstimateCell(own.recall), EstimateCell(own.f1)]
        for name, own in scores.items()
    ]
    tables = [
        Table(
            "Against the gold",
            ["Annotator", "Precision", "Recall", "F1"],
            rows,
            _FLATTERING.format(**words),
        ),
        Table(
            "At the decided sites",
            ["Annotator", "Their version stands"],
            [[name, EstimateCell(share)] for name, share in shares.items()],
        ),
        Table(
            "Corrections",
            ["Annotator", *map(str.capitalize, faults(kind))],
            [[name, *own.values()] for name, own in by_fault.items()],
            "`adjudica export SESSION corrections` lists them, to hand back.",
        ),
    ]
    data = {"sites": sites, "annotators": scores, "upheld": shares, "corrections": by_fault}
    methods = _ACCEPTED[key.settings.accept].format(**words), _GROUPED[kind.noun], _METHODS
    sections = [
        Section("Gold", list(_standing(key, corpus, sites, kind))),
        Section("Annotators", tables[not corpus.is_whole :]),
        Section("Methods", [Paragraph(" ".join(methods))]),
    ]
    return Report("Curation", data, sections, finding=_finding(corpus, sites, kind, scores, shares))


def _finding(
    corpus: GoldCorpus,
    sites: Mapping[str, int],
    kind: CurationKind,
    scores: Mapping[str, PRF],
    upheld: Mapping[str, Estimate],
) -> Summary:
    size = f"{counted(sites['gold'], kind.noun)} in {counted(len(corpus.gold), 'document')}"
    differed = counted(sites["total"], "site")
    work = f"The annotators agreed on {sites['agreed']:,}, and differed at {differed}."
    if not corpus.is_whole:
        waiting = f"Still open: {still_open(corpus)}. Annotators are scored once none is."
        chart = (
            shares_plot("Sites at which their version stands", upheld) if corpus.decided else None
        )
        return Summary([f"The gold so far has {size}.", work], waiting, chart)
    f1s = {name: own.f1 for name, own in scores.items()}
    against = "; ".join(f"{name} {stated(f1)}" for name, f1 in f1s.items())
    return Summary(
        [f"The gold is finished: {size}.", work, f"F1 against it: {against}."],
        "Those scores flatter, since the gold was made from the annotators' own work.",
        shares_plot("F1 against the gold", f1s),
    )


def _counts(study: CurationStudy, corpus: GoldCorpus) -> dict[str, int]:
    scheme, items = kind_of(study).scheme, study.items
    taken = [(chosen(items[n], a), items[n].content.versions) for n, a in corpus.decided.items()]
    return {
        "agreed": sum(len(each.spans) for each in scheme.documents.values()),
        "total": len(items),
        "decided": len(corpus.decided),
        "disputed": len(corpus.disputed),
        "taken": sum(bool(spans) and spans in versions for spans, versions in taken),
        "dropped": sum(not spans for spans, _ in taken),
        "edited": sum(bool(spans) and spans not in versions for spans, versions in taken),
        "agreed_removed": corpus.removed,
        "added": sum(each.basis == "added" for own in corpus.gold.values() for each in own),
        "gold": sum(map(len, corpus.gold.values())),
    }


def _standing(
    key: CurationKey, corpus: GoldCorpus, sites: Mapping[str, int], kind: CurationKind
) -> Iterator[Block]:
    texts = {document.id: document.text for document in key.documents}
    for name, spans in corpus.clashes:
        both = " and ".join(f"“{kind.said(span, texts[name])}”" for span in spans)
        remedy = "Have one of them removed, or remove it in `adjudica review`."
        place = f"{name}, at character {spans[0].extent[0]:,}"
        yield Paragraph(f"Different curators added {both} to {place}. {remedy}", warning=True)
    names = {
        "agreed": f"{kind.noun.capitalize()}s accepted as agreed",
        "agreed_removed": "- changed or removed since",
        "total": "Sites",
        "taken": "- a version taken",
        "dropped": f"- no {kind.noun}",
        "edited": "- edited",
        "added": f"{kind.noun.capitalize()}s added outside the sites",
    }
    yield Table("", ["", "Count"], [[words, sites[name]] for name, words in names.items()])


RESULTS = Results(score, whose=whose, gold=provenance, tables={"corrections": correction_list})
