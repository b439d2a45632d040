"""What makes a function public: its arguments are checked, and `help()` explains each one."""

import re
import textwrap
from collections.abc import Callable
from difflib import get_close_matches
from functools import wraps
from inspect import Parameter, cleandoc, signature
from typing import Literal, ParamSpec, TypeVar, get_args, get_origin

from msgspec import ValidationError, convert

from adjudica.api.options import Option, option_of
from adjudica.base.errors import InputError, listing

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
_TAKES: dict[object, str] = {bool: "True or False"}
_TAKES |= {int: "a whole number", int | None: "a whole number"}
_TAKES |= {float: "a number", float | None: "a number"}


def public(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Check a function's arguments as a command line would, and add them to its docstring.

    Each is annotated with an alias from `options`.
    """
    shape = signature(function)
    aliases = {name: parameter.annotation for name, parameter in shape.parameters.items()}

    @wraps(function)
    def checked(*args: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        for name in keywords.keys() - aliases.keys():
            hint = "".join(f" Did you mean {n!r}?" for n in get_close_matches(name, aliases, 1))
            raise TypeError(f"{function.__name__}() has no argument {name!r}.{hint}")
        bound = shape.bind(*args, **keywords)
        for name, value in bound.arguments.items():
            bound.arguments[name] = _checked(name, value, aliases[name])
        return function(*bound.args, **bound.kwargs)

    explained = (_explain(name, option_of(alias)) for name, alias in aliases.items())
    checked.__doc__ = "\n".join([cleandoc(function.__doc__ or ""), "", "Arguments:", *explained])
    # With its annotations, a signature would repeat every declaration in one long line.
    bare = [p.replace(annotation=Parameter.empty) for p in shape.parameters.values()]
    vars(checked)["__signature__"] = shape.replace(parameters=bare)
    return checked


def choices_of(shape: object) -> tuple[str, ...]:
    """Return the values of a Literal, which may be optional, or none for any other type."""
    literals = (part for part in (shape, *get_args(shape)) if get_origin(part) is Literal)
    return get_args(next(literals, None))


def to_builtin(name: str, value: Value, shape: object) -> Value:
    """Convert NumPy's numbers to Python's, as also 7.0 and "7" where a whole number is meant."""
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        value = value.tolist()
    try:
        return convert(value, shape, strict=False) if shape in _TAKES else value
    except ValidationError:
        raise InputError(f"{name} takes {_TAKES[shape]}, not {value!r}.") from None


def _checked(name: str, value: object, alias: object) -> object:
    shape, option = get_args(alias)
    if value is None and type(None) in get_args(shape):
        return None
    if (choices := choices_of(shape)) and value not in choices:
        raise InputError(f"{name} cannot be {value!r}.", remedy=f"Use one of {listing(choices)}.")
    value = to_builtin(name, value, shape)
    if option.minimum and isinstance(value, int) and value < option.minimum:
        raise InputError(f"{name} takes a whole number from {option.minimum}, not {value!r}.")
    return value


def _explain(name: str, option: Option) -> str:
    meaning = re.sub(r"[.;] [Rr]epeat [^.]*", "", option.help)  # Only a flag is repeated.
    shape = option.python or ("Give a list." if option.form in ("list", "comma list") else "")
    text = f"{name}: {meaning} {shape}".strip()
    return textwrap.fill(text, 92, initial_indent=" " * 4, subsequent_indent=" " * 8)
