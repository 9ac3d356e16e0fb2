"""Writing a command's result to the file that `-o` names. PowerShell's `>` would change its encoding."""

from io import BytesIO
from pathlib import Path
from typing import IO

import click

from gloam.cli.common import shared_option
from gloam.cli.terminal import done
from gloam.engine.refusal import Refusal, printable
from gloam.ledger.errors import writing_to
from gloam.ledger.paths import check_no_device, is_database, whole_file


def write_result(text: str, target: Path | None, *, encoding: str = "utf-8") -> None:
    if not target:
        return click.echo(text, nl=False)
    with writing_to(target):
        check_target(target)
        save(BytesIO(text.encode(encoding)), target)
    return done(f"Wrote {target}.", file=printable(str(target)))


def check_target(target: Path) -> None:
    """Refuses to write over a campaign or its journal, even with --replace."""
    if target.suffix:  # a bare NUL is meant as the device
        check_no_device(target)
    names = (target.name.lower(), target.resolve().name.lower())
    is_named_so = any(name.endswith((".gloam", ".gloam-journal")) for name in names)
    if is_named_so or (target.is_file() and is_database(target)):
        raise Refusal(
            "exists",
            f"{target} is a campaign file, or named like one, and an export never takes its place. "
            "Choose another name, or copy a campaign with `gloam backup`.",
        )
    check_free(target)


def check_free(target: Path) -> None:
    if target.is_file() and not shared_option("replace"):
        raise Refusal("exists", f"{target} exists already. Choose another name, or add --replace.")


def save(spool: IO[bytes], target: Path, *, private: bool = False) -> None:
    """Replaces the target in one step, and keeps its permissions."""
    import shutil  # it loads the compression libraries, which printing a forecast does not need

    if target.exists() and not target.is_file():  # a device or a pipe
        with target.open("wb") as file:
            return shutil.copyfileobj(spool, file)
    mode, replace = 0o600 if private else 0o666, shared_option("replace")
    with whole_file(target.resolve(), replace=replace, mode=mode) as draft, draft.open("wb") as file:
        if target.exists():
            shutil.copymode(target, draft)
        return shutil.copyfileobj(spool, file)
