"""The web server, which gives each judge's link that judge's screens and nothing else.

It uses textual-serve's terminal and process protocol. That library's own server has no login,
runs a shell command and loads a font from another site, so the routes and the page are ours.
"""

import asyncio
import logging
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from hmac import compare_digest
from importlib.resources import files
from pathlib import Path

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError
from aiohttp.typedefs import Handler

from adjudica.base.errors import AdjudicaError, InputError
from adjudica.base.limits import SERVED_JUDGES
from adjudica.session.folder import Session
from adjudica.session.judge_links import issue_secrets, stored_secret
from adjudica_tui.serving.address import Address
from adjudica_tui.serving.tab import Ending, Seat, Tab, close

_OURS, _THEIRS = Path(__file__).with_name("page"), Path(str(files("textual_serve"))) / "static"
_ASSETS = {
    "page.css": _OURS / "page.css",
    "page.js": _OURS / "page.js",
    "textual.js": _THEIRS / "js/textual.js",
    "xterm.css": _THEIRS / "css/xterm.css",
    "font.ttf": _THEIRS / "fonts/RobotoMono-VariableFont_wght.ttf",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
    "Server": "Adjudica",
}
_REFUSAL = "This link does not work. Ask your supervisor for yours.\n"
_POLL_SECONDS, _HEARTBEAT_SECONDS, _SHUTDOWN_SECONDS = 0.25, 20, 15
_MESSAGE_BYTES = 2**20

_log = logging.getLogger(__name__)
# The error for a malformed request quotes it, link and all.
_log.addFilter(lambda r: not (r.exc_info and isinstance(r.exc_info[1], HttpProcessingError)))


