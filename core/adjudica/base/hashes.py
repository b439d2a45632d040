"""Hashes that sessions store: seeded choices, and the digest of each input.

The seeded choices are part of the session format, down to the spaces in their JSON.
"""

import hashlib
import json
import re
import secrets

from msgspec import Struct


def new_seed() -> int:
    """Draw a random seed that JSON and spreadsheets hold exactly."""
    return secrets.randbelow(10**15)


def seeded_key(seed: int, purpose: str, *parts: object) -> str:
    """Return a random-looking sort key that depends only on its arguments, on any machine."""
    return hashlib.blake2b(json.dumps([seed, purpose, *parts]).encode(), digest_size=8).hexdigest()


def is_item_id(text: str) -> bool:
    """Say whether a text has the form that `item_id` gives, in any case."""
    return bool(re.fullmatch(r"(?i)i[0-9a-f]{16}", text))


def item_id(seed: int, *parts: object) -> str:
    """Return an id that reveals nothing of the item's parts to someone without the seed."""
    # The letter keeps a spreadsheet from reading an id such as 12e345 as a number.
    return "i" + seeded_key(seed, "item", *parts)


class Input(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An input of a session or a result, with the digest of its content."""

    role: str = ""
    """For an event task, what the input holds: "events", "documents" or "ontology"."""
    name: str
    path: str
    sha256: str
    kept: bool = False
    """Whether it is a copy in the session, from whose folder `path` then starts."""
