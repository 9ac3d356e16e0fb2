"""From character files and party sheets to the action that imports them."""

from collections.abc import Sequence
from pathlib import PurePath

from gloam.campaign.imports.party import CharacterData, ImportParty, some_of
from gloam.campaign.names import checked_name
from gloam.campaign.service import CampaignService
from gloam.campaign.view.standing import ReadOverview
from gloam.engine import limits
from gloam.engine.refusal import Misuse, Refusal, TooMuch, printable, refused_within
from gloam.engine.words import fold
from gloam.exchange.reading.contents import Upload, bad_file, check_game, game_of
from gloam.exchange.reading.headings import NAME
from gloam.exchange.reading.recognise import load, read_characters


def read_party(
    service: CampaignService, uploads: Sequence[Upload], *, update: bool, encoding: str | None
) -> ImportParty:
    if not uploads:
        raise Misuse("Give at least one file to import.")
    now, files = service.ask(ReadOverview()), tuple(upload.shown_name for upload in uploads)
    characters, left = list[CharacterData](), list[tuple[str, str]]()
    is_saga = game_of(now.rules) == "saga"  # whose published characters have scores past the scale
    for file, upload in zip(files, uploads, strict=True):
        with refused_within(file, file=file):
            for contents in read_characters(load(upload, encoding), now.rules, now.rules_name):
                check_game(contents, now.rules, now.rules_name)
                for found in contents.characters:
                    found.file, found.format = file, contents.format
                    if contents.game:
                        found.name = found.name.strip() or PurePath(upload.name).stem
                    if is_saga:
                        found.capped = ("score",)
                characters += contents.characters
                left += ((file, remark) for remark in contents.left)
    if not characters:
        why = f" Gloam left {some_of([remark for _, remark in left])}." if left else ""
        raise bad_file(f"There is no character in {some_of(files)}.{why} Check the file.")
    _check_names(characters)
    return ImportParty(
        files=files,
        characters=characters,
        left=[printable(f"{file}: {remark}") for file, remark in left],
        update=update,
    )


def _check_names(characters: list[CharacterData]) -> None:
    if len(characters) > limits.CHARACTERS:
        raise TooMuch(f"A campaign holds {limits.CHARACTERS:,} characters. Import fewer.")
    seen: dict[str, str] = {}
    for found in characters:
        with found.blaming(NAME):
            if not found.name:
                raise Refusal("bad-value", "This row has values and no name. Name it, or delete it.")
            found.name = checked_name(found.name)
            if first := seen.get(fold(found.name)):
                raise Refusal("exists", f"{found.name} is also in {first}. Keep one, or rename one.")
        seen[fold(found.name)] = f"row {found.row} of {found.file}" if found.row else found.file
