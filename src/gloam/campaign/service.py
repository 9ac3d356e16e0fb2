"""The one way into a campaign: `change` for the story, `update` for what is kept beside it, and `ask`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar, TypeVarTuple

from msgspec import json, structs, to_builtins

from gloam.campaign.actor import HOST, Actor
from gloam.campaign.dispatch import answer, checked
from gloam.campaign.play.world import Rulebook, first_cells
from gloam.campaign.replies import Answer, Reply
from gloam.campaign.request import (
    ChangeOutcome,
    Command,
    Confirmation,
    DieNeeded,
    Done,
    Query,
    Request,
    Unconfirmed,
)
from gloam.campaign.script import PLAIN, Script, play_demo, play_script, read_script
from gloam.campaign.transaction import Progress, Transaction
from gloam.campaign.upkeep import Upkeep
from gloam.engine.dice import NeedsRoll
from gloam.engine.refusal import Refusal, WayOut
from gloam.ledger.errors import NONSENSE, WAIT_SECONDS, damaged
from gloam.ledger.file import Ledger
from gloam.ledger.identity import read_identity
from gloam.ledger.side_tables import fingerprint

if TYPE_CHECKING:
    from gloam.rules.house import HouseRules

T = TypeVar("T")
Given = TypeVarTuple("Given")


class CampaignService:
    """An open campaign file. Use it from one thread at a time.

    Each call is one transaction, so no lock is held between calls. A refusal is raised, and changes nothing.
    """

    def __init__(
        self, path: Path, wait: float = WAIT_SECONDS, *, backs_up: bool = True, claimed: bool = False
    ) -> None:
        """`claimed` is for a caller that has just read the folder, and found nothing for `claim` to do."""
        self.path = path
        self._ledger = Ledger.open(path, wait)
        self._upkeep = Upkeep(self._ledger, backs_up=backs_up, claimed=claimed)
        self.notices = self._upkeep.notices  # what the GM should hear of the file, such as a failed backup

    @classmethod
    def create(cls, path: Path, house: "HouseRules", settings: Mapping[str, object] | None = None) -> Self:
        rules = house.build()
        usual = {} if any("play" in layer for layer in house.layers) else {"play": rules.usual_play}
        rules = rules.changed(usual).changed(settings or {}).checked()
        if not rules.moves:
            raise Refusal(
                "bad-settings", f"{house.name} has no moves. Write a file that extends it, and give that."
            )
        cells = first_cells(Rulebook.of(house.base, house.name, rules), rules)
        with Ledger.creating(path) as ledger:
            for key, value in cells.items():
                ledger.cells.write(key, json.encode(value))
        return cls(path, backs_up=False)

    @classmethod
    def create_demo(cls, path: Path, house: "HouseRules") -> Self:
        """Creates a campaign, and plays the rule set's own sample script into it."""
        if not (script := read_script(house.demo().splitlines())):
            new = WayOut("new", host=True)
            raise Refusal("not-allowed", f"{house.name} has no demo. Start with ", new, " instead.")
        with cls.create(path, house) as service, service._transaction(writing=True) as tx:
            play_demo(tx, script)
        return cls(path, backs_up=False)

    def close(self) -> None:
        self._ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def change(
        self,
        request: Request,
        actor: Actor = HOST,
        *,
        key: str | None = None,
        link: str | None = None,
        progress: Progress | None = None,
    ) -> ChangeOutcome:
        """Makes a change durably, or says which die it needs, or what must be confirmed first.

        Under a `key` it is made once, and a repeat gets the first reply. The caller scopes the key.
        """
        is_preview = request.dry_run or (request.confirm and request.seen is None)
        if is_import := request.verb == "import" and not is_preview:
            self._upkeep.back_up_before_import()
        try:
            with self._transaction(
                actor, writing=not request.dry_run, progress=progress, is_import=is_import
            ) as tx:
                revision, tx.link = tx.revision, link
                return _once(tx, request, None if request.dry_run else key)
        except NeedsRoll as wanted:
            return DieNeeded.stopping(request, wanted)
        except Unconfirmed as stop:
            preview = None
            if stop.preview:
                with self._transaction(actor, progress=progress) as tx:
                    revision, preview = tx.revision, _reply(tx, structs.replace(request, dry_run=True))
            confirmed = structs.replace(request, seen=revision)
            return Confirmation(confirmed, preview, stop.risks, request.seen is not None, stop.warnings)

    def ask(self, query: Query[T], actor: Actor = HOST, progress: Progress | None = None) -> T:
        """Answers a query, as far as the actor may see. It never writes."""
        with self._transaction(actor, progress=progress) as tx:
            return checked(tx, query, lambda: query.run(tx))

    def update(self, write: Callable[[Transaction, *Given], T], *given: *Given, actor: Actor = HOST) -> T:
        """Lets a GM run a function of `access/` or `storage/`, which writes what is kept beside the story."""
        with self._transaction(actor, writing=True) as tx:
            return checked(tx, Command(), lambda: write(tx, *given))

    def execute(
        self,
        request: Request,
        actor: Actor = HOST,
        *,
        key: str | None = None,
        progress: Progress | None = None,
    ) -> Answer:
        """Runs any verb for a caller that has no one to ask, so a missing die is a refusal."""
        if not request.changes_something:
            with self._transaction(actor, progress=progress) as tx:
                return answer(tx, request)
        outcome = self.change(request, actor, key=key, progress=progress)
        if isinstance(outcome, DieNeeded):
            raise outcome.refusal
        assert isinstance(outcome, Done)
        return outcome.reply

    def run(
        self,
        script: Script,
        take: Callable[[Answer], None],
        options: Request = PLAIN,
        progress: Progress | None = None,
    ) -> DieNeeded | None:
        """Runs a whole script or none of it. The answers given to `take` stand only if this returns None."""
        try:
            with self._transaction(writing=True, keep=not options.dry_run, progress=progress) as tx:
                play_script(tx, script, take, options)
        except NeedsRoll as wanted:
            return DieNeeded.stopping(script[wanted.details["line"]], wanted)
        return None

    def limit_size(self, most_bytes: int) -> None:
        self._ledger.limit_size(most_bytes)

    def version(self) -> int:
        return self._ledger.data_version()

    @property
    def name(self) -> str:
        with self._ledger.transaction():
            return read_identity(self._ledger.db).name_at(self.path)

    def claim(self) -> None:
        """Claims this file as the campaign and makes a backup if one is due, as every change does."""
        with self._upkeep.writing():
            pass

    @contextmanager
    def one_backup(self) -> Iterator[None]:
        """Puts off backups until the end, for a script that is recorded a line at a time."""
        self._upkeep.backs_up = False
        try:
            yield
        finally:
            self._upkeep.backs_up = True
        if self.backup_trouble() is not None:
            self.claim()

    def backup_trouble(self) -> str | None:
        """Why the backup that is due failed: empty if it was not tried yet, and None if none is due."""
        return self._upkeep.trouble()

    def copy_to(self, path: Path, *, replace: bool = False) -> int:
        return self._ledger.copy_to(path, replace=replace)

    def detach(self, now_and_then: Callable[[], None] | None = None) -> None:
        """Carries on in a read-only snapshot, so that a long read holds no lock on the file."""
        self._ledger.detach(now_and_then)

    @contextmanager
    def _transaction(
        self,
        actor: Actor = HOST,
        *,
        writing: bool = False,
        keep: bool = True,
        progress: Progress | None = None,
        is_import: bool = False,
    ) -> Iterator[Transaction]:
        try:
            if writing and keep:
                with self._upkeep.writing():
                    tx = Transaction(self._ledger, actor, progress)
                    revision, clock = tx.revision, tx.world.clock
                    yield tx
                    if tx.revision != revision:
                        self._upkeep.note_change(clock, tx.world.clock, is_import=is_import)
            else:
                with self._ledger.transaction(writing=writing, keep=False):
                    yield Transaction(self._ledger, actor, progress)
        except NONSENSE as error:
            from gloam.campaign.history.verify import is_sound

            # On a sound file it is a fault of Gloam's own, which must not be blamed on the file.
            with self._ledger.transaction():
                if is_sound(Transaction(self._ledger, HOST, None)):
                    raise
            raise damaged(self.path, "a stored value makes no sense") from error


def _once(tx: Transaction, request: Request, key: str | None) -> Done:
    if key is None:
        return Done(_reply(tx, request))
    # A retry starts again without its confirmation and dice, and must still count as the same change.
    begun = structs.replace(request, seen=None, thrown=None, ask=False, roll_rest=False, if_revision=None)
    asked = fingerprint(request.typed or to_builtins(begun))
    if receipt := tx.ledger.receipts.find(key):
        if receipt[0] != asked:
            raise Refusal("reused-key", "That key was used for another command. Send a new one.")
        return Done(json.decode(receipt[1], type=Reply), repeated=True)
    reply = _reply(tx, request)
    tx.ledger.receipts.keep(key, asked, json.encode(reply).decode())
    return Done(reply)


def _reply(tx: Transaction, request: Request) -> Reply:
    """Runs the request, unless it needs a confirmation that was not given at this revision."""
    if request.dry_run or request.seen == tx.revision:
        request = structs.replace(request, confirm=None)
    elif request.confirm == "preview" or (request.confirm and request.command.needs_preview()):
        raise Unconfirmed(preview=True)
    reply = answer(tx, request)
    assert isinstance(reply, Reply)
    return reply
