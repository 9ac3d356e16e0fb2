"""The one exception that Gloam raises on purpose."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

# C0 and C1 controls, line separators, direction overrides and lone surrogates.
UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """The text with everything that could steer a terminal made harmless."""
    return text if text.isprintable() else re.sub(UNPRINTABLE, "\ufffd", text)


def quoted(given: object) -> str:
    """What a user gave, short enough to repeat in a message."""
    if isinstance(given, dict | list):
        return "a table" if isinstance(given, dict) else "a list"
    text = str(given).lower() if isinstance(given, bool) else str(given)
    return f'"{text[:60]}…"' if len(text) > 60 else f'"{text}"'


class WayOut(Struct, frozen=True):
    """A step that a message suggests. The shell spells it as a command, a page as a control's name."""

    verb: str = ""
    move: str = ""
    argument: str = ""  # what follows the verb or the move, such as `round` or `quest=true`
    option: str = ""
    host: bool = False  # only the host's shell has this verb
    field: str = ""  # a field, an argument or a setting, which `argument` then follows directly
    act: str = ""  # a move or a clock that some habits hold, as it was typed
    label: str = ""  # what the rules in force call the move or the field
    who: str = ""  # the one character for whom a clock is to be advanced

    def __str__(self) -> str:
        if self.act:
            return quoted(self.act)
        if self.field:
            return self.field + self.argument
        option = f"--{self.option}" if self.option else ""
        if not (self.verb or self.move):
            return f"{option} {self.argument}".strip()
        words: tuple[str, ...] = ("gloam" if self.host else "", self.verb, self.move, option, self.argument)
        if self.who:
            words = (*words, f"for={self.who}" if self.who.isalnum() else f'for="{self.who}"')
        return f"`{' '.join(filter(None, words))}`"


class Message(str):
    """Text with ways out in it. As a string it has the shell's spelling; `parts` lets others use theirs."""

    parts: tuple[str | WayOut, ...]

    def __new__(cls, *given: str | WayOut) -> "Message":
        nested = (one.parts if isinstance(one, Message) else (one,) for one in given)
        parts = tuple(printable(part) if isinstance(part, str) else part for some in nested for part in some)
        message = super().__new__(cls, printable("".join(map(str, parts))))
        message.parts = parts
        return message

    @classmethod
    def naming(cls, template: str, *fields: str) -> "Message":
        """Puts a field, such as `light` or `light=N`, in the place of each of the first `{}`."""
        first, *rest = template.split("{}", len(fields))
        named = (
            WayOut(field=name, argument=sign + value)
            for name, sign, value in (f.partition("=") for f in fields)
        )
        return cls(first, *(part for pair in zip(named, rest, strict=True) for part in pair))

    def spelled(self, spell: Callable[[WayOut], str]) -> str:
        return "".join(part if isinstance(part, str) else printable(spell(part)) for part in self.parts)

    def sentence(self) -> "Message":
        first, *rest = self.parts or ("",)
        return Message(first[:1].upper() + first[1:] if isinstance(first, str) else first, *rest)


class Refusal(Exception):
    """Something was not done, and nothing changed.

    `code` is stable and meant for programs. `message` names the cause and the way out.
    """

    def __init__(self, code: str, *parts: str | WayOut, **details: Any) -> None:
        self.code = code
        self.text = Message(*parts)
        self.details = details
        self.revision: int | None = None
        super().__init__(code, self.message)

    @property
    def message(self) -> str:
        return str(self.text)

    @message.setter
    def message(self, text: str) -> None:
        self.text = Message(text)

    def __str__(self) -> str:
        return self.message

    def within(self, context: str | WayOut, **details: Any) -> "Refusal":
        """Says where it happened: in which file, line or entry."""
        self.text = Message(context, ": ", self.text)
        self.details.update(details)
        return self

    def as_json(self) -> dict[str, Any]:
        reply = {"ok": False, "error": {"code": self.code, "message": self.message, **self.details}}
        return reply if self.revision is None else {**reply, "revision": self.revision}


class CodedRefusal(Refusal):
    subject: int | None = None  # whose numbers it may quote

    def __init__(self, *parts: str | WayOut) -> None:
        super().__init__(self.code, *parts)


@contextmanager
def refused_within(context: str | WayOut, usage: str = "usage", **details: Any) -> Iterator[None]:
    """Adds `context` to any refusal inside. `usage` replaces that code, for text that is not a command."""
    try:
        yield
    except Refusal as refusal:
        refusal.code = usage if refusal.code == "usage" else refusal.code
        raise refusal.within(context, **details) from None


class Disallowed(CodedRefusal):
    """The rules say no. The reason is shown after the character's name."""

    code = "not-allowed"


class Misuse(CodedRefusal):
    code = "usage"


class TooMuch(CodedRefusal):
    code = "limit"


class Nonsense(CodedRefusal):
    code = "bad-settings"
