"""Reading the files that people write by hand: house rules, habits and scripts."""

from pathlib import Path
from typing import Any, BinaryIO

from gloam.engine import limits
from gloam.engine.refusal import Refusal, TooMuch


def read_bytes(source: Path | BinaryIO, most: int) -> bytes:
    name = str(source) if isinstance(source, Path) else "The input"
    try:
        if isinstance(source, Path):
            with source.open("rb") as file:
                data = file.read(most + 1)
        else:
            data = source.read(most + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise Refusal("bad-file", f"{name} cannot be read ({reason}). Check the path.") from None
    if len(data) > most:
        size = f"{most // 10**6} MB" if most >= 10**6 else f"{most // 1000} kB"
        raise TooMuch(f"{name} is larger than {size}, the most that Gloam reads. Split or trim it.")
    return data


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal("bad-file", f"{name} is not UTF-8 text. Save it again with that encoding.") from None


def read_text(path: Path, most: int) -> str:
    return decode(read_bytes(path, most), str(path))


def parse_toml(text: str) -> dict[str, Any]:
    import tomllib

    if len(text) > limits.RULES_BYTES:
        raise TooMuch(f"It is over {limits.RULES_BYTES:,} characters long. Trim it.")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise TooMuch("It nests too deeply to be read. Flatten it.") from None
    except ValueError as error:
        raise Refusal("bad-file", f"It is not valid TOML: {error}. Mend that line.") from None
