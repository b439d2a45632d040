"""A watch on the terminal: whether it is still there, and when this process could hear it."""

import os
import sys
import time
from collections import deque
from threading import Event, Thread

_BEAT_SECONDS, _BEATS_KEPT = 0.025, 4000
_HUNG_UP = 129

now = time.perf_counter if sys.platform == "win32" else time.monotonic
"""The clock by which Textual stamps a key as it reads it."""


class Watch(Thread):
    """A thread, so that it goes on through a slow save, and stops when the key reader does."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._beats = deque([now()], _BEATS_KEPT)
        self._ended = Event()

    def run(self) -> None:
        had_terminal = os.isatty(0)
        while not self._ended.wait(_BEAT_SECONDS):
            self._beats.append(now())
            if had_terminal and not os.isatty(0):
                # All is saved, and Textual's own way out would wait on the terminal for ever.
                os._exit(_HUNG_UP)

    def end(self) -> None:
        self._ended.set()

    def awake_before(self, moment: float) -> float:
        """When the process last ran, leaving out the beat with which it may just have woken."""
        earlier = (beat for beat in reversed(self._beats.copy()) if beat < moment - _BEAT_SECONDS)
        return next(earlier, moment)
