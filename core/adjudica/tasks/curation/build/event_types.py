"""The ontology of some annotators' events, and their events in its spelling."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from adjudica.base.errors import InputError, listing
from adjudica.io.ontology import ROLE_RULES, fits_ontology, read_ontology
from adjudica.model.event import Event
from adjudica.model.ontology import Code, Ontology, Role, Stratum, name_key
from adjudica.tasks.coding.kind import DYAD_ROLES, EventCoding

_ALL = "events"


def usual_ontology(events: Sequence[Event]) -> Ontology:
    """CAMEO, if it has most of the types and all of the roles."""
    cameo, roles = read_ontology(), {name_key(each.role) for e in events for each in e.arguments}
    only_dyads = roles <= {role.name for role in DYAD_ROLES}
    is_cameo = only_dyads and fits_ontology(cameo, Counter(e.type for e in events), only_dyads)
    return cameo if is_cameo or not events else found_ontology(events)


def found_ontology(events: Sequence[Event]) -> Ontology:
    types: dict[str, str] = {}
    spelled: dict[str, str] = {}
    own = defaultdict[str, set[str]](set)
    for event in events:
        name = types.setdefault(name_key(event.type), event.type)
        own[name].update(spelled.setdefault(name_key(a.role), a.role) for a in event.arguments)
    codes = (Code(n, n, None, n, _ALL, tuple(map(Role, sorted(own[n])))) for n in sorted(own))
    strata = (Stratum(_ALL, _ALL, ""),)
    return Ontology("Types found", ROLE_RULES, tuple(codes), strata, (), (), _ALL)


def respelled(event: Event, coding: EventCoding) -> Event:
    """In the form in which two annotators' events can be equal, and neither shows whose it is."""
    ontology = coding.ontology
    found = ontology.listed(event.type) or ontology.find([*ontology.restore(event.type), ""][0])
    if not found:
        remedy = "Correct it, or give --ontology auto to take the types as they are."
        raise InputError(f"{ontology.name} has no type {event.type!r}.", remedy=remedy)
    roles = {name_key(role.name): role.name for role in coding.roles(found.code)}
    if others := [each.role for each in event.arguments if name_key(each.role) not in roles]:
        raise InputError(
            f"in {ontology.name}, {found.code} has no role {others[0]!r}.",
            remedy=f"It has {listing(roles.values()) or 'none'}. With --ontology auto, the roles "
            "are taken as they are.",
        )
    arguments = (replace(each, role=roles[name_key(each.role)]) for each in event.arguments)
    return replace(coding.event(found.code, arguments, event.trigger), modifiers=event.modifiers)