class JudgeServer:
    """Serves one session in the caller's event loop.

    `on_link` is given each judge's name and link: at the start, and whenever one is issued.
    `on_problem` is given a message whenever a judge is told to turn to their supervisor.
    """

    def __init__(
        self,
        session: Session,
        address: Address,
        on_link: Callable[[str, str], object] = lambda judge, link: None,
        on_problem: Callable[[str], object] = lambda message: None,
    ) -> None:
        session.require_owner()
        self._session, self._address, self._on_link = session, address, on_link
        self._on_problem = on_problem
        self._secrets: dict[str, str] = {}
        self._seats: dict[str, Seat] = {}
        self._runner = web.AppRunner(
            self._application(), access_log=None, logger=_log, shutdown_timeout=_SHUTDOWN_SECONDS
        )

    def links(self) -> dict[str, str]:
        """Return each judge's link, after issuing any that is missing or was revoked."""
        self._session = self._session.latest()
        known, self._secrets = self._secrets, issue_secrets(self._session)
        links = {judge: str(self._base / secret) for judge, secret in self._secrets.items()}
        for judge, link in links.items():
            if known.get(judge) != self._secrets[judge]:
                self._on_link(judge, link)
        return links

    @property
    def connected(self) -> list[str]:
        """The judges who have their link open."""
        return [judge for judge, seat in self._seats.items() if seat.tab]

    def run(self, on_ready: Callable[[], object]) -> None:
        """Serve in a loop of its own, until Ctrl-C or SIGTERM."""

        async def serve() -> None:
            loop, stopping = asyncio.get_running_loop(), asyncio.Event()
            for number in signal.SIGINT, signal.SIGTERM:
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
            await self.start()
            on_ready()
            await stopping.wait()
            await self.stop()

        asyncio.run(serve())

    async def start(self) -> None:
        address = self._address
        tls = address.tls_context()
        issue_secrets(self._session)
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, address.host, address.port, ssl_context=tls).start()
        except (OSError, UnicodeError) as error:
            await self._runner.cleanup()
            raise _listening_error(address, error) from None
        self._base = address.base_url(self._runner.addresses[0][1])
        self.links()
        self._watcher = asyncio.create_task(self._follow_session())

    async def stop(self) -> None:
        """Stop listening, and return once every process has handled its keys and ended."""
        self._watcher.cancel()
        await self._runner.cleanup()

    def _application(self) -> web.Application:
        application = web.Application(middlewares=[self._refuse_foreign_pages])
        public = self._address.public
        # A proxy may pass its own path on, or strip it.
        for prefix in {"", public.path.rstrip("/") if public else ""}:
            application.router.add_get(prefix + "/static/{name}", self._asset)
            application.router.add_get(prefix + "/{secret}", self._page)
            application.router.add_get(prefix + "/{secret}/", self._redirect_to_page)
            application.router.add_get(prefix + "/{secret}/ws", self._connect, allow_head=False)
        application.on_response_prepare.append(_add_headers)
        application.on_shutdown.append(self._end_tabs)
        return application

    @web.middleware
    async def _refuse_foreign_pages(
        self, request: web.Request, handler: Handler
    ) -> web.StreamResponse:
        """Refuse another site's script, in the same words as a wrong link or an unknown path."""
        origin = request.headers.get("Origin")
        is_foreign = origin is not None and not self._address.allows_origin(origin, request.host)
        if is_foreign or request.match_info.http_exception:
            raise web.HTTPForbidden(text=_REFUSAL)
        return await handler(request)

    async def _asset(self, request: web.Request) -> web.StreamResponse:
        if not (path := _ASSETS.get(request.match_info["name"])):
            raise web.HTTPForbidden(text=_REFUSAL)
        return web.FileResponse(path, headers={"Cache-Control": "no-cache"})

    async def _page(self, request: web.Request) -> web.StreamResponse:
        self._judge_of(request)
        return web.FileResponse(_OURS / "page.html", headers={"Cache-Control": "no-store"})

    async def _redirect_to_page(self, request: web.Request) -> web.StreamResponse:
        raise web.HTTPFound(f"../{self._secrets[self._judge_of(request)]}")

    async def _connect(self, request: web.Request) -> web.StreamResponse:
        judge = self._judge_of(request)
        secret = self._secrets[judge]
        socket = web.WebSocketResponse(
            timeout=1, heartbeat=_HEARTBEAT_SECONDS, max_msg_size=_MESSAGE_BYTES
        )
        await socket.prepare(request)
        if len({judge, *self.connected}) > SERVED_JUDGES:
            await close(socket, Ending.FULL)
            return socket
        seat = self._seats.setdefault(judge, Seat(judge))
        tab = Tab(
            socket,
            self._session.path.absolute(),
            seat,
            is_allowed=lambda: self._holds(judge, secret),
            on_problem=lambda problem: self._on_problem(f"{judge} cannot go on. {problem}"),
        )
        await tab.serve(request.query.get("width"), request.query.get("height"))
        return socket

    def _judge_of(self, request: web.Request) -> str:
        """Return the judge whose link was asked for, or refuse the request."""
        given = request.match_info["secret"].encode(errors="replace")
        for judge, secret in self._secrets.items():
            if compare_digest(given, secret.encode()) and self._holds(judge, secret):
                return judge
        raise web.HTTPForbidden(text=_REFUSAL)

    def _holds(self, judge: str, secret: str) -> bool:
        """Say whether a link works. The disk decides, so that revoking takes effect at once."""
        try:
            return stored_secret(self._session, judge) == secret
        except AdjudicaError:
            return False

    async def _follow_session(self) -> None:
        """Close the idle tabs of revoked links, and issue links to whoever lacks one."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            for tab in self._tabs:
                tab.check_link()
            # A full disk or a moved folder may mend, and the links that exist go on meanwhile.
            with suppress(AdjudicaError):
                self.links()

    async def _end_tabs(self, _: web.Application) -> None:
        for tab in self._tabs:
            tab.end(Ending.DROPPED)

    @property
    def _tabs(self) -> list[Tab]:
        return [seat.tab for seat in self._seats.values() if seat.tab]


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _listening_error(address: Address, error: OSError | UnicodeError) -> InputError:
    # asyncio words a failed bind at length, and a failed lookup has a negative number.
    number = getattr(error, "errno", None) or 0
    cause = os.strerror(number) if number > 0 else "no such address"
    return InputError(
        f"Cannot listen on {address.host}, port {address.port}: {cause}.",
        remedy="Give another --port, or an address of this machine as --host.",
    )
