"""The two markups of a recap. Each uses only what wikis, chats and forums all draw, so no tables."""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from gloam.engine.refusal import printable

# Marks that style text anywhere, and those that open a list or a heading at its start.
_MARKDOWN_MARKS = re.compile(r"[\\`*_~|<>\[\]&#$]|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")


def _markdown_text(text: str) -> str:
    text = _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN_MARKS.sub(r"\\\g<0>", text))
    return _without_mentions(text)


def _bbcode_text(text: str) -> str:
    # No escape works on every forum, so brackets become their full-width twins.
    return _without_mentions(text.replace("[", "\uff3b").replace("]", "\uff3d"))


def _without_mentions(text: str) -> str:
    return text.replace("@", "@\u200b")


class Markup(Struct, frozen=True):
    """Each template takes text that `text` has made harmless."""

    escape: Callable[[str], str]
    title: str
    heading: str
    bold: str
    italic: str
    item: str
    opening: str = ""
    closing: str = ""

    def text(self, anyones: str) -> str:
        return self.escape(printable(anyones))

    def listed(self, items: Iterable[str]) -> Iterator[str]:
        yield self.opening
        yield from map(self.item.format, items)
        yield self.closing


MARKUPS = {
    "markdown": Markup(_markdown_text, "# {}\n", "\n## {}\n\n", "**{}**", "*{}*", "- {}\n"),
    "bbcode": Markup(
        _bbcode_text,
        "[b][u]{}[/u][/b]\n",
        "\n[b]{}[/b]\n",
        "[b]{}[/b]",
        "[i]{}[/i]",
        "[*]{}\n",
        "[list]\n",
        "[/list]\n",
    ),
}
