"""Campaigns under rules that a test writes out."""

from itertools import count

import pytest

from gloam import Refusal
from gloam.rules.house import parse_house_rules

_numbers = count(1)


def written(folder, text):
    """The word that names a file of this text in a command."""
    path = folder / f"house{next(_numbers)}.toml"
    path.write_text(text, encoding="utf-8")
    return f'"{path}"'


def built(text):
    return parse_house_rules(text, "house.toml").build()


def mistake(text):
    with pytest.raises(Refusal) as caught:
        built(text)
    return caught.value
