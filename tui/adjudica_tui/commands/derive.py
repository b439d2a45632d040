"""Commands whose options are derived from the public function that they call.

A group lists a command by its handler's docstring alone. Its function is imported only when the
command is chosen, so that a judge never waits for DuckDB or SciPy.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, Signature, signature, unwrap
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, cast, get_args

import typer
from typer.core import TyperGroup

import adjudica
from adjudica.api.options import Option, SessionName, option_of
from adjudica.api.values import Result
from adjudica.base.diagnostics import blinded
from adjudica.base.progress import Progress
from adjudica_tui.commands.forms import FORMS
from adjudica_tui.console import progress_bar

Handler = Callable[..., None]
"""May take an `Invocation` of the public function of its name, and then options of its own."""
OTHER_OUTPUTS = ("errors", "unmatched", "set_aside")
"""The arguments beside `output` that name a file to write."""


class Caller(NamedTuple):
    """A screen that runs a command, in place of a shell."""

    progress: Progress
    is_blind: bool
    """Whether warnings must not say whose an item is, as their reader may judge too."""


@dataclass(frozen=True)
class Invocation:
    """A public function, with the arguments that a command line gave for it."""

    function: Callable[..., Any]
    arguments: Mapping[str, Any]
    caller: Caller | None = None

    def run(self, **overrides: object) -> Any:
        """Call the function, with a progress bar if it reports progress."""
        arguments, parameters = {**self.arguments, **overrides}, signature(self.function).parameters
        variadic = [name for name, p in parameters.items() if p.kind is Parameter.VAR_POSITIONAL]
        positional = arguments.pop(variadic[0]) if variadic else ()
        with ExitStack() as stack:
            if "progress" in parameters:
                shown = self.caller.progress if self.caller else stack.enter_context(progress_bar())
                arguments["progress"] = shown
            result = self.function(*positional, **arguments)
        if self.caller and self.caller.is_blind and isinstance(result, Result):
            result.diagnostics = [*map(blinded, result.diagnostics)]
        return result

    def check_output(self, output: Path | None, force: bool, *sessions: str | None) -> None:
        """Refuse a report's file if it would lose something, as the arguments' files are inputs."""
        if output is None:
            return
        from adjudica.api.outputs import TEXT_ARGUMENTS, check_outputs
        from adjudica.session.folder import session_path

        arguments = dict(self.arguments)
        texts = [arguments.pop(name, None) for name in TEXT_ARGUMENTS]
        outputs = [arguments.pop(name, None) for name in OTHER_OUTPUTS]
        inputs = [*map(session_path, filter(None, sessions)), *_paths_in(arguments)]
        check_outputs([output, *outputs], inputs, [*_paths_in(texts)], force=force)


@dataclass(frozen=True)
class DerivedCommand:
    """Stands for a command in its group until it is chosen."""

    handler: Handler
    required: Collection[str]
    """Arguments that the command needs, though the function does not."""

    @cached_property
    def parameters(self) -> list[Parameter]:
        """The function's options, and then the handler's. This imports the function."""
        declared = signature(unwrap(self._function)).parameters.values() if self._function else ()
        return [*(p for p in declared if p.name != "progress"), *self._own.values()]

    def build(self, name: str) -> Any:
        """Return the whole command."""

        def run(context: typer.Context, **values: Any) -> None:
            arguments = {
                p.name: _parse(p, values[p.name])
                for p in self.parameters
                if p.name not in self._own and values[p.name] not in (None, [])
            }
            first = [Invocation(self._function, arguments, context.obj)] if self._function else []
            self.handler(*first, **{name: values[name] for name in self._own})

        parameters = [Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context)]
        parameters += (_for_typer(p, p.name in self.required) for p in self.parameters)
        vars(run)["__signature__"] = Signature(parameters)  # Typer reads this and the annotations.
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app = typer.Typer(add_completion=False)
        app.command(name, help=self.handler.__doc__)(run)
        return typer.main.get_command(app)

    @property
    def _function(self) -> Callable[..., Any] | None:
        is_invoked = Invocation in self.handler.__annotations__.values()
        return getattr(adjudica, self.handler.__name__) if is_invoked else None

    @cached_property
    def _own(self) -> dict[str, Parameter]:
        parameters = signature(self.handler).parameters.values()
        return {p.name: p for p in parameters if p.annotation is not Invocation}


class DerivingGroup(TyperGroup):
    """A group of commands that derives the options of the one that is chosen."""

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        return name, command and whole_command(command), rest


def whole_command(command: Any) -> Any:
    """Return a group's command with its options, which are derived now if they are to be."""
    derived = getattr(command.callback, "derived", None)
    return derived.build(command.name) if derived else command


def derived_command(app: typer.Typer, name: str) -> DerivedCommand:
    """Return a command of an app by its words, such as "score events"."""
    command: Any = typer.main.get_command(app)
    for word in name.split():
        command = command.commands[word]
    return cast(DerivedCommand, command.callback.derived)


def command_for(
    app: typer.Typer, name: str, required: Collection[str] = ()
) -> Callable[[Handler], Handler]:
    """Make a handler the command `name`, with the options of the function that it is named for."""

    def register(handler: Handler) -> Handler:
        def listed() -> None: ...

        vars(listed)["derived"] = DerivedCommand(handler, required)
        app.command(name, help=handler.__doc__)(listed)
        return handler

    return register


def session_argument() -> Any:
    """Return Typer's argument for a session, which a shell can complete."""
    option = option_of(SessionName)
    return typer.Argument(metavar=option.metavar, help=option.help, autocompletion=_session_names)


def _session_names() -> list[str]:
    from adjudica.session.folder import stored_sessions

    return [path.name for path in stored_sessions()]


def _for_typer(parameter: Parameter, is_required: bool) -> Parameter:
    option = option_of(parameter.annotation)
    shape: Any = FORMS[option.form].shape if option.form else get_args(parameter.annotation)[0]
    shape = Literal[tuple(option.choices)] if option.choices else shape
    default = Parameter.empty if is_required else parameter.default
    if default in (None, ()):
        shape, default = shape | None, None
    return parameter.replace(
        annotation=Annotated[shape, _typer_info(parameter, option)],
        default=default,
        kind=Parameter.KEYWORD_ONLY,
    )


def _typer_info(parameter: Parameter, option: Option) -> Any:
    if parameter.annotation is SessionName:
        return session_argument()
    shown: dict[str, Any] = {
        "metavar": option.metavar,
        "help": option.help,
        "case_sensitive": False,
    }
    if parameter.kind is not Parameter.KEYWORD_ONLY:
        return typer.Argument(**shown)
    flags = option.flags(parameter.name)
    return typer.Option(
        *flags, **shown, min=option.minimum, max=option.maximum, rich_help_panel=option.group
    )


def _parse(parameter: Parameter, words: object) -> object:
    option = option_of(parameter.annotation)
    flag = option.flags(parameter.name)[0]
    return FORMS[option.form].parse(words, flag) if option.form else words


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _paths_in(inner)
