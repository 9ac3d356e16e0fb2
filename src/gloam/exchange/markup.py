"""The markup of each forum, wiki and chat. Only an address in a note becomes markup; all else stays text."""

import html
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct, structs

from gloam.campaign.view.recap import Line
from gloam.engine.refusal import printable

ZERO_WIDTH = "\u200b"
NEXT_MESSAGE = "\n========== next message ==========\n\n"
LONGEST_PIECE = 600  # characters, which still fit a Discord message when each is escaped as three
_ADDRESS = re.compile(r"(?i)\b(https?://\w(?:[^\s<>\"“”()\[\]]|\([^\s<>()]*\))*(?<![.,;:!?'’…]))")
# What could close a link in some markup, sign a wiki page, ping a channel, or be read as an entity.
_UNSAFE_IN_ADDRESS = re.compile(r"[\"'()*\[\\\]^`{|}]|~(?=~)|_(?=_)|@(?=everyone|here)|&(?=#?\w+;)")


class Section(Struct, frozen=True):
    heading: str
    lines: Iterable[Line] = ()
    rows: list[list[str]] = []  # the same as a table, header first, for a markup that has tables


class Report(Struct, frozen=True):
    title: str
    sections: Iterable[Section]


class Markup(Struct, frozen=True, kw_only=True):
    """Each template takes text that `escape` has made harmless."""

    escape: Callable[[str], str]
    suffix: str = ".txt"
    title: str
    heading: str
    bold: str
    italic: str
    link: str  # takes the address, its text, and the address escaped
    item: str
    around_list: tuple[str, str] = ("", "")
    table: Callable[[list[str], list[list[str]]], str] | None = None
    limit: int = 0  # characters in one message

    def write(self, report: Report) -> Iterator[str]:
        """A markup with a limit has `NEXT_MESSAGE` between its messages."""
        used = 0
        for piece in self._pieces(report):
            used += length(piece) if self.limit else 0
            if 0 < self.limit < used:
                yield NEXT_MESSAGE
                used = length(piece)
            yield piece

    def _pieces(self, report: Report) -> Iterator[str]:
        yield self.title.format(self.text(report.title))
        for section in report.sections:
            yield self.heading.format(self.text(section.heading)) if section.heading else ""
            if section.rows and self.table:
                header, *rows = ([*map(self.text, row)] for row in section.rows)
                yield self.table(header, rows)
            elif section.lines:
                yield self.around_list[0]
                yield from (self.item.format(item) for line in section.lines for item in self._items(line))
                yield self.around_list[1]

    def text(self, text: str) -> str:
        return self.escape(printable(text))

    def _items(self, line: Line) -> list[str]:
        """The line as one list item, or as several if it is longer than a message."""
        whole = " ".join(self._styled(*piece) for piece in line)
        if not 0 < self.limit < length(self.item.format(whole)):
            return [whole]
        wrap = textwrap.TextWrapper(LONGEST_PIECE, break_on_hyphens=False).wrap
        return [self._styled(style, part) for style, text in line for part in wrap(text)]

    def _styled(self, style: str, text: str) -> str:
        if style != "note":
            return self.bold.format(self.text(text)) if style == "bold" else self.text(text)
        parts = enumerate(_ADDRESS.split(printable(text)))
        return self.italic.format("".join(self._link(one) if at % 2 else self.text(one) for at, one in parts))

    def _link(self, address: str) -> str:
        safe = _UNSAFE_IN_ADDRESS.sub(lambda mark: f"%{ord(mark[0]):02X}", address)
        return self.link.format(safe, self.text(address), self.text(safe))


def length(text: str) -> int:
    """In UTF-16 units, the stricter of the ways to count characters."""
    return len(text.encode("utf-16-le", errors="replace")) // 2


def _entity(mark: re.Match[str]) -> str:
    return f"&#{ord(mark[0])};"


def _backslashed(mark: re.Match[str]) -> str:
    return "\\" + mark[0]


def _markdown_text(text: str) -> str:
    # Old Reddit shows a backslash before other marks, and still acts on an escaped pipe or asterisk.
    marks = r"[\\`_{}\[\]()#+&<>/^~]|-(?:(?<!\w-)|(?!\w))|[.:!](?=\S)|\.(?<=\d\.)"
    return re.sub("[|$*]", _entity, re.sub(marks, _backslashed, text)).replace("@", f"@{ZERO_WIDTH}")


