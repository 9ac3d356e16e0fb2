"""Keeping one guest, or one campaign, from holding up the others."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from threading import Lock

from gloam.engine.refusal import Refusal

REQUESTS, REQUESTS_A_SECOND = 600, 20
CHANGES, CHANGES_A_SECOND = 100, 1
HEAD_START = 0.25  # seconds for which a short request holds long reads back


class TooFast(Refusal):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__("limit", message)
        self.seconds = seconds


class Rate:
    """A token bucket for each link: `burst` at once, and then `a_second`."""

    def __init__(self, what: str, burst: int, a_second: float, whose: str = "link") -> None:
        self._message = f"This {whose} has sent too many {what}. Wait a moment."
        self._burst, self._a_second = burst, a_second
        self._full_at: dict[str, float] = {}
        self._lock = Lock()

    def check(self, key: str) -> float:
        """Refuses if the bucket is empty. Otherwise returns when it would be full after one more use."""
        now = time.monotonic()
        full_at = max(now, self._full_at.get(key, now)) + 1 / self._a_second
        if (wait := full_at - now - self._burst / self._a_second) > 0:
            raise TooFast(self._message, ceil(wait))
        return full_at

    def spend(self, key: str) -> None:
        with self._lock:
            self._full_at[key] = self.check(key)
            if len(self._full_at) % 10_000 == 0:  # a full bucket need not be remembered
                now = time.monotonic()
                self._full_at = {one: at for one, at in self._full_at.items() if at > now}


class Priority:
    """Python runs one thread at a time, so a long read pauses while a short request is being answered."""

    def __init__(self) -> None:
        self._started: dict[object, float] = {}

    @contextmanager
    def short_request(self) -> Iterator[None]:
        self._started[key := object()] = time.monotonic()
        try:
            yield
        finally:
            del self._started[key]

    def wait_for_short_requests(self) -> None:
        until = max(self._started.copy().values(), default=0) + HEAD_START
        while self._started and time.monotonic() < until:
            time.sleep(0.002)
