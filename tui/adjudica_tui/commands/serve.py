"""The command that shows the judges' screens in their browsers."""

import typer

from adjudica.api.options import Certificate, Host, Port, PrivateKey, PublicUrl, SessionName
from adjudica.tasks.kinds import open_session
from adjudica_tui.commands.derive import command_for
from adjudica_tui.console import say, tell, warn

app = typer.Typer()
ADVICE = "Send each judge their own link: whoever has it can judge in that name."


@command_for(app, "serve")
def serve(
    session: SessionName,
    *,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    cert: Certificate = None,
    key: PrivateKey = None,
    public_url: PublicUrl = None,
) -> None:
    """Print a secret link for each judge, and show their screens in a browser."""
    from adjudica_tui.serving.address import Address
    from adjudica_tui.serving.server import JudgeServer

    address = Address(host=host, port=port, cert=cert, key=key, public_url=public_url)
    server = JudgeServer(
        open_session(session), address, lambda who, link: say(f"{who}  {link}"), warn
    )
    server.run(on_ready=lambda: tell(f"{ADVICE} Ctrl-C stops."))
    tell("Stopped. Every decision is saved, and the links will work again next time.")
