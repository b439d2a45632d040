"""Loading the gold and the systems, and refusing names and options that cannot be meant."""

from collections.abc import Sequence

from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.io.events.reading import event_format
from adjudica.io.folders import open_source
from adjudica.io.loading import load
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.sources import NamedSources, source_path
from adjudica.model.corpus import Annotations, Corpus


def load_sides(
    gold: NamedSources, systems: NamedSources, options: ReadOptions, progress: Progress
) -> tuple[Corpus, Annotations, list[Annotations]]:
    """Load all inputs, and return their corpus, its gold as one, and its systems."""
    _check_names(gold, systems)
    corpus = load({**gold, **systems}, options, "events", gold=gold, progress=progress)
    _check_used({**gold, **systems}, options, list(corpus.annotators.values()))
    truth = _joined([corpus.annotators[name] for name in gold])
    return corpus, truth, [corpus.annotators[name] for name in systems]


def _joined(golds: Sequence[Annotations]) -> Annotations:
    """Several names are parts of one gold. Two opinions of a document would count twice."""
    whole = Annotations(" + ".join(side.name for side in golds), golds[0].path)
    for number, side in enumerate(golds):
        for other in golds[:number]:
            if shared := sorted(side.documents.keys() & other.documents.keys()):
                raise InputError(
                    f"The golds {other.name} and {side.name} both have {listing(shared, 3)}.",
                    remedy="Score against one at a time. Files that are one person's work go "
                    "under one name.",
                )
        whole.documents |= side.documents
        whole.rejected += side.rejected
        whole.excluded += side.excluded
        whole.lacked_text |= side.lacked_text
    return whole


def _check_names(gold: NamedSources, systems: NamedSources) -> None:
    for given, what in ((gold, "gold"), (systems, "system")):
        if not given or not all(given.values()):
            raise InputError(f"There is no {what} to score.", remedy=f"Give --{what} NAME=PATH.")
    if both := [name for name in systems if name in gold]:
        raise InputError(
            f"{both[0]!r} names both the gold and a system.",
            remedy="Give each a name of its own. They may be the same file.",
        )


def _check_used(files: NamedSources, options: ReadOptions, sides: Sequence[Annotations]) -> None:
    """Refuse an option that changed nothing."""
    numbered = (record.sentence_number is not None for s in sides for record in s.records())
    if options.sentence_bases and not any(numbered):
        raise InputError("--sentence-base: no input numbers its sentences.", remedy="Leave it out.")
    if options.document_columns() and not options.documents:
        raise InputError(f"--column {DOCUMENTS}:FIELD goes with --documents.")
    columns = (key for key in options.columns if not key.startswith(f"{DOCUMENTS}:"))
    given = [("--each", owner) for owner in options.each]
    given += [("--role", key.rpartition(":")[0]) for key in options.roles]
    given += [("--column", key.rpartition(":")[0]) for key in columns if not key.endswith("doc_id")]
    for option, owner in dict.fromkeys(given):
        paths = [(n, path) for n, own in files.items() for path in own if owner in ("", n)]
        forms = [
            event_format(open_source(path, options), options.layout(name)) for name, path in paths
        ]
        if all(forms) and forms[0]:
            raise InputError(
                f"{option} finds nothing in this file, which reads as {forms[0].name}.",
                path=source_path(paths[0][1]),
                remedy=f"Leave it out, or see the paths with: adjudica inspect {paths[0][1]}",
            )
