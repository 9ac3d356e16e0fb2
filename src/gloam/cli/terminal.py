"""Writing to the terminal: text, JSON, refusals and progress bars."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

import click
import msgspec

from gloam.engine.refusal import Refusal, printable

WIDEST = 100
BAR_DELAY = 0.5  # seconds of work before a progress bar appears


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("gloam.json"))


def print_json(value: object) -> None:
    click.echo(msgspec.json.encode(value))


def width() -> int:
    if not sys.stdout.isatty():
        return 80
    import shutil

    return max(40, min(WIDEST, shutil.get_terminal_size().columns))


def echo(styled: str = "", *, err: bool = False) -> None:
    """Prints a line without escaping it. Under --json, only what is meant for stderr is printed."""
    if err or not wants_json():
        click.echo(styled, err=err, color=False if os.environ.get("NO_COLOR") else None)


def say(
    text: str,
    indent: str = "",
    *,
    colour: str | None = None,
    bold: bool = False,
    dim: bool = False,
    err: bool = False,
) -> None:
    """As `echo`, with control characters escaped and the text wrapped to the terminal's width."""
    lines = [indent + printable(text)]
    if len(lines[0]) > width():
        from textwrap import wrap

        lines = wrap(lines[0], width(), subsequent_indent=f"{indent}  ", break_on_hyphens=False)
    echo(click.style("\n".join(lines), fg=colour, bold=bold or None, dim=dim or None), err=err)


def done(*lines: str, **fields: object) -> None:
    """Prints the lines, or under --json the fields."""
    for line in lines:
        say(line)
    if wants_json():
        print_json({"ok": True, **fields})


def complain(refusal: Refusal, *, as_json: bool) -> None:
    if as_json:
        print_json(refusal.as_json())
    else:
        say(refusal.message, colour="red", err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with how much is done. A bar appears on a terminal if the work is slow."""
    due = monotonic() + BAR_DELAY if sys.stderr.isatty() else float("inf")
    bar = None
    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            nonlocal due, bar
            if monotonic() < due:
                return
            if bar is None:
                from rich.console import Console
                from rich.progress import Progress

                bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
                stack.enter_context(bar).add_task(label)
            bar.update(bar.task_ids[0], completed=done, total=total)
            due = monotonic() + 0.1

        yield report
