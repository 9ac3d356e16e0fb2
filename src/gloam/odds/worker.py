"""Running a request in a process of its own, where it cannot hold up the table or the bot.

Requests and replies are pickled. The pipes join Gloam to its own child, and carry nothing else.
"""

import os
import pickle
import signal
import sys
from contextlib import suppress
from time import monotonic
from typing import IO, Any

from msgspec import json

from gloam import workers
from gloam.engine.refusal import Refusal
from gloam.engine.ruleset import AnyRules, RuleSet
from gloam.odds.forecast import ForecastRequest
from gloam.odds.limits import Progress, unwatched
from gloam.odds.tuning import TuningRequest

PROGRESS_SECONDS = 0.2

Request = ForecastRequest | TuningRequest


class _Pickler(pickle.Pickler):
    """A track makes its class of characters as it is read, so a character is sent with their rules."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(pipe)
        self.rules_of: dict[type, AnyRules] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, RuleSet):
            self.rules_of[value.Character] = value
            return _load_rules, (type(value), json.encode(value.settings))
        if rules := self.rules_of.get(type(value)):
            return _load_character, (rules, json.encode(value))
        if isinstance(value, Refusal):
            return Refusal, (value.code, value.text)
        return NotImplemented


def _load_rules(kind: type[AnyRules], settings: bytes) -> AnyRules:
    return kind.from_json(settings)


def _load_character(rules: AnyRules, state: bytes) -> Any:
    return json.decode(state, type=rules.Character)


def _send(value: object, pipe: IO[bytes]) -> None:
    _Pickler(pipe).dump(value)
    pipe.flush()


class Worker:
    """A process that runs one request at a time. Starting it takes longer than most forecasts do."""

    def __init__(self) -> None:
        self.process = workers.start(__name__)

    def run(self, request: Request, progress: Progress = unwatched) -> Any:
        """Gives what `request.run` gives. If `progress` raises, close the worker, which is still busy."""
        assert self.process.stdin and self.process.stdout
        try:
            _send(request, self.process.stdin)
            while isinstance(reply := pickle.load(self.process.stdout), int):
                progress(reply, 100)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            reply = Refusal("stale", "That forecast was stopped before it finished. Ask for it again.")
        if isinstance(reply, Refusal):
            raise reply
        return reply

    def close(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # which closes its pipes, and waits for it
            pass


def _answer(request: Request) -> object:
    due = monotonic() + PROGRESS_SECONDS

    def progress(done: int, total: int) -> None:
        nonlocal due
        if monotonic() >= due:
            due = monotonic() + PROGRESS_SECONDS
            _send(100 * done // total, sys.stdout.buffer)

    try:
        return request.run(progress)
    except Refusal as refusal:
        return refusal


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C at the server reaches this process too
    if hasattr(os, "nice"):
        os.nice(5)
    with suppress(OSError, EOFError):  # the server has stopped
        while True:
            _send(_answer(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    os._exit(0)  # a normal exit would flush the broken pipe again, and complain
