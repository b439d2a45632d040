"""What `corpus keywords` and `corpus target` tell the user."""

from adjudica.analyses.corpus.coders import Coders
from adjudica.analyses.corpus.keywords import KeywordResults
from adjudica.analyses.corpus.target import Selection
from adjudica.base.errors import listing
from adjudica.base.text import counted
from adjudica.reports.blocks import Block, Paragraph, Report, Section, Table


def keyword_summary(found: KeywordResults, coders: Coders) -> Report:
    blocks: list[Block] = []
    for coder, account in found.accounts.items():
        read = "Read" if coders.lists(coder) else "With no --covered, taken to have read all"
        documents = counted(found.documents[coder], "document")
        blocks.append(Paragraph(f"Events of {coder}: {account}. {read} {documents}."))
    rows = [
        (
            f"{each.code} {each.label}",
            "" if each.gold_documents is None else each.gold_documents,
            len(each.keywords),
            ", ".join(score.stem for score in each.keywords[:3]),
        )
        for each in found.codes
    ]
    first = next(iter(coders.gold), None)
    note = f"Gold is the number of documents in which {first} found the code." if first else ""
    blocks.append(Table("", ("Code", "Gold", "Keywords", "Best"), rows, note))
    return Report("Keywords", {}, [Section("Keywords", blocks)])


def keyword_warnings(found: KeywordResults) -> list[str]:
    if bare := [each.code for each in found.codes if not each.keywords]:
        advice = "Add rows of code and keyword to the file by hand."
        return [*found.warnings, f"No word qualifies for {listing(bare, 20)}. {advice}"]
    return found.warnings


def target_summary(selection: Selection, seed: int) -> Report:
    rows = [(each.code, len(each.documents), listing(each.unused, 5)) for each in selection.codes]
    eligible = counted(selection.eligible, "document")
    note = f"Drawn from {eligible} ({selection.excluded:,} others excluded). Seed: {seed}"
    table = Table("", ("Code", "Documents", "Keywords that ran out of documents"), rows, note)
    return Report("Targeted documents", {}, [Section("Targeted documents", [table])])
