"""Scripts, which have one command on each line."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import structs

from gloam.campaign.dispatch import answer, check_fresh
from gloam.campaign.play.world import World
from gloam.campaign.replies import Answer
from gloam.campaign.request import Request
from gloam.campaign.transaction import Transaction
from gloam.campaign.verbs.parsing import parse
from gloam.engine.dice import NeedsRoll
from gloam.engine.refusal import Refusal

Script = dict[int, Request]  # under their line numbers
PLAIN = Request("run", None)  # a `run` without options


def command_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if (text := line.strip()) and not text.startswith("#"):
            yield number, text


def at_line(refusal: Refusal, number: int) -> Refusal:
    return refusal.within(f"Line {number}", line=number)


def read_line(line: str, options: Request = PLAIN) -> Request:
    """`options` holds what was given to `run` itself, which reaches each line that changes something."""
    request = parse(line.removeprefix("gloam "))  # as pasted from a shell
    if options is PLAIN or not request.changes_something:
        return request
    return structs.replace(
        request,
        note=options.note if request.note is None else request.note,
        date=request.date or options.date,
        secret=request.secret or options.secret,
        show_to=request.show_to if request.secret else options.show_to,
        ask=request.ask or options.ask,
    )


def read_script(lines: Iterable[str], options: Request = PLAIN) -> Script:
    script = {}
    for number, line in command_lines(lines):
        try:
            script[number] = read_line(line, options)
        except Refusal as refusal:
            raise at_line(refusal, number) from None
    return script


def play_script(tx: Transaction, script: Script, take: Callable[[Answer], None], options: Request) -> None:
    """A dry run rolls nothing, so it stops at the first line that lacks dice, with that line's chances."""
    revision, tx.rolls = tx.revision, not options.dry_run
    check_fresh(tx, options.if_revision)
    progress, tx.progress = tx.progress, lambda done, total: None  # lines are counted, not the work of each
    for done, (number, request) in enumerate(script.items()):
        progress(done, len(script))
        tx.more_follows = done + 1 < len(script)
        try:
            if not options.dry_run:
                take(answer(tx, request))
            elif not _rehearse(tx, request, take):
                return
        except Refusal as refusal:
            refusal.revision = revision
            raise at_line(refusal, number) from None


def _rehearse(tx: Transaction, request: Request, take: Callable[[Answer], None]) -> bool:
    try:
        take(answer(tx, request))
    except NeedsRoll:
        tx.adopt(World(tx.ledger.cells))
        take(answer(tx, structs.replace(request, dry_run=True)))
        return False
    return True


def play_demo(tx: Transaction, script: Script) -> None:
    """Where house rules need other dice than a line gives, Gloam rolls them. A refused line is skipped."""
    for request in script.values():
        for faces in (request.roll, None):
            try:
                answer(tx, structs.replace(request, roll=faces, roll_rest=True))
                break
            except Refusal as refusal:
                if refusal.code != "bad-roll":
                    break
