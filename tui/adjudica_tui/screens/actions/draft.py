"""A command that is being filled in. Its fields derive from the options that it declares."""

import os
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import Parameter
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args, get_origin

from adjudica.api.options import Option, option_of
from adjudica.api.public import choices_of
from adjudica.session.folder import parse_session_reference
from adjudica_tui.cli import app
from adjudica_tui.commands.derive import OTHER_OUTPUTS, derived_command
from adjudica_tui.commands.forms import FORMS


@dataclass(frozen=True)
class Action:
    """A use of a command: which of its arguments are set already, and which are asked for.

    Arguments go by their names in Python. The command says what they mean and take.
    """

    title: str
    command: str
    """Its words after `adjudica`."""
    asked: Mapping[str, str] = field(default_factory=dict)
    """The labels of the arguments that the form opens with. With none, it runs at once."""
    fixed: Mapping[str, str] = field(default_factory=dict)
    """Values that cannot be changed."""
    defaults: Mapping[str, str] = field(default_factory=dict)
    rivals: Mapping[str, Collection[str]] = field(default_factory=dict)
    """For a default, the arguments that take its place once they are set."""
    needs: Collection[str] = ()
    """Arguments of which one must be set, beside those that the command requires."""
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Values to pick from, such as a session's judges."""
    others: Callable[[], Collection[str]] | None = None
    """Gives the arguments that may be set beside those asked for, if not all."""
    taken_names: Collection[str] = ()
    """Names that are not to be suggested for an input."""
    also_writes: str = ""
    """What is added to the output's name for a file that is written beside it."""
    changes_session: bool = False
    note: str = ""
    verb: str = "Run it"


class Field(NamedTuple):
    """One of a command's options or arguments."""

    name: str
    option: Option
    flag: str
    """Empty for an argument that goes by its place."""
    choices: Sequence[str]
    switches: Sequence[str]
    """If it takes no value, the flag that turns it on and any that turns it off."""
    is_required: bool
    default: str

    @classmethod
    def of(cls, parameter: Parameter, is_required: bool, choices: Sequence[str]) -> Self:
        shape, option = get_args(parameter.annotation)[0], option_of(parameter.annotation)
        flags = option.flags(parameter.name)[0].split("/")
        return cls(
            parameter.name,
            option,
            flags[0] if parameter.kind is Parameter.KEYWORD_ONLY else "",
            choices or option.choices or choices_of(shape),
            flags if shape in (bool, bool | None) else (),
            is_required or parameter.default is Parameter.empty,
            str(parameter.default) if type(parameter.default) in (str, int, float) else "",
        )

    @property
    def is_repeated(self) -> bool:
        return bool(self.option.form and get_origin(FORMS[self.option.form].shape) is list)

    @property
    def is_named(self) -> bool:
        """Whether a value is NAME=PATH."""
        return self.option.form in ("named paths", "people")

    @property
    def is_output(self) -> bool:
        return self.name in ("output", *OTHER_OUTPUTS)

    @property
    def is_path(self) -> bool:
        return self.option.form in ("path", "paths")

    @property
    def is_picked(self) -> bool:
        """Whether a value can only be a file or a folder that exists."""
        is_input = self.is_named or (self.is_path and not self.is_output)
        return is_input and "|" not in (self.option.metavar or "")


class Draft:
    """An action with the values that have been entered, each as a command line spells it.

    Making one imports the command's function, which can take a second.
    """

    def __init__(self, action: Action) -> None:
        self.action = action
        self._command = command = derived_command(app, action.command)
        self._all = {
            p.name: Field.of(p, p.name in command.required, action.choices.get(p.name, ()))
            for p in command.parameters
        }
        offered = [*action.asked, *(action.others() if action.others else self._all)]
        self.fields = {
            name: entry
            for name, entry in self._all.items()
            if name in offered and name not in action.fixed
        }
        """Those that may be changed."""
        given = {**action.defaults, **action.fixed}
        self.values = {name: [given[name]] if name in given else [] for name in self._all}

    def put(self, name: str, value: str, index: int | None = None) -> None:
        """Set a field, or add to it, or replace its value at an index. A blank value removes."""
        values, entry = self.values[name], self._all[name]
        if entry.is_path and value.startswith("~"):
            value = os.path.expanduser(value)  # noqa: PTH111 (Path's raises for an unknown user.)
        at = (len(values) if entry.is_repeated else 0) if index is None else index
        values[at : at + 1] = [value] if value else []
        for other, rivals in self.action.rivals.items():
            if value and name in rivals and self.has_default(other):
                self.values[other] = []

    def put_path(self, name: str, path: Path) -> None:
        """Add an input. One that needs a name gets an unused one, made from the file's."""
        entry = self._all[name]
        if not entry.is_named or (entry.option.form == "people" and parse_session_reference(path)):
            self.put(name, str(path))
            return
        stem = re.sub(r"\W+", "-", path.resolve().name.partition(".")[0])[:24].strip("-") or "mine"
        given = (value.partition("=")[0] for value in self.values[name])
        taken = {*given, *self.action.taken_names}
        names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        self.put(name, f"{next(free for free in names if free not in taken)}={path}")

    def put_options(self, text: str) -> None:
        """Set options that are written as a shell would take them."""
        words = iter(shlex.split(text))
        for word in words:
            [entry] = self.named_in(word)
            self.put(entry.name, word if entry.switches else next(words))

    def has_default(self, name: str) -> bool:
        return self.values[name] == [self.action.defaults.get(name)]

    def named_in(self, message: str) -> list[Field]:
        """Return the fields whose flags a message mentions."""
        flags = set(re.findall(r"--[a-z-]+", message))
        return [entry for entry in self.fields.values() if flags & {entry.flag, *entry.switches}]

    @property
    def missing(self) -> str | None:
        """The first field that must be set before the command can run."""
        needs = () if any(map(self.values.get, self.action.needs)) else self.action.needs
        lacking = (name for name in self.action.asked if not self.values[name])
        return next(
            (name for name in lacking if self._all[name].is_required or name in needs), None
        )

    @property
    def outputs(self) -> list[Path]:
        """The files and folders that the command writes."""
        names = (entry.name for entry in self._all.values() if entry.is_output)
        paths = [Path(value) for name in names for value in self.values[name]]
        ending = self.action.also_writes
        return paths + [Path(f"{path.resolve()}{ending}") for path in paths if ending]

    @property
    def writes(self) -> bool:
        """Whether the command writes a file, changes a session or makes one."""
        makes_session = "session" in self.fields and self.values["session"]
        return bool(self.action.changes_session or self.outputs or makes_session)

    def words(self, **replaced: str) -> list[str]:
        """Return the command's words after `adjudica`, with any single values replaced."""
        values = self.values | {name: [value] for name, value in replaced.items()}
        placed = [v for entry in self._all.values() if not entry.flag for v in values[entry.name]]
        options = [
            word for entry in self._all.values() for word in _spell(entry, values[entry.name])
        ]
        if any(word.startswith("-") for word in placed):
            return [*self.action.command.split(), *options, "--", *placed]
        return [*self.action.command.split(), *placed, *options]

    def parsed(self) -> dict[str, Any]:
        """Return the values as the command reads them, or raise its TyperException."""
        name, *words = self.words()
        return dict(self._command.build(name).make_context(name, words).params)

    @property
    def command(self) -> str:
        return shlex.join(["adjudica", *self.words()])


def _spell(entry: Field, values: Sequence[str]) -> Iterator[str]:
    for value in values if entry.flag else ():
        yield from [value] if entry.switches else [entry.flag, value]
