"""The command that shows the judges' screens in their browsers."""

from pathlib import Path
from typing import Annotated

import typer

from adjudica.api.options import Certificate, Host, Port, PrivateKey, PublicUrl, option_of
from adjudica.tasks.kinds import open_session
from adjudica_tui.commands.derive import session_argument
from adjudica_tui.console import say, tell

app = typer.Typer()


def _flag(alias: object) -> object:
    option = option_of(alias)
    return typer.Option(
        metavar=option.metavar, help=option.help, min=option.minimum, max=option.maximum
    )


@app.command()
def serve(
    session: Annotated[str, session_argument()],
    host: Annotated[str, _flag(Host)] = "127.0.0.1",
    port: Annotated[int, _flag(Port)] = 8000,
    cert: Annotated[Path | None, _flag(Certificate)] = None,
    key: Annotated[Path | None, _flag(PrivateKey)] = None,
    public_url: Annotated[str | None, _flag(PublicUrl)] = None,
) -> None:
    """Print a secret link for each judge, and show their screens in a browser."""
    from adjudica_tui.serving.address import Address
    from adjudica_tui.serving.server import JudgeServer

    address = Address(host=host, port=port, cert=cert, key=key, public_url=public_url)
    server = JudgeServer(open_session(session), address, lambda who, link: say(f"{who}  {link}"))
    advice = "Send each judge their own link: whoever has it can judge in that name. Ctrl-C stops."
    server.run(on_ready=lambda: tell(advice))
    tell("Stopped. Every decision is saved, and the links will work again next time.")
