"""A program in a real pseudo-terminal, with its screen emulated."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import pyte

ADJUDICA = str(Path(sys.executable).with_name("adjudica"))
_ENVIRONMENT = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "ADJUDICA_KEY_GAP": "0"}
"""With no gap, every key of a burst counts."""


class Terminal:
    def __init__(self, command, size=(80, 24), env=None, **options):
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._stream, self._fed = pyte.ByteStream(self.screen), 0
        self._master, slave = os.openpty()
        self.resize(*size)
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=inherited | _ENVIRONMENT | (env or {}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            **options,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.hang_up()

    @property
    def text(self):
        # Emulating is slow, so it waits until somebody looks.
        self._stream.feed(self.output[self._fed :])
        self._fed = len(self.output)
        return "\n".join(self.screen.display)

    def send(self, keys):
        os.write(self._master, keys.encode())

    def type(self, keys, pause):
        """Send keys one at a time, so many seconds apart."""
        for key in keys:
            due = time.perf_counter() + pause
            self.send(key)
            while (left := due - time.perf_counter()) > 0:
                self.read(left)

    def hold(self, key, seconds, delay=0.5, rate=30):
        """As a keyboard does: the key, a delay, and then its repeats."""
        self.type([key], delay)
        self.type([key] * round((seconds - delay) * rate), 1 / rate)

    def read(self, seconds):
        """Take in whatever is written within some seconds, and say whether there was any."""
        if select.select([self._master], [], [], seconds)[0]:
            with suppress(OSError):
                self.output += (data := os.read(self._master, 2**16))
                return bool(data)
        return False

    def wait_for(self, text, seconds=60):
        """Wait until the screen shows a text."""
        return self._wait(lambda: text in self.text, text, seconds)

    def wait_until_gone(self, text, seconds=60):
        """Wait until the screen no longer shows a text. It is redrawn a part at a time."""
        return self._wait(lambda: text not in self.text, f"the end of {text}", seconds)

    def wait_for_bytes(self, text, seconds=60):
        """Wait until a text is written from now on. Unlike `wait_for`, it costs next to nothing."""
        start = len(self.output)
        return self._wait(lambda: text.encode() in self.output[start:], text, seconds)

    def settle(self, seconds=0.05):
        while self.read(seconds):
            pass

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def finish(self, seconds=60):
        self._wait(lambda: self.process.poll() is not None, "the end", seconds)
        self.settle()
        return self.process.returncode

    def kill(self):
        self.process.kill()
        self.process.wait()

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
            self._master = None

    def _wait(self, happened, what, seconds):
        deadline = time.perf_counter() + seconds
        while not happened():
            if time.perf_counter() > deadline:
                raise TimeoutError(f"Waited in vain for {what!r}. The screen:\n{self.text}")
            self.read(0.05)
        return time.perf_counter()
