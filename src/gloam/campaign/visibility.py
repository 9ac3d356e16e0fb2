"""The allow-list. Whatever reaches a player, in any interface, has passed through here."""

from collections.abc import Iterable
from typing import Any

from msgspec import UNSET, Struct, structs

from gloam.campaign.actor import PLAYER_OF, Actor
from gloam.campaign.play.roster import session_marks
from gloam.campaign.play.world import Member, World
from gloam.campaign.replies import Outcome, Rolled, Said
from gloam.engine.dice import Face
from gloam.engine.refusal import Message, WayOut
from gloam.engine.ruleset import AnyRules
from gloam.engine.turn import OTHER
from gloam.engine.words import listing
from gloam.ledger.file import Ledger
from gloam.ledger.records import Line, Result, Telling


class CharacterView(Struct, frozen=True):
    """All that one actor's card and prices of a character depend on, so that those can be cached by it."""

    rules: AnyRules
    table: Any
    in_session: bool
    id: int
    name: str
    retired: bool
    closing: bool  # their closing roll waits
    state: Any  # as far as the actor may know it
    veiled: tuple[str, ...]  # the fields that a secret `start` hides
    is_gm: bool
    mine: bool  # the actor plays this character
    owned: bool  # the actor may act for them
    sees_numbers: bool
    sees_chances: bool


