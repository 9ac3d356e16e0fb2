"""The campaigns of a club's server. Each has a folder of its own, named by the beginning of its tokens."""

import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from gloam.campaign.access.tokens import HOSTED_ID
from gloam.engine.refusal import Refusal, quoted
from gloam.ledger.errors import writing_to
from gloam.ledger.paths import sync
from gloam.ledger.summary import summarize

_ID = re.compile(f"[0-9a-f]{{{HOSTED_ID}}}")


class HostedCampaigns:
    def __init__(self, data: Path) -> None:
        self.folder = data.absolute() / "campaigns"
        self._scratch = data.absolute() / "unfinished"

    def prepare(self) -> None:
        """Makes the folders, and clears away what a kill left half made or half removed."""
        with writing_to(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(self._scratch, ignore_errors=True)
            self._scratch.mkdir()

    def ids(self) -> list[str]:
        with suppress(OSError):
            return sorted(filter(_ID.fullmatch, os.listdir(self.folder)))  # noqa: PTH208
        return []

    def folder_for(self, token: str) -> Path | None:
        """The folder that the token's beginning names, whether or not it exists."""
        return self.folder / token[:HOSTED_ID] if _ID.fullmatch(token[:HOSTED_ID]) else None

    def file_of(self, campaign_id: str) -> Path:
        for path in sorted((self.folder / campaign_id).glob("*.gloam")) if _ID.fullmatch(campaign_id) else ():
            return path
        raise Refusal("missing-campaign", f"No campaign here has the id {quoted(campaign_id)}. See --list.")

    def add(self, stem: str, make: Callable[[Path], object]) -> Path:
        """`make` is given the file's path. The campaign appears whole, or not at all."""
        with writing_to(self.folder), TemporaryDirectory(dir=self._scratch) as scratch:
            make(made := Path(scratch, f"{stem}.gloam"))
            summary = summarize(made)
            assert summary
            folder = made.parent.rename(self.folder / summary.identity.lineage[:HOSTED_ID])
            sync(self.folder)
            return folder / made.name

    def remove(self, path: Path) -> None:
        with writing_to(path):
            self._scratch.mkdir(exist_ok=True)
            shutil.rmtree(path.parent.rename(self._scratch / path.parent.name))
