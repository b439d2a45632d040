"""The process behind one browser tab: a judge's screens, and no way to any other.

It runs as `python -m adjudica_tui.serving.judge SESSION JUDGE ITEM`, and never sees the link.
"""

import gc
import sys
from dataclasses import replace
from pathlib import Path
from typing import cast

from textual import events
from textual.drivers.web_driver import WebDriver
from textual.message import Message
from textual.messages import ExitApp

from adjudica.base.errors import AdjudicaError, InUseError
from adjudica.session.folder import Session
from adjudica.tasks.kinds import open_session
from adjudica_tui.app import SessionApp
from adjudica_tui.bursts import KeyTimer
from adjudica_tui.console import fail
from adjudica_tui.settings import Settings

IN_USE = 75
"""The exit code when the judge is at work in another process."""
_THEME_KEY = "f9"


class BrowserDriver(WebDriver):
    """A driver that dates input by when it was typed, and ends the app with its server."""

    _typed_at: float | None = None

    def on_meta(self, packet_type: str, payload: dict[str, object]) -> None:
        if packet_type == "typed_at":
            self._typed_at = cast(float, payload["time"])
        elif packet_type == "quit":
            # By the way that keys take, so that it overtakes none of them.
            self.send_message(ExitApp())
        else:
            super().on_meta(packet_type, payload)

    def process_message(self, message: Message) -> None:
        message.time = self._typed_at or message.time
        super().process_message(message)

    def run_input_thread(self) -> None:
        super().run_input_thread()
        if not self.exit_event.is_set():
            self.send_message(ExitApp())


class ServedApp(SessionApp):
    """A judge's app that tells the server which item is open, for the next tab to open it."""

    def __init__(self, session: Session, judge: str, item: str) -> None:
        super().__init__(session, judge, "judge", item=item)
        self.driver_class, self._reported = BrowserDriver, item
        # A key bears the time at which it was typed, so no stall of this process blurs it.
        self.key_timer = KeyTimer(self.settings.key_gap / 1000, lambda moment: moment)

    def read_settings(self) -> Settings:
        """Move the theme's key off Ctrl+T, which a browser keeps for itself."""
        settings = super().read_settings()
        if settings.keys["theme"] != "ctrl+t" or _THEME_KEY in settings.keys.values():
            return settings
        return replace(settings, keys={**settings.keys, "theme": _THEME_KEY})

    @property
    def can_switch_role(self) -> bool:
        return False

    async def action_switch_role(self) -> None:
        """Do nothing. This process can read the key, but its user is not the owner."""

    def explain(self, error: AdjudicaError) -> str:
        """Tell the server of trouble with a file. Its path and remedy are not for a judge."""
        if not error.path:
            return str(error)
        self._tell_server(type="problem", text=str(error))
        return f"A file on the server: {error.problem} Tell your supervisor, then try again."

    async def on_event(self, event: events.Event) -> None:
        await super().on_event(event)
        item = self.desk.item.id if self.desk and self.desk.item else ""
        if item != self._reported and self._driver:
            self._reported = item
            self._tell_server(type="item", id=item)

    def _tell_server(self, **message: object) -> None:
        cast(BrowserDriver, self._driver).write_meta(message)


def main(session: str, judge: str, item: str) -> int:
    """Run a judge's app, and return its exit code."""
    try:
        app = ServedApp(open_session(Path(session)), judge, item)
    except AdjudicaError as error:
        fail(str(error))
        return IN_USE if isinstance(error, InUseError) else 1
    app.run_to_end()
    return app.return_code or 0


if __name__ == "__main__":
    gc.set_threshold(1_000_000)
    sys.exit(main(*sys.argv[1:]))
