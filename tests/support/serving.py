"""`adjudica serve` in a process of its own, and the two ways to its screens: a socket, Chromium."""

import asyncio
import os
import queue
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import pyte
from yarl import URL

from tests.support.terminal import ADJUDICA

PATIENCE = 60


class Served:
    """A server on a free port of loopback."""

    def __init__(self, session, *options, port=0, command=(ADJUDICA,), **popen):
        self.process = subprocess.Popen(
            [*map(str, (*command, "serve", session, "--port", port, *options))],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            **popen,
        )
        self.links, self.printed, self._lines = {}, [], queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.wait_for("Ctrl-C")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def judge_processes(self):
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children")
        return [*map(int, children.read_text().split())]

    def wait_for(self, text):
        """Take in what is printed, up to a line with some text."""
        while text not in (line := self._lines.get(timeout=PATIENCE)):
            assert line, "".join(self.printed)

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        code = self.process.wait(PATIENCE)
        self._reader.join(PATIENCE)
        return code

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                name, _, link = line.strip().rpartition("  ")
                if link.startswith("http"):
                    self.links[name] = link
                self.printed.append(line)
                self._lines.put(line)
        self._lines.put("")


async def eventually(happened, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not happened():
        assert time.monotonic() < deadline, f"Waited in vain.\n{describe()}"
        await asyncio.sleep(0.02)


class Screen:
    """What a server has drawn."""

    def __init__(self, columns=80, rows=24):
        self.size, self.output, self._fed = (columns, rows), b"", 0
        self._screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self._screen)

    @property
    def text(self):
        self._stream.feed(self.output[self._fed :])
        self._fed = len(self.output)
        return "\n".join(self._screen.display)

    def add(self, data):
        if isinstance(data, bytes):
            self.output += data

    def cell_of(self, text):
        """The column and row at which a text last stands."""
        row, line = [(n, line) for n, line in enumerate(self.text.split("\n")) if text in line][-1]
        return line.index(text), row


class Client:
    """A page's socket, without the page."""

    def __init__(self, socket):
        self.socket, self.screen, self.reason = socket, Screen(), ""
        self.opened, self.drawn = time.monotonic(), asyncio.Event()
        self.closed = asyncio.create_task(self._read())

    async def press(self, key, typed=None):
        """Send a key that was typed so many seconds after connecting, or else now."""
        await self.socket.send_json(["stdin", key, typed or time.monotonic() - self.opened])

    async def wait_for(self, text):
        await eventually(lambda: text in self.screen.text, lambda: self.screen.text)

    async def _read(self):
        while (message := await self.socket.receive()).type < aiohttp.WSMsgType.CLOSE:
            self.screen.add(message.data)
            self.drawn.set()
        self.reason = message.extra


@asynccontextmanager
async def connect(link, ready=None, **options):
    async with aiohttp.ClientSession() as http, http.ws_connect(f"{link}/ws", **options) as socket:
        client = Client(socket)
        if ready:
            await client.wait_for(ready)
        yield client
    await client.closed


class Page:
    """A browser's tab. It draws on a canvas, so its text is read from what its socket receives."""

    def __init__(self, page):
        self.page, self.screen, self.requests, self.errors = page, Screen(), [], []
        page.set_default_timeout(PATIENCE * 1000)
        page.on("websocket", self._follow)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", self.errors.append)
        page.on("console", lambda m: "Content Security" in m.text and self.errors.append(m.text))

    def _follow(self, socket):
        query = dict(pair.split("=") for pair in socket.url.partition("?")[2].split("&"))
        self.screen = Screen(int(query["width"]), int(query["height"]))
        self.requests.append(socket.url)
        socket.on("framereceived", self.screen.add)

    async def wait_for(self, text):
        await eventually(lambda: text in self.screen.text, lambda: self.screen.text)
        await self.page.locator("#notice").wait_for(state="hidden")

    async def wait_for_notice(self, text):
        await self.page.get_by_text(text).wait_for()

    async def reload(self):
        self.screen = Screen()
        await self.page.reload()

    async def press(self, *keys, pause=0.25):
        for key in keys:
            await asyncio.sleep(pause)
            await self.page.keyboard.press(key)

    async def click(self, text, pause=0.6, **options):
        await self.wait_for(text)
        await asyncio.sleep(pause)
        await self.page.mouse.click(*await self._point(text), **options)

    async def drag(self, first, last):
        await self.wait_for(first)
        await self.page.mouse.move(*await self._point(first))
        await self.page.mouse.down()
        await self.page.mouse.move(*await self._point(last))
        await self.page.mouse.up()

    async def _point(self, text):
        box = await self.page.locator(".xterm-screen").bounding_box()
        (column, row), (columns, rows) = self.screen.cell_of(text), self.screen.size
        x, y = (column + 0.5) * box["width"] / columns, (row + 0.5) * box["height"] / rows
        return box["x"] + x, box["y"] + y


class Line:
    """A relay on loopback between a browser and a server, which can stall or be cut."""

    def __init__(self, link):
        self._link, self._writers, self.flowing = URL(link), [], asyncio.Event()
        self.flowing.set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.link = str(self._link.with_port(self._server.sockets[0].getsockname()[1]))
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()

    def cut(self):
        while self._writers:
            self._writers.pop().transport.abort()

    async def _relay(self, *near):
        far = await asyncio.open_connection(self._link.host, self._link.port)
        self._writers += near[1], far[1]
        await asyncio.gather(self._pipe(near[0], far[1]), self._pipe(far[0], near[1]))

    async def _pipe(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                await self.flowing.wait()
                writer.write(data)
        writer.close()


async def _try_installed(command, *sessions):
    """Have another installation serve each session, with its page's files and a first screen."""
    for session in sessions:
        with Served(session, command=[command], env=os.environ | {"PYTHONPATH": ""}) as served:
            link = URL(served.links["you"])
            async with aiohttp.ClientSession(raise_for_status=True) as http:
                page = await (await http.get(link)).text()
                for asset in [*re.findall(r'"(static/.*?)"', page), "static/font.ttf"]:
                    assert await (await http.get(link.parent / asset)).read()
            async with connect(link, "q quit"):
                print(f"Served {session}.")


if __name__ == "__main__":
    asyncio.run(_try_installed(*sys.argv[1:]))