class Visibility:
    """One actor's view of the campaign as it is now. In a correction, `then` is the state at its entry."""

    def __init__(self, actor: Actor, world: World, ledger: Ledger, then: World | None = None) -> None:
        self.actor = actor
        self.world = world
        self.cells = ledger.cells
        self._ledger = ledger
        self.then = then
        self.is_gm = actor.is_gm
        self._hidden: tuple[int, ...] = ()

    def of_actor(self, actor: Actor) -> "Visibility":
        return Visibility(actor, self.world, self._ledger)

    def of_entry(self, telling: Telling) -> "Visibility":
        """The view of one entry, in which whoever was an NPC then is hidden too."""
        if not telling.hidden:
            return self
        visibility = Visibility(self.actor, self.world, self._ledger, self.then)
        visibility._hidden = telling.hidden
        return visibility

    def sees(self, character: int) -> bool:
        if self.is_gm:
            return True
        member = self.world.member(character)
        return member is not None and not member.state.npc and character not in self._hidden

    def knows_of(self, telling: Telling) -> bool:
        """Whether the entry is no secret from this actor."""
        return self.is_gm or not telling.is_secret or any(map(self.owns, telling.shown_to))

    def note(self, telling: Telling) -> str | None:
        if not telling.note:
            return None
        readable = self.is_gm or (
            (not telling.note_hidden or any(map(self.owns, telling.shown_to)))
            and all(map(self.of_entry(telling).sees, telling.named))
        )
        return telling.note if readable else None

    def author(self, stored: str, characters: tuple[int, ...]) -> str:
        """A link with no person's name signs with its characters' names, which may be hidden by now."""
        if not (characters and stored.endswith(PLAYER_OF)):
            return stored
        names = listing(map(self.name, filter(self.sees, characters)))
        return names + PLAYER_OF if names else "A player"

    def sees_entry(self, telling: Telling, character: int) -> bool:
        """Whether the character's part in an entry is open to this actor."""
        return self.is_gm or (self.knows_of(telling) and self.of_entry(telling).sees(character))

    def owns(self, character: int) -> bool:
        return self.is_gm or (character in self.actor.characters and self.sees(character))

    def is_at_table(self) -> bool:
        """Whether the actor may move for the table, as a player may while their character is in play."""
        own = filter(self.sees, self.actor.characters)
        return self.is_gm or any(not self.world.get(character).retired for character in own)

    def sees_numbers(self, character: int) -> bool:
        if self.is_gm:
            return True
        shown = self.world.rules.settings.players_see
        return self.sees(character) if shown == "all" else shown == "own" and self.owns(character)

    def sees_chances(self, character: int) -> bool:
        return self.is_gm or (self.world.rules.settings.player_odds and self.sees_numbers(character))

    def everyone(self) -> list[Member]:
        return [member for member in self.world.everyone() if self.sees(member.id)]

    def named(self, name: str) -> Member | None:
        """Finds a character by their whole name, or in a correction also by the name that they had then."""
        member = self.world.named(name)
        if self.then and not (member and self.then.member(member.id)) and (earlier := self.then.named(name)):
            member = self.world.member(earlier.id)
        return member if member and self.sees(member.id) else None

    def name(self, character: int) -> str:
        if not self.sees(character):
            return "someone"
        member = self.world.member(character)
        return member.name if member else self.cells.last_name(character)

    def veiled(self) -> dict[str, Any]:
        """The fields that a secret `start` keeps from this viewer, with their ordinary values."""
        if self.is_gm or not self.world.clock.veiled:
            return {}
        start = self._ledger.story.start_of(self.world.clock.session)
        return {} if start and self.knows_of(start.telling) else self.world.rules.veiled_defaults()

    def state(self, member: Member) -> Any:
        unshown = session_marks(self.world.rules) if member.retired else self.veiled()
        return structs.replace(member.state, **unshown) if unshown else member.state

    def character(self, member: Member) -> CharacterView:
        world, veiled, numbers = self.world, self.veiled(), self.sees_numbers(member.id)
        return CharacterView(
            rules=world.rules,
            table=world.table,
            in_session=world.clock.in_session,
            id=member.id,
            name=member.name,
            retired=member.retired,
            closing=bool(member.asked and member.closing),
            state=self.state(member) if veiled or member.retired else member.state,
            veiled=tuple(veiled),
            is_gm=self.is_gm,
            mine=member.id in self.actor.characters,
            owned=self.owns(member.id),
            sees_numbers=numbers,
            sees_chances=numbers and self.sees_chances(member.id),
        )

    def known_world(self) -> World:
        """The campaign without what a secret `start` hides from this actor, for a preview to run on."""
        world = World(self.cells)
        for member in world.party() if self.veiled() else ():
            world.put(member.id, structs.replace(member, state=self.state(member)))
        world.take_changes()
        return world

    def facts(self, lines: Iterable[Line]) -> list[Said]:
        facts = []
        for line in lines:
            if line.subject is not None and not self.sees(line.subject):
                continue
            text = self._readable(line)
            if line.other is not None:
                text = text.replace(OTHER, self.name(line.other))
            if text := f"{line.lead} · {text}" if line.lead and text else line.lead or text:
                facts.append(Said(None if line.subject is None else self.name(line.subject), line.tone, text))
        return facts

    def _readable(self, line: Line) -> str:
        if self.is_gm or line.tone == "gm":
            return line.text if self.is_gm else ""
        # Working that mentions another character may rest on that one's numbers.
        other = line.other if line.tone == "working" else None
        if line.subject is None or (
            self.sees_numbers(line.subject) and (other is None or self.sees_numbers(other))
        ):
            return line.text
        own = self.owns(line.subject)
        if (reworded := line.for_player if own else line.for_others) is not None:
            return reworded
        return line.text if line.tone in ("event", "stage") or (own and line.tone == "note") else ""

    def dice(self, faces: Iterable[Face]) -> list[Rolled]:
        return [
            Rolled(
                *("table" if f.who is None else self.name(f.who), f.why, f.sides, f.face, f.by),
                f.shows or UNSET,
                self.world.rules.die(f.why, f.sides).describe().removeprefix("the "),
            )
            for f in faces
            if self.is_gm or (f.who is not None and self.sees_numbers(f.who))
        ]

    def outcomes(self, results: Iterable[Result]) -> list[Outcome]:
        veiled, outcomes = self.veiled(), []
        for result in results:
            if not self.sees(result.id):
                continue
            numbers, own = self.sees_numbers(result.id), self.owns(result.id)
            changes = {
                field: values
                for field, values in result.changes.items()
                if self.is_gm or field == "stage" or (numbers and field != "name" and field not in veiled)
            }
            amount, offer = (result.amount, result.offer) if own or numbers else (None, None)
            # Being listed at all would tell that something hidden had changed.
            if numbers or changes or amount is not None or offer:
                score = result.score if numbers else None
                outcomes.append(Outcome(self.name(result.id), result.stage, score, amount, changes, offer))
        return outcomes

    def reason(self, character: int | None, reason: str) -> str:
        """Words a refusal's reason for this actor, or replaces it if it could quote hidden numbers."""
        if character is not None and not self.sees_numbers(character):
            # A player is refused for another's sake when they aim a move at them.
            may_hear = self.owns(character) or any(move.actor for move in self.world.rules.moves.values())
            if not may_hear or any(map(str.isdigit, reason.removeprefix(f"{self.name(character)}: "))):
                return "The rules do not allow that now, because of numbers that only the GM sees."
        parts = self.world.rules.labelled(reason).parts
        if self.world.clock.in_session:  # so `start` is no way out now
            later = "the start of a game session"
            parts = tuple(later if isinstance(p, WayOut) and p.verb == "start" else p for p in parts)
        if character is not None and self.world.rules.settings.play == "posts":
            # Each thread has its own scene, so advice must not move everyone's.
            who = self.name(character)
            parts = tuple(
                structs.replace(p, who=who) if isinstance(p, WayOut) and p.verb == "next" else p
                for p in parts
            )
        return Message(*parts)
