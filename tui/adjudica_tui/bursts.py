"""Telling deliberate keys from held or pasted ones, which differ in nothing but their timing."""

import asyncio
import os
import sys
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from threading import Event, Thread

from textual.events import Key

from adjudica.base.text import plural

_BEAT_SECONDS, _BEATS_KEPT = 0.025, 4000
_HUNG_UP = 129

now = time.perf_counter if sys.platform == "win32" else time.monotonic
"""The clock by which Textual stamps a key as it reads it."""

_STALL = 0.1
"""After so many seconds in which the process did not run, keys may have piled up unread."""
_SIMULTANEOUS = 0.02
_NETWORK_DELAY = 1.0
"""A network can hold up the repeats of a key for so long."""
_PASTE_KEYS, _PASTE_PAUSE = 8, 0.01


class Heartbeat(Thread):
    """Records when the process ran, and ends it when the terminal hangs up.

    It is a thread, so that it goes on through a slow save, and stalls when the key reader does.
    """

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._beats = deque([now()], _BEATS_KEPT)
        self._ended = Event()

    def run(self) -> None:
        had_terminal = os.isatty(0)
        while not self._ended.wait(_BEAT_SECONDS):
            self._beats.append(now())
            if had_terminal and not os.isatty(0):
                # All is on disk, and Textual's own way out would wait on the terminal for ever.
                os._exit(_HUNG_UP)

    def end(self) -> None:
        self._ended.set()

    def awake_before(self, moment: float) -> float:
        """Return when the process last ran, ignoring a beat with which it may just have woken."""
        earlier = (beat for beat in reversed(self._beats.copy()) if beat < moment - _BEAT_SECONDS)
        return next(earlier, moment)


@dataclass
class Burst:
    """Keys that each came within the gap of the one before. The last is being handled."""

    keys: list[Key] = field(default_factory=list)
    screens: list[object] = field(default_factory=list)
    """The screen on which each key landed."""
    typed: int = 0
    """How many of the keys are characters."""
    ignored: int = 0
    has_follower: bool = False
    """Whether another key is known to have come with the last, sooner than fingers can."""

    def add(self, key: Key, screen: object, has_follower: bool) -> None:
        self.has_follower = has_follower
        self.keys.append(key)
        self.screens.append(screen)
        self.typed += key.is_printable

    def is_typing(self, key: Key) -> bool:
        """Return whether a key is part of stray text. Two keys may be rolled together, not more."""
        is_text = self.typed + self.has_follower > 2 or self.ignored > 0
        return is_text and (key.is_printable or key.key == "enter")

    @property
    def is_pasted(self) -> bool:
        seconds = self.keys[-1].time - self.keys[0].time
        return self.typed >= _PASTE_KEYS and seconds < _PASTE_PAUSE * self.typed

    @property
    def notice(self) -> str:
        if not self.ignored:
            return "That came too fast for typing, and looks pasted. Esc cancels."
        ignored = plural(self.ignored, "key")
        return f"Too fast: {ignored} ignored (held or pasted?). Up to two may have counted."


class KeyTimer:
    """Tells which keys came too fast, by their arrival and not by when they are handled."""

    def __init__(self, gap: float, awake_before: Callable[[float], float]) -> None:
        self._gap, self._awake_before = gap, awake_before
        self._arrivals: deque[float] = deque()
        self._last = self._before = 0.0
        self._name = self._held = ""
        self._excused = 0

    def begin(self) -> None:
        """Start the clock, so that keys typed before there was anything to see are too fast."""
        self._last = now() - self._gap

    def record_arrival(self, key: Key) -> None:
        """Note a key that is yet to be handled."""
        self._arrivals.append(key.time)

    def is_followed(self, key: Key) -> bool:
        """Return whether another key arrived with this one, sooner than fingers can type."""
        return any(0 < time - key.time < _SIMULTANEOUS for time in islice(self._arrivals, 2))

    async def came_with_others(self, key: Key) -> bool:
        """Wait to learn whether a key came with another, sooner than fingers can, as in a paste."""
        if self._gap <= 0:
            return False
        await asyncio.sleep(_SIMULTANEOUS - _age(key))
        return key.time - self._before < _SIMULTANEOUS or self.is_followed(key)

    async def is_too_fast(self, key: Key) -> bool:
        """Return whether a key came within the gap. Call this once for each key, in order."""
        while self._arrivals and self._arrivals[0] < key.time:
            self._before = self._arrivals.popleft()
        if self._excused:
            self._excused -= 1
            return False
        # A browser's keys bear their own times, and several may date from before `begin`.
        last, self._last = self._last, max(self._last, key.time)
        is_fast = self._gap > 0 and (
            key.time - last < self._gap or await self._was_delayed(key, last)
        )
        self._held = key.key if is_fast and key.key == self._name else ""
        self._name = key.key
        return is_fast

    async def _was_delayed(self, key: Key, last: float) -> bool:
        """Return whether the pause before a key was the machine's, going by the keys after it."""
        gap, awake = self._gap, self._awake_before(key.time)
        resumes = key.key == self._held and key.time - last < _NETWORK_DELAY
        if not resumes and key.time - awake < _STALL:
            return False
        await asyncio.sleep(max(gap - _age(key), _SIMULTANEOUS))
        delays = [time - key.time for time in self._arrivals if time < key.time + gap]
        if resumes:
            return len(delays) > 1
        piled = max(sum(delay < _SIMULTANEOUS for delay in delays), 1)
        soonest = max(awake, last + gap) + (piled - 1) * gap
        if soonest > key.time or len(delays) > piled + 1:
            return awake - last < gap
        # The stall had room for a gap before each of them.
        self._last, self._excused = soonest, piled - 1
        return False


def _age(key: Key) -> float:
    """Return the seconds since a key was typed. A browser's clock may run ahead of ours."""
    return max(now() - key.time, 0)
