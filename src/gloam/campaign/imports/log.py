"""Importing a table's old log: its rows are rehearsed, and then recorded as ordinary entries."""

from msgspec import UNSET, Struct, structs

from gloam.campaign.imports.log_player import LogPlayer
from gloam.campaign.imports.party import assumed_numbers
from gloam.campaign.imports.rehearsal import Step
from gloam.campaign.imports.rows import Log, LogSession, question
from gloam.campaign.play import commands
from gloam.campaign.play.differences import compare
from gloam.campaign.play.perform import perform, told
from gloam.campaign.play.steps import Play
from gloam.campaign.replies import Reply, Said
from gloam.campaign.request import Action, Request
from gloam.campaign.secrecy import secrecy_of
from gloam.campaign.transaction import Transaction
from gloam.engine.dice import Faces, Kept
from gloam.engine.refusal import Misuse, Refusal, WayOut, refused_within
from gloam.engine.words import counted

MOST_REMARKS = 200


class ColumnRead(Struct, frozen=True):
    column: str  # its letter and heading
    role: str
    meaning: str


class LogImported(Reply, frozen=True, kw_only=True):
    sessions: int
    entries: int
    columns: list[ColumnRead]
    added: list[str]
    left: list[str]


class ImportLog(Action, frozen=True, kw_only=True):
    verb = "import"
    file: str
    log: Log
    columns: list[ColumnRead]
    left: list[str]
    unsure_column: str = ""  # holds the scores, and does not say whether before or after each row
    hidden_rows: int = 0

    def run(self, tx: Transaction, request: Request) -> LogImported:
        if request.roll is not None or request.ask:
            raise Misuse("The dice of a history stand in its Roll column. Leave them out of the command.")
        if tx.world.clock.in_session:
            cause = f"Game session {tx.world.clock.session} is under way. Close it first, with "
            raise Refusal("not-allowed", cause, WayOut("end"), ".")
        with refused_within(self.file, file=self.file):
            player = LogPlayer(tx, self.log, request.note or "")
            if self.unsure_column and player.rehearsal.disagreements:
                self._check_not_before(tx, player.rehearsal.disagreements)
        rehearsal, revision = player.rehearsal, tx.revision
        everyone = [one.id for one in rehearsal.world.everyone()]
        results, lines = compare(player.start, rehearsal.world, everyone)
        with tx.supposing(rehearsal.world) as visibility:
            changes = visibility.facts(line for line in lines if line.subject is not None)
            outcomes = visibility.outcomes(results)
            shown_to = secrecy_of(tx, request, commands.End()).shown_to
        if not request.dry_run:
            _record(tx, rehearsal.steps, secret=request.secret, shown_to=shown_to)
        # A log moves the counters, but gives a newcomer no number such as Wisdom.
        added = filter(None, map(rehearsal.world.named, player.added))
        remarks = assumed_numbers(
            rehearsal.rules, ((one.name, one.state, player.deeds.counted) for one in added)
        )
        remarks += dict.fromkeys(rehearsal.remarks)
        if self.hidden_rows:
            remarks.insert(0, f"The workbook hides {counted(self.hidden_rows, 'row')}, kept secret here too.")
        entries = len(rehearsal.steps)
        made = f"{counted(player.sessions, 'game session')} as {counted(entries, 'entry', 'entries')}"
        said = (
            f"{'Would play' if request.dry_run else 'Played'} {made}." if entries else "Nothing in it is new."
        )
        if more := remarks[MOST_REMARKS:]:
            remarks[MOST_REMARKS:] = [f"…and {len(more):,} more like these."]
        joining = (Said(name, "event", "joins the campaign") for name in player.added)
        facts = [
            Said(None, "event", said),
            *joining,
            *changes,
            *(Said(None, "gm", remark) for remark in remarks),
        ]
        return LogImported(
            revision=tx.revision,
            entry=revision + entries if entries else None,
            lines=[*map(str, facts)],
            facts=facts,
            results=outcomes,
            dry_run=request.dry_run or UNSET,
            sessions=player.sessions,
            entries=entries,
            columns=self.columns,
            added=player.added,
            left=[*self.left, *player.left],
        )

    def _check_not_before(self, tx: Transaction, disagreements: int) -> None:
        """Asks about the column if the rules agree with every score when it is read as the one before."""

        def shifted(session: LogSession) -> LogSession:
            rows = [structs.replace(row, before=row.score, score=None) for row in session.rows]
            return structs.replace(session, rows=rows)

        try:
            trial = LogPlayer(tx, structs.replace(self.log, sessions=[*map(shifted, self.log.sessions)]), "")
        except Refusal:
            return
        if not trial.rehearsal.disagreements and trial.openings < disagreements:
            cause = (
                f"Column {self.unsure_column} may be the score after each row, but fits as the one before."
            )
            raise ask_about_column(self.unsure_column, cause, "before", "score")


def ask_about_column(column: str, cause: str, one: str, other: str) -> Refusal:
    answers = [f"{column.split()[0]}={role}" for role in (one, other)]
    return question(f"{cause} Say which it is.", "column", answers, column=column)


def _record(tx: Transaction, steps: list[Step], *, secret: bool, shown_to: tuple[int, ...]) -> None:
    for done, step in enumerate(steps):
        tx.progress(done, len(steps))
        play, hidden = Play(tx.world, Faces(Kept(step.dice))), secret or step.secret
        perform(play, step.command, secret=hidden)
        readers = () if step.secret else shown_to  # the sheet's own secrets are the GM's alone
        tx.record(
            told(
                play,
                step.command,
                note=step.note,
                date=step.date,
                secret=hidden,
                shown_to=readers,
                imported=step.imported,
            )
        )
