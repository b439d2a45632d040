"""One browser tab's connection, and the process that lasts as long as it does."""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from aiohttp import WSCloseCode, WSMsgType, web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

from adjudica.base.limits import SERVED_SCREEN
from adjudica_tui.bursts import now
from adjudica_tui.serving import judge as judge_process

_GRACE_SECONDS = 10
"""How long a process may take over the keys that it has yet to handle, before it is killed."""
_MOST_FRAMES = 5000
"""How many updates of the screen may wait for a line that takes none."""


class Ending(Enum):
    """Why a connection is closed. The page shows the words, and retries on the standard codes."""

    DROPPED = WSCloseCode.GOING_AWAY, ""
    FULL = WSCloseCode.TRY_AGAIN_LATER, "The server is full. This page will go on trying."
    QUIT = 4000, "Your decisions are saved. You can close this tab."
    MOVED = 4001, "Your work is now open in another tab. Nothing is lost."
    IN_USE = 4002, "Your work is open in a terminal, or on another server. Quit that one first."
    REVOKED = 4003, "This link no longer works. Your decisions are saved."
    FAILED = 4004, "Your work could not go on. Your decisions are saved. Tell your supervisor."


@dataclass
class Seat:
    """What a judge's tabs hand on to each other. Only the newest has a process."""

    judge: str
    tab: "Tab | None" = None
    item: str = ""
    """The id of the item that was open last, unless the judge quit."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Tab(AppService):
    """Passes input from a WebSocket to a judge's process, and the process's screen back."""

    def __init__(
        self,
        socket: web.WebSocketResponse,
        session: Path,
        seat: Seat,
        is_allowed: Callable[[], bool],
        on_problem: Callable[[str], object],
    ) -> None:
        super().__init__(
            "",
            write_bytes=self._draw,
            write_str=socket.send_str,
            close=self._ignore,
            download_manager=DownloadManager(),
        )
        self._socket, self._session, self._seat = socket, session, seat
        self._is_allowed, self._on_problem, self._opened = is_allowed, on_problem, now()
        self._ending: asyncio.Future[Ending] = asyncio.get_running_loop().create_future()
        self._output: asyncio.Queue[bytes] = asyncio.Queue()

    async def serve(self, width: object, height: object) -> None:
        """Take the seat from any earlier tab, and run the judge's screens until the end."""
        seat = self._seat
        if seat.tab:
            seat.tab.end(Ending.MOVED)
        seat.tab = self
        try:
            async with seat.lock:
                if not self._ending.done():
                    await self._run_process(*_screen_size(width, height))
        finally:
            seat.tab = None if seat.tab is self else seat.tab
        await close(self._socket, self._ending.result())

    def end(self, ending: Ending) -> None:
        if not self._ending.done():
            self._ending.set_result(ending)

    def check_link(self) -> bool:
        """Return whether the link still works, and end the connection if it does not."""
        if not (is_allowed := self._is_allowed()):
            self.end(Ending.REVOKED)
        return is_allowed

    async def on_meta(self, data: bytes) -> None:
        """Take a message of the process. None goes on to the page, so no file or URL can."""
        match json.loads(data):
            case {"type": "item", "id": item}:
                self._seat.item = item
            case {"type": "problem", "text": text}:
                self._on_problem(text)

    async def _open_app_process(self, width: int = 80, height: int = 24) -> Process:
        """Start the process with no shell, and with no folder of the user's on its import path."""
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", judge_process.__name__),
            *(self._session, self._seat.judge, self._seat.item),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=self._build_environment(width, height),
            start_new_session=True,  # Ctrl-C is for the server, which then ends each in order.
        )
        self._stdin = self._process.stdin
        return self._process

    async def _run_process(self, width: int, height: int) -> None:
        await self.start(width, height)
        assert self._process
        relays = (self._relay_input(), self._relay_output(), self._watch(self._process))
        tasks = [asyncio.create_task(relay) for relay in relays]
        try:
            await asyncio.shield(self._ending)
        finally:
            for task in tasks:
                task.cancel()
            killer = asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._process.kill)
            await self.stop()
            await self._process.wait()
            killer.cancel()
        if self._ending.result() is Ending.QUIT:
            self._seat.item = ""
        elif self._ending.result() is Ending.FAILED:
            self._on_problem("Their screens have stopped. `adjudica check` may say why.")

    async def _watch(self, process: Process) -> None:
        endings = {0: Ending.QUIT, judge_process.IN_USE: Ending.IN_USE}
        self.end(endings.get(await process.wait(), Ending.FAILED))

    async def _relay_input(self) -> None:
        try:
            async for message in self._socket:
                if message.type == WSMsgType.TEXT and self.check_link():
                    with suppress(ValueError, OverflowError, ConnectionError):
                        await self._pass_on(json.loads(message.data))
        finally:
            self.end(Ending.DROPPED)

    async def _pass_on(self, message: object) -> None:
        """Handle a message of textual-serve's page. Ours adds the seconds since it connected."""
        match message:
            case ["stdin", str(text), float(seconds) | int(seconds)]:
                await self.send_meta({"type": "typed_at", "time": self._opened + seconds})  # type: ignore[dict-item]
                await self.send_bytes(text.encode())
            case ["stdin", str(text)]:
                await self._pass_on(["stdin", text, now() - self._opened])
            case ["resize", {"width": width, "height": height}]:
                await self.set_terminal_size(*_screen_size(width, height))
            case ["ping", token]:
                await self._socket.send_json(["pong", token])
            case ["focus" | "blur" as change]:
                await self.send_meta({"type": change})

    async def _draw(self, data: bytes) -> None:
        """Queue output. A stalled line must not keep the process from saving the keys it has."""
        if self._output.qsize() < _MOST_FRAMES:
            self._output.put_nowait(data)
        else:
            self.end(Ending.DROPPED)

    async def _relay_output(self) -> None:
        with suppress(ConnectionError):
            while True:
                await self._socket.send_bytes(await self._output.get())

    async def _ignore(self) -> None:
        """Leave the socket open. It is closed with a reason, once the process has ended."""


async def close(socket: web.WebSocketResponse, ending: Ending) -> None:
    code, words = ending.value
    await socket.close(code=code, message=words.encode(), drain=False)


def _screen_size(width: object, height: object) -> tuple[int, int]:
    """Return the size that a page asks for, within the limit, or 80x24 if it is no size."""
    try:
        columns, rows = int(str(width)), int(str(height))
    except ValueError:
        return 80, 24
    return min(max(columns, 1), SERVED_SCREEN[0]), min(max(rows, 1), SERVED_SCREEN[1])
