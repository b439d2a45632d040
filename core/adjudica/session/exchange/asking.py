"""Asking a model for its verdicts, at any server that speaks OpenAI's chat completions."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from adjudica.base.errors import InputError
from adjudica.base.hashes import seeded_key
from adjudica.base.progress import Progress
from adjudica.base.text import plural, replace_surrogates
from adjudica.io.cells import as_text
from adjudica.io.common.answers import CUT_OFF, EMPTY, read_answer
from adjudica.session.author import Author, Revision
from adjudica.session.batches import upgrade_format
from adjudica.session.exchange.sheets import parse_answer
from adjudica.session.folder import Session
from adjudica.session.kind import Kind
from adjudica.session.ledger import ALL_JOURNALS, Ledger, journal_name
from adjudica.session.records import Answer, Item, ModelRun
from adjudica.session.results import Prompts

if TYPE_CHECKING:
    from openai import APIError, OpenAI

KEY_VARIABLE = "OPENAI_API_KEY"
_ATTEMPTS = 3
"""For an answer that cannot be read. The client repeats a failed request on its own."""
_RETRIES = 4
_MOST_FAILURES = 20
"""So many items in a row without a verdict show that the others would get none either."""
_LONGEST_NOTE = 600
_SHORTEST_KEY = 8
"""A shorter one is a stand-in for a local server, such as "x", and may be part of any reason."""


@dataclass(frozen=True)
class Server:
    """Where a model is, and how hard to press it."""

    url: str
    model: str
    parallel: int
    timeout: float

    def __post_init__(self) -> None:
        try:
            address = urlsplit(self.url)
            is_address = (
                address.scheme in ("http", "https") and address.hostname and address.port != 0
            )
        except ValueError:
            is_address = False
        if not is_address:
            remedy = "Give the server's base, as in http://localhost:8080/v1."
            raise InputError("--url is no web address.", remedy=remedy)


def without_secrets(url: str) -> str:
    """Return a URL without any password or query."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class Asked(NamedTuple):
    """What became of the items that were sent."""

    saved: int
    failures: Sequence[str]
    """Why each of the others has no verdict."""


class _Reply(NamedTuple):
    item: Item
    answer: Answer | None
    failure: str = ""


def items_to_ask(session: Session, name: str, server: Server, ledger: Ledger) -> list[Item]:
    """Return the items that a model has no verdict on, shuffled so that any start is a sample."""
    runs = (r for r in ledger.records.values() if isinstance(r, ModelRun) and r.who == name)
    if (earlier := next(runs, None)) and earlier.model != server.model:
        raise InputError(
            f"{name}'s verdicts are those of the model {earlier.model}.",
            remedy=f"Go on with --model {earlier.model}, or give {server.model} a name of its own "
            "with `adjudica team add --machine`.",
        )
    decided = ledger.decided_by(name)
    waiting = (item for item in session.items_of(name) if item.id not in decided)
    return sorted(waiting, key=lambda item: seeded_key(session.seed, "ask", item.id))


def ask_model(
    session: Session, name: str, server: Server, prompts: Prompts, progress: Progress
) -> Asked:
    """Ask for each verdict that a model has yet to give, and save it as it comes."""
    kind, failures, saved, run = session.kind, [], 0, 0
    with Author(session, journal_name("model", name), name, [ALL_JOURNALS]) as author:
        items = items_to_ask(session, name, server, author.ledger)
        replies = _replies(server, kind, items, lambda item: prompts.of_item(kind, item))
        with closing(replies):
            for done, (item, answer, failure) in enumerate(replies, 1):
                if answer is None:
                    failures.append(failure)
                    if (run := run + 1) == _MOST_FAILURES:
                        raise _stop(
                            f"{run} items in a row got no verdict. The last: {failure}", server
                        )
                else:
                    if not saved:
                        _record_run(author, server, prompts.template(kind))
                    author.decide([Revision(item.id, answer)], "ask", 0)
                    saved, run = saved + 1, 0
                progress(f"Asking {server.model}: {saved:,} saved", done / len(items))
    if failures and not saved:
        raise _stop(
            f"{plural(len(failures), 'item')} got no verdict. The last: {failures[-1]}", server
        )
    return Asked(saved, failures)


