"""The settings that make unlike systems look alike, as asked for or as the items need them."""

from collections.abc import Collection
from dataclasses import dataclass

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.io.files import File
from adjudica.sampling.actors import ActorNames
from adjudica.tasks.events.key import EventKey, Remedy

_APPLIED: dict[Remedy, str] = {
    "plain_text": "The systems write their sentences differently, so all are shown in one form.",
    "spell_actors": "Not all systems give actors as codes, so the codes are spelt out.",
}


@dataclass(frozen=True)
class Display:
    """What the owner asks for. None leaves it to the items. No event's identity depends on it."""

    plain_text: bool | None = None
    """Show every sentence in one untokenised form."""
    actor_names: File | None = None
    """A table of `actor, display`."""
    spell_actors: bool | None = None
    """Spell out CAMEO actor codes such as ISRMIL."""

    def applied_to(self, key: EventKey) -> EventKey:
        """Return a key with these choices added to those that it has."""
        choices = {remedy: on for remedy in _APPLIED if (on := getattr(self, remedy)) is not None}
        for remedy, on in choices.items():
            if not on and getattr(key.settings, remedy):
                raise InputError(
                    f"{_off_flag(remedy)} would set the new items apart from the session's others.",
                    remedy="Leave it out, or make a new session.",
                )
        return replace(
            key,
            settings=replace(key.settings, **{remedy: bool(on) for remedy, on in choices.items()}),
            declined=[r for r in _APPLIED if not choices.get(r, r not in key.declined)],
            actor_names={**key.actor_names, **ActorNames.load(self.actor_names).names},
        )


def open_remedies(key: EventKey) -> list[Remedy]:
    """Return the remedies that are neither on nor declined."""
    return [r for r in _APPLIED if not getattr(key.settings, r) and r not in key.declined]


def with_remedies(key: EventKey, remedies: Collection[Remedy]) -> EventKey:
    return replace(key, settings=replace(key.settings, **dict.fromkeys(remedies, True)))


def remedy_notice(remedy: Remedy) -> Diagnostic:
    """Say that a remedy was applied without being asked for."""
    flag = _off_flag(remedy)
    return Diagnostic("applied-remedy", f"{_APPLIED[remedy]} {flag} turns that off.", flag)


def looks_alike(first: EventKey, second: EventKey) -> bool:
    """Return whether two keys show an event in the same way."""
    is_same = (getattr(first.settings, r) == getattr(second.settings, r) for r in _APPLIED)
    return all(is_same) and first.actor_names == second.actor_names


def _off_flag(remedy: Remedy) -> str:
    return f"--no-{remedy.replace('_', '-')}"
