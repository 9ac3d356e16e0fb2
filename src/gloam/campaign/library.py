"""The public Python API."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Self, TypeVar

from msgspec import convert, to_builtins

from gloam.campaign.replies import Answer, Log, Moves, Reply, RulesInForce, Standing
from gloam.campaign.script import read_script
from gloam.campaign.service import CampaignService
from gloam.campaign.transaction import Progress
from gloam.campaign.verbs.look import ListMoves, ReadLog, Show
from gloam.campaign.verbs.parsing import parse
from gloam.engine.refusal import Misuse, Refusal

__all__ = ["Answer", "Campaign", "Log", "Moves", "Refusal", "Reply", "Standing"]

A = TypeVar("A", bound=Answer)

_CACHED = (Standing, Moves, RulesInForce)


def _holds_cached(reply: Reply) -> bool:
    """Whether a reply holds a cached value: a question, or a changed field that is a list or a dict."""
    values = (value for result in reply.results for pair in result.changes.values() for value in pair)
    return bool(reply.waiting) or not {list, dict}.isdisjoint(map(type, values))


def _unshared(answer: A) -> A:
    """The service caches rules, sheets and questions, so a program gets copies, which it may change."""
    if _holds_cached(answer) if isinstance(answer, Reply) else isinstance(answer, _CACHED):
        return convert(to_builtins(answer, enc_hook=str), type(answer))  # many times faster than `deepcopy`
    return answer


class Campaign:
    """An open campaign file, used as its GM, from one thread at a time.

    Each call is one durable transaction. One that cannot be done raises `Refusal` and changes nothing.
    """

    def __init__(self, service: CampaignService) -> None:
        """Use `open` or `create`."""
        self._service = service

    @classmethod
    def create(cls, path: str | PathLike[str], rules: str | PathLike[str], /, **settings: object) -> Self:
        """Starts a campaign under a rule set's id or a TOML file. It never overwrites."""
        from gloam.rules.house import find_rules

        return cls(CampaignService.create(Path(path), find_rules(str(rules)), settings))

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        return cls(CampaignService(Path(path), backs_up=False))

    @property
    def path(self) -> Path:
        return self._service.path

    def close(self) -> None:
        self._service.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def execute(self, command: str | Sequence[str], *, progress: Progress | None = None) -> Answer:
        """Runs any command, given as a line or as words that need no quoting.

        Long work calls `progress` with how much is done and how much there is.
        """
        return _unshared(self._service.execute(parse(command), progress=progress))

    def change(self, command: str | Sequence[str]) -> Reply:
        """Like `execute`, but for a command that changes something, so that its reply's type is known."""
        request = parse(command)
        if not request.changes_something:
            raise Misuse(f"`{request.verb}` changes nothing. Give it to `execute`.")
        reply = self._service.execute(request)
        assert isinstance(reply, Reply)
        return _unshared(reply)

    def run(self, script: str) -> list[Answer]:
        """Runs a script with one command on each line, whole or not at all."""
        answers: list[Answer] = []
        if stopped := self._service.run(read_script(script.split("\n")), answers.append):
            raise stopped.refusal
        return [*map(_unshared, answers)]

    def show(self, name: str | None = None) -> Standing:
        return _unshared(self._service.ask(Show(name)))

    def moves(self, name: str | None = None) -> Moves:
        return _unshared(self._service.ask(ListMoves(name)))

    def log(self, name: str | None = None, *, session: int | None = None, last: int | None = None) -> Log:
        return self._service.ask(ReadLog(name, session=session, last=last))