def discord_text(text: str) -> str:
    """Escapes formatting, but not mentions: a bot's message says for itself whom it may ping."""
    # Marks that format anywhere; a colon that could make a link or an emoji; and what begins a list.
    escaped = re.sub(r"[\\*_~`|<>#@\[\]]|:(?=\S)|(?<=\.gg)/|^[-+]", r"\\\g<0>", text)
    return re.sub(r"^(\d+)\.", r"\1\\.", escaped)


def _bbcode_text(text: str) -> str:
    """phpBB has no escape, so each tag, mention, address and smiley is broken by a letter with no width."""
    return re.sub(r"(?i)[\[@]|[:;](?=\S)|www(?=\.)|(?<!\w)(?=\*)", rf"\g<0>{ZERO_WIDTH}", text)


def _xenforo_text(text: str) -> str:
    if not re.search(r"[\[@(_]|[:;.]\S", text):
        return text
    # Closing and reopening after each bracket leaves no whole tag, not even one that would end this one.
    return "[PLAIN]" + text.replace("[", "[[/PLAIN][PLAIN]") + "[/PLAIN]"


def _mediawiki_text(text: str) -> str:
    marks = r"[!\"#%&*;<=>?\[\]_{|}~]|(?<!\w)[':]|'(?!\w)|:(?! )"
    return re.sub(marks, _entity, text)


def _markdown_table(header: list[str], rows: list[list[str]]) -> str:
    return "\n" + "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def _mediawiki_table(header: list[str], rows: list[list[str]]) -> str:
    body = "".join(f"|-\n| {' || '.join(row)}\n" for row in rows)
    return f'{{| class="wikitable sortable"\n! {" !! ".join(header)}\n{body}|}}\n'


def _xenforo_table(header: list[str], rows: list[list[str]]) -> str:
    body = "".join(f"[TR][TD]{'[/TD][TD]'.join(row)}[/TD][/TR]\n" for row in rows)
    return f"[TABLE]\n[TR][TH]{'[/TH][TH]'.join(header)}[/TH][/TR]\n{body}[/TABLE]\n"


def _html_table(header: list[str], rows: list[list[str]]) -> str:
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>\n" for row in rows)
    return f"<table>\n<tr><th>{'</th><th>'.join(header)}</th></tr>\n{body}</table>\n"


_BBCODE = Markup(
    escape=_bbcode_text,
    title="[b][u]{}[/u][/b]\n",
    heading="\n[b]{}[/b]\n",
    bold="[b]{}[/b]",
    italic="[i]{}[/i]",
    link="[url={}]{}[/url]",
    item="[*]{}\n",
    around_list=("[list]\n", "[/list]\n"),
)
MARKUPS = {
    "markdown": Markup(
        escape=_markdown_text,
        suffix=".md",
        title="# {}\n",
        heading="\n## {}\n",
        bold="**{}**",
        italic="*{}*",
        link="[{1}]({0})",
        item="- {}\n",
        around_list=("\n", ""),
        table=_markdown_table,
    ),
    "bbcode": _BBCODE,
    "xenforo": structs.replace(_BBCODE, escape=_xenforo_text, table=_xenforo_table),
    "mediawiki": Markup(
        escape=_mediawiki_text,
        title="== {} ==\n",
        heading="\n=== {} ===\n",
        bold="'''{}'''",
        italic="''{}''",
        link="[{} {}]",
        item="* {}\n",
        table=_mediawiki_table,
    ),
    "discord": Markup(
        escape=lambda text: discord_text(text).replace("@", f"@{ZERO_WIDTH}"),
        title="**{}**\n",
        heading="\n**{}**\n",
        bold="**{}**",
        italic="*{}*",
        link="<{}>",
        item="• {}\n",
        limit=2000,
    ),
    "html": Markup(
        escape=html.escape,
        suffix=".html",
        title='<meta charset="utf-8">\n<h2>{}</h2>\n',
        heading="<h3>{}</h3>\n",
        bold="<b>{}</b>",
        italic="<i>{}</i>",
        link='<a href="{2}">{1}</a>',
        item="<li>{}</li>\n",
        around_list=("<ul>\n", "</ul>\n"),
        table=_html_table,
    ),
}
