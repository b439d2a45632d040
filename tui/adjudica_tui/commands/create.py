"""The commands that make a session, extend one, or prepare its documents and its ontology."""

import typer

from adjudica.base.text import plural
from adjudica_tui.commands.derive import DerivingGroup, Invocation, command_for
from adjudica_tui.console import say, tell, warn
from adjudica_tui.render.created import print_created

app = typer.Typer()
new = typer.Typer(cls=DerivingGroup, help="Build a session.", no_args_is_help=True)
corpus = typer.Typer(
    cls=DerivingGroup,
    help="Remove near duplicates, or find documents for rare codes.",
    no_args_is_help=True,
)


@command_for(new, "events")
def new_events(invocation: Invocation) -> None:
    """Draw events from systems' output, to be judged blind."""
    print_created(invocation.run())


@command_for(new, "spans")
def new_spans(invocation: Invocation) -> None:
    """Pair annotators' overlapping spans, to learn which matcher decides as a judge does."""
    print_created(invocation.run())


@command_for(new, "curation")
def new_curation(invocation: Invocation) -> None:
    """Settle annotators' disagreements on spans or events, to make a gold corpus."""
    print_created(invocation.run())


@command_for(new, "actors")
def new_actors(invocation: Invocation) -> None:
    """Have judges accept or correct the actor code of each participant in some events."""
    print_created(invocation.run())


@command_for(new, "coding")
def new_coding(invocation: Invocation) -> None:
    """Deal documents to coders, who mark events or labelled spans from scratch."""
    print_created(invocation.run())


@command_for(app, "extend")
def extend(invocation: Invocation) -> None:
    """Add events, systems, documents, annotators or corrected files. No decision is lost."""
    print_created(invocation.run())


@command_for(app, "ontology")
def ontology(invocation: Invocation) -> None:
    """Draft an ontology of the types and roles in some files, to add guidelines to."""
    print_created(invocation.run())
    tell(f"Wrote {invocation.arguments['output']}. Add guidelines, and give it as --ontology.")


@command_for(corpus, "dedupe")
def corpus_dedupe(invocation: Invocation) -> None:
    """Drop each document that has over 80% of its word trigrams in a longer one."""
    result = invocation.run()
    kept, dropped = result["kept"], result["dropped"]
    say(f"Kept {kept:,} of {plural(kept + dropped, 'document')}: {invocation.arguments['output']}")
    say(f"Dropped {dropped:,}, each listed with what covers it: {result['dropped_file']}")
    warn(*result.warnings)


@command_for(corpus, "keywords")
def corpus_keywords(invocation: Invocation) -> None:
    """Find the words that make a rare code at least twice as likely in a document."""
    print_created(invocation.run())
    tell(f"Wrote {invocation.arguments['output']}")


@command_for(corpus, "target")
def corpus_target(invocation: Invocation) -> None:
    """Draw documents for each code by its keywords, each keyword in equal share."""
    print_created(invocation.run())
    tell(f"Wrote {invocation.arguments['output']}")
