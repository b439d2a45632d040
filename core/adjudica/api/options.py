"""From keyword arguments to the options for reading and drawing events."""

from collections.abc import Mapping

from adjudica.api.arguments import check_positive
from adjudica.api.call import Call
from adjudica.api.values import Data
from adjudica.base.errors import InputError
from adjudica.io.files import File
from adjudica.sampling.sizes import DrawSize


def covered_lists(call: Call, covered: Mapping[str, Data] | Data | None) -> dict[str, list[File]]:
    """Return the lists of covered documents by coder, with "" for every gold coder."""
    if covered is None or isinstance(covered, Mapping):
        lists = call.named(covered, "covered")
    else:
        lists = {"": call.sources(covered, "covered")}
    return {name: [call.open(source, "covered") for source in lists[name]] for name in lists}


def draw_size(per_code: int | str | None, budget: int | None, least: int | None) -> DrawSize | None:
    """The size that the options ask for, if they ask for any."""
    check_positive(budget=budget, min_per_code=least)
    if per_code is not None and budget:
        raise InputError("Give --per-code or --budget, not both.")
    if budget:
        return DrawSize(None, int(budget), int(least or DrawSize().min_per_code))
    if least:
        raise InputError("--min-per-code goes with --budget.", remedy="Did you mean --per-code?")
    if per_code is None:
        return None
    if not (str(per_code).isdecimal() or str(per_code).lower() == "all"):
        raise InputError(f"--per-code takes a number or `all`, not {per_code!r}.")
    return DrawSize(int(per_code) if str(per_code).isdecimal() else None)
