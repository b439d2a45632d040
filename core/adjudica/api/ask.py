"""A model as the first judge."""

from collections import Counter
from shlex import quote

from adjudica.api.call import Call
from adjudica.api.options import (
    CountOnly,
    ModelJudge,
    OnProgress,
    ParallelRequests,
    RequestTimeout,
    ServedModel,
    ServerUrl,
    SessionName,
)
from adjudica.api.public import public
from adjudica.api.values import Result
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.base.progress import silent
from adjudica.base.text import plural
from adjudica.session.exchange.asking import Server, ask_model, items_to_ask
from adjudica.session.ledger import Ledger
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import results_of


@public
def ask(
    session: SessionName,
    *,
    name: ModelJudge,
    model: ServedModel,
    url: ServerUrl,
    parallel: ParallelRequests = 4,
    timeout: RequestTimeout = 120,
    dry_run: CountOnly = False,
    progress: OnProgress = silent,
) -> Result:
    """Send a model the items that it has no verdict on, and save each verdict as it comes.

    Return the counts of verdicts `saved`, and of items still `waiting`.
    """
    opened, server = open_session(session), Server(url, model, parallel, timeout)
    if not (prompts := results_of(opened).prompts):
        remedy = "Export its items for a script of your own, and import the answers."
        raise InputError("`ask` is for sessions that judge events or triples.", remedy=remedy)
    models = {machine.casefold(): machine for machine in opened.machines}
    if not (who := models.get(name.strip().casefold())):
        remedy = f"Add one with: adjudica team add {quote(str(session))} NAME --machine"
        raise InputError(f"This session has no model named {name!r}.", remedy=remedy)
    if dry_run:
        waiting = len(items_to_ask(opened, who, server, Ledger(opened)))
        return Call({}).counts("Verdicts", {"saved": 0, "waiting": waiting})
    saved, failures = ask_model(opened, who, server, prompts, progress)
    notices = [
        Diagnostic(
            "unanswered-items",
            f"{plural(len(failures), 'item')} got no verdict, and will be asked again the next "
            f"time. For example, {example}",
        )
        for example, _ in Counter(failures).most_common(1)
    ]
    return Call({}).counts("Verdicts", {"saved": saved, "waiting": len(failures)}, notices)