def _record_run(author: Author, server: Server, prompt: str) -> None:
    upgrade_format(author.ledger.session)
    author.store(
        [
            ModelRun(
                **author.stamp(), model=server.model, url=without_secrets(server.url), prompt=prompt
            )
        ]
    )


def _replies(
    server: Server, kind: Kind, items: Sequence[Item], prompt: Callable[[Item], str]
) -> Generator[_Reply, None, None]:
    """Yield the replies as they come. The first item goes alone, to try the key and the model."""
    from openai import OpenAI

    # A local server wants no key, but the client does.
    key = os.environ.get(KEY_VARIABLE, "").strip() or "no-key-is-set"
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{KEY_VARIABLE} has characters that no key has.", remedy="Set it again.")
    client = OpenAI(base_url=server.url, api_key=key, timeout=server.timeout, max_retries=_RETRIES)

    def ask(item: Item) -> _Reply:
        return _ask_item(client, server, kind, item, prompt(item), is_first=item is items[0])

    # These threads, unlike an executor's, do not hold up a Ctrl-C until their requests end.
    with client, ThreadPool(server.parallel) as pool:
        yield from map(ask, items[:1])
        yield from pool.imap_unordered(ask, items[1:])


def _ask_item(
    client: "OpenAI", server: Server, kind: Kind, item: Item, prompt: str, is_first: bool
) -> _Reply:
    import openai

    failure = ""
    for _ in range(_ATTEMPTS):
        try:
            completion = client.chat.completions.create(
                model=server.model, messages=[{"role": "user", "content": prompt}]
            )
            return _Reply(item, _parse_completion(kind, item, completion, client.api_key))
        except (InputError, ValueError) as error:  # The latter is a body that is no JSON.
            failure = error.problem if isinstance(error, InputError) else "the reply is no JSON."
        except openai.APIError as error:
            said = " ".join(str(error).replace(client.api_key, "…").split())[:300]
            if _is_fatal(error, is_first):
                raise _stop(said, server) from None
            return _Reply(item, None, said)
    return _Reply(item, None, failure.replace(client.api_key, "…"))


def _is_fatal(error: "APIError", is_first: bool) -> bool:
    """Say whether every other request would fail in the same way."""
    import openai

    if isinstance(error, openai.APIConnectionError):
        return is_first and not isinstance(error, openai.APITimeoutError)
    is_refused = getattr(error, "status_code", None) in (401, 402, 403, 404, 405)
    return is_refused or error.code in ("insufficient_quota", "model_not_found")


def _parse_completion(kind: Kind, item: Item, completion: object, key: str) -> Answer:
    """Return the verdict in a reply, or raise InputError. The client checks none of its fields."""
    choices = getattr(completion, "choices", None)
    choice = choices[0] if isinstance(choices, list) and choices else None
    text = getattr(getattr(choice, "message", None), "content", None)
    if getattr(choice, "finish_reason", None) == "length" or not isinstance(text, str):
        raise InputError(f"the answer is {CUT_OFF if text else EMPTY}.")
    fields, fault, _ = read_answer(
        text, lambda value: isinstance(value, dict) and "verdict" in value
    )
    if fault or not isinstance(fields, dict):
        raise InputError(f"the answer is unreadable: {fault}.")
    names = ("verdict", *kind.details, *kind.also_imported)
    cells = {name: as_text(fields.get(name)).strip() or None for name in names}
    reason = " ".join(replace_surrogates(as_text(fields.get("reason"))).split())
    if len(key) >= _SHORTEST_KEY:
        reason = reason.replace(key, "…")
    return parse_answer(kind, item, cells | {"reason": None, "note": reason[:_LONGEST_NOTE]})


def _stop(problem: str, server: Server) -> InputError:
    return InputError(
        f"{server.model} at {without_secrets(server.url)}: {problem}",
        remedy=f"Check --url, --model and {KEY_VARIABLE}. Every verdict so far is saved, and the "
        "same command goes on from there.",
    )
