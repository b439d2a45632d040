"""When two events are one: document, passage, type, trigger, and the set of roles and values."""

from hashlib import blake2b

from adjudica.model.event import Event
from adjudica.model.ontology import name_key
from adjudica.text.normalize import letters, squeezed


def claimed(event: Event) -> str:
    """Equal for two events of one passage that say the same. It is part of format 2."""
    values = [
        f"{name_key(each.role)}\0{each.text}\0{claimed(each.nested) if each.nested else ''}"
        for each in event.arguments
    ]
    head = f"{name_key(event.type)}\0{event.trigger.text if event.trigger else ''}"
    # Squeezed as one string, which is much quicker than part by part.
    head, *parts = squeezed("\1".join([head, *event.modifiers, *values])).split("\1")
    return "\2".join([head, *sorted(set(parts))])


def fingerprint(doc_id: str, passage: str, event: Event) -> bytes:
    what = f"{doc_id}\3{claimed(event)}\3".encode(errors="replace")
    return blake2b(what + letters(passage, str.lower).encode(), digest_size=8).digest()
