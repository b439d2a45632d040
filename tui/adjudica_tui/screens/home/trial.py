"""Run a command for the home screen, and print only its error, if any, as JSON."""

import io
import json
import sys
from contextlib import redirect_stdout

from typer import TyperException

from adjudica.base.errors import AdjudicaError
from adjudica_tui.cli import app


def run(arguments: list[str]) -> dict[str, object] | None:
    """Return the arguments of the error that stopped a command, or None if it succeeded."""
    try:
        with redirect_stdout(io.StringIO()):
            app(arguments, prog_name="adjudica", standalone_mode=False)
    except AdjudicaError as error:
        path = error.path and str(error.path)
        return {"problem": error.problem, "path": path, "line": error.line, "remedy": error.remedy}
    except TyperException as error:
        return {"problem": error.format_message()}
    except OSError as error:
        return {"problem": str(error)}
    return None


if __name__ == "__main__":
    print(json.dumps(run(sys.argv[1:])))
