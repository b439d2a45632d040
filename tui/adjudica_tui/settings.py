"""The user's theme, keys and key gap, from `adjudica/config.toml` in their configuration folder."""

import os
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from platformdirs import user_config_path
from textual.binding import Binding
from textual.keys import Keys, format_key

from adjudica.base.errors import InputError, listing

THEMES = {"dark": "textual-dark", "light": "textual-light"}

DEFAULT_KEYS = {
    "yes": "y",
    "no": "n",
    "wrong_code": "1",
    "wrong_source": "2",
    "wrong_target": "3",
    "wrong_modality": "4",
    "pick": "s",
    "actor": "a",
    "garbled": "g",
    "undo": "u",
    "back": "left",
    "forward": "right",
    "skip": "l",
    "note": "c",
    "flag": "f",
    "document": "d",
    "overruled": "o",
    "queue": "r",
    "search": "/",
    "sign_off": "t",
    "half_credit": "h",
    "switch_role": "ctrl+r",
    "theme": "ctrl+t",
    "help": "?",
    "quit": "q",
}
VERDICT_ACTIONS = ["yes", "no", "pick", "actor", "garbled"]
VERDICT_ACTIONS += ["wrong_code", "wrong_source", "wrong_target", "wrong_modality"]
DIGITS = [f"digit_{digit}" for digit in "1234567890"]
"""The actions that type a digit, in the order of the keyboard."""
_ROLE_KEYS = {action: action[-1] for action in DIGITS} | {
    "next_mark": "tab",
    "claim": "e",
}
"""The keys for events with roles. Each gives way to a key that the user has put to other use."""
_EDITING_KEYS = {"none": "x", "edit": "e", "repeat": "*"}
"""The keys that curation adds to the digits and `next_mark`. They give way likewise."""
_AS_DIGITS = {
    f"wrong_{why}": f"digit_{n}"
    for n, why in enumerate(("code", "source", "target", "modality"), 1)
}
"""The actions that also type a digit, as a user may have moved them to handier keys."""
_MAY_SHARE_KEY = {"edit": "claim", "claim": "edit"}
"""The actions that may share a key, as no screen has both."""
_GAP_VARIABLE, _DEFAULT_GAP, _LONGEST_GAP = "ADJUDICA_KEY_GAP", 150, 5000
_RESERVED = {"enter", "escape", "up", "down", "pageup", "pagedown", "ctrl+c", "ctrl+q"}


def bindings(actions: Iterable[str], template: str = "{}") -> list[Binding]:
    """Bind actions with priority, which keeps them in the order typed."""
    return [
        Binding(DEFAULT_KEYS[name], template.format(name), id=name, priority=True)
        for name in actions
    ]


@dataclass(frozen=True)
class Settings:
    """The theme, the key of each action, and the key gap."""

    theme: str = "dark"
    keys: Mapping[str, str] = field(
        default_factory=lambda: DEFAULT_KEYS | _ROLE_KEYS | _EDITING_KEYS
    )
    key_gap: float = _DEFAULT_GAP
    """The milliseconds that must pass before a key that decides or undoes."""

    def label(self, action: str) -> str:
        """Return an action's key as it is written on screen. A fixed key stands for itself."""
        key = self.keys.get(action, action)
        return format_key(key) if key in ("left", "right", "escape") else key

    def remapped_digits(self) -> list[tuple[str, str]]:
        """Return a line of help for each digit that another key stands in for."""
        return [(name, f"the digit {name[-1]}") for name in DIGITS if self.label(name) != name[-1]]

    def judging_action(self, key: str, character: str | None) -> str:
        """Return a key's action where nothing is edited. A fixed key stands for itself."""
        return self._action(key, character, _EDITING_KEYS)

    def editing_action(self, key: str, character: str | None) -> str:
        """Return a key's action on a screen that edits annotations."""
        return self._action(key, character, ["claim"])

    def _action(self, key: str, character: str | None, unused: Container[str]) -> str:
        matches = (action for action, bound in self.keys.items() if bound in (key, character))
        action = next((a for a in matches if a not in unused), key if key in _RESERVED else "")
        return _AS_DIGITS.get(action, action)


def load_settings() -> Settings:
    """Read the user's settings, with the key gap of the environment if it has one."""
    settings = _read_settings_file()
    if not (gap := os.environ.get(_GAP_VARIABLE, "").strip()):
        return settings
    try:
        return replace(settings, key_gap=_parse_gap(_GAP_VARIABLE, gap))
    except ValueError as error:
        raise InputError(str(error), remedy=f"Unset it to have {_DEFAULT_GAP}.") from None


def _read_settings_file() -> Settings:
    path = user_config_path("adjudica", appauthor=False) / "config.toml"
    if not os.access(path, os.F_OK):
        return Settings()
    import tomllib

    from adjudica.io.files import File
    from adjudica.io.options import ReadOptions

    try:
        return _parse_settings(tomllib.loads(File.at(path, ReadOptions()).text))
    except ValueError as error:
        remedy = 'Correct or delete it. It holds theme = "light", key_gap = 150, '
        remedy += 'and under [keys], yes = "j".'
        raise InputError(str(error), path=path, remedy=remedy) from None


def _parse_settings(data: dict[str, Any]) -> Settings:
    theme, chosen = str(data.pop("theme", "dark")).lower(), data.pop("keys", {})
    gap = _parse_gap("key_gap", data.pop("key_gap", _DEFAULT_GAP))
    if data or not isinstance(chosen, dict):
        raise ValueError(f"{listing(data) or 'keys = …'} is no setting.")
    if theme not in THEMES:
        raise ValueError(f"the themes are {listing(THEMES)}, not {theme}.")
    actions = DEFAULT_KEYS | _ROLE_KEYS | _EDITING_KEYS
    if "key_gap" in chosen:
        raise ValueError("key_gap must stand above [keys].")
    if unknown := chosen.keys() - actions.keys():
        raise ValueError(f"{listing(unknown)} is none of the actions {listing(actions, 40)}.")
    keys = DEFAULT_KEYS | {action: str(key) for action, key in chosen.items()}
    named = {key.value for key in Keys} - _RESERVED
    for action, key in keys.items():
        if key not in named and (len(key) != 1 or key in ", "):
            raise ValueError(f"{key!r} cannot be the key for {action}.")
        sharing = [other for other in keys if keys[other] == key]
        if len({_AS_DIGITS.get(a, a) for a in sharing if a != _MAY_SHARE_KEY.get(action)}) > 1:
            raise ValueError(f"{' and '.join(sharing)} share the key {key}.")
    return Settings(theme, _add_yielding_keys(keys), gap)


def _parse_gap(name: str, value: object) -> float:
    if not str(value).isdecimal() or int(str(value)) > _LONGEST_GAP:
        raise ValueError(f"{name} is whole milliseconds from 0 to {_LONGEST_GAP}, not {value!r}.")
    return int(str(value))


def _add_yielding_keys(keys: dict[str, str]) -> dict[str, str]:
    """Add the keys that give way. One that is taken gets its twin's, or a function key."""
    for action, usual in (_ROLE_KEYS | _EDITING_KEYS).items():
        taken = {
            key for other, key in keys.items() if (_AS_DIGITS | _MAY_SHARE_KEY).get(other) != action
        }
        twins = [keys[other] for other, digit in _AS_DIGITS.items() if digit == action]
        spare = (f"f{number}" for number in range(1, 25))
        keys.setdefault(
            action, next((key for key in (usual, *twins, *spare) if key not in taken), usual)
        )
    return keys
