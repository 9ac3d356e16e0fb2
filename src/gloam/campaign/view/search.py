"""Narrowing the log by a text or a move. A search reads only what the actor is shown."""

from typing import get_args

from gloam.campaign.play import commands
from gloam.campaign.replies import Told
from gloam.campaign.transaction import Transaction
from gloam.engine.words import fold, fold_word, pick
from gloam.ledger.records import Telling

KINDS = [str(kind.__struct_config__.tag) for kind in get_args(commands.Played)]
_STATE = b'"results":['  # what follows in a stored telling is numbers, and no wording
_LOWER = bytes(range(256)).lower()
_SIGNS = "→−·’“”".encode()  # without these bytes, most wording is ASCII


def _plain(text: str) -> str:
    return fold(text).replace("−", "-")


class Search:
    """Wording an entry is slow, so `may_match` first looks for a piece of the text in the stored bytes."""

    def __init__(self, tx: Transaction, text: str | None, move: str | None) -> None:
        self.text = _plain(text or "")
        self.move = self.kind = ""
        if move is not None:
            rules = tx.world.rules
            moves = rules.move_words() | rules.move_words(on_table=True)
            if fold_word(move) in KINDS and fold_word(move) not in moves:
                self.kind = fold_word(move)
            else:
                self.move = pick(move, moves, "move").name
        self._tag = (self.move or self.kind).encode(errors="replace")
        runs = "".join(letter if letter.isalnum() else " " for letter in self.text).split()
        self._piece = max(runs, key=len, default="")
        everyone = tx.visibility.everyone() if self._piece else ()
        self._named = {str(member.id) for member in everyone if self._piece in _plain(member.name)}

    def may_match(self, body: bytes, who: str) -> bool:
        if self._tag not in body:
            return False
        if not self._piece or (self._named and not self._named.isdisjoint(who.split(","))):
            return True
        wording = body.partition(_STATE)[0]
        if self._piece.isascii() and (plain := wording.translate(_LOWER, _SIGNS)).isascii():
            return self._piece in plain.decode()  # several times faster than `casefold`
        text = wording.decode(errors="replace").casefold()
        return self._piece in (text if self._piece.isascii() else fold(text))

    def matches(self, told: Told, telling: Telling) -> bool:
        if self.kind and told.verb != self.kind:
            return False
        if self.move and getattr(commands.loaded(telling.command), "move", "") != self.move:
            return False
        return any(self.text in _plain(text) for text in (told.note or "", *told.lines))
