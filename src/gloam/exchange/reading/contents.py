"""What every reader of character files takes and returns."""

from pathlib import PurePath

from msgspec import Struct, field

from gloam.campaign.imports.party import CharacterData
from gloam.engine import limits
from gloam.engine.refusal import Refusal, TooMuch, WayOut, printable
from gloam.engine.ruleset import AnyRules

# The tracks that some program has files for, each with the fields that tell it apart in any edition.
TRACKS = {
    "sanity": {"sanity", "power"},
    "humanity": {"humanity", "stains"},
    "shadow": {"hope", "points", "scars"},
    "mutation": {"corruption", "toughness", "willpower"},
    "blight": {"resolute", "temporary", "permanent"},
    "force-alignment": {"alignment", "charisma_save"},
    "saga": {"wisdom", "score"},
}


class Upload(Struct, frozen=True):
    name: str
    data: bytes

    @property
    def shown_name(self) -> str:
        return printable(PurePath(self.name).name)[-limits.NAME :]


class Contents(Struct):
    """What was read in one format. `game` is the rule set that it is for, or None for a party sheet."""

    format: str
    game: str | None = None
    characters: list[CharacterData] = field(default_factory=list)
    left: list[str] = field(default_factory=list)


def bad_file(*parts: str | WayOut) -> Refusal:
    return Refusal("bad-file", *parts)


def check_size(upload: Upload) -> None:
    if len(upload.data) > limits.FILE_BYTES:
        raise TooMuch(
            f"It is larger than {limits.FILE_BYTES // 10**6} MB, the most that Gloam reads. Trim it."
        )


def unrecognised(what: str) -> Refusal:
    return bad_file(
        f"It is {what}, but no character that Gloam knows how to read. Give a party sheet, or an export "
        "from Foundry, Roll20, OggDude's generator, Hyperdrive, sw5e.com, D&D Beyond, The Dhole's House or "
        "Progeny."
    )


def game_of(rules: AnyRules) -> str:
    """The id of the game being played. A track with a shipped track's fields counts as that one."""
    played = (game for game, fields in TRACKS.items() if rules.fields.keys() >= fields)
    return next(played, rules.id) if rules.id == "track" else rules.id


def check_game(contents: Contents, rules: AnyRules, playing: str) -> None:
    if contents.game not in (None, game_of(rules)):
        cause = f"It is {contents.format}, which is for another game: this campaign plays {playing}. "
        new = WayOut("new", argument=contents.game or "", host=True)
        raise bad_file(cause, "Use it with a campaign from ", new, ".")
