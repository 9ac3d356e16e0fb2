"""Campaigns under rules that a test writes out."""

from functools import cache
from itertools import count

import pytest

from gloam import Refusal
from gloam.rules.house import named_rules, parse_house_rules
from gloam.rules.template import template

_numbers = count(1)


def written(folder, text):
    """The word that names a file of this text in a command."""
    path = folder / f"house{next(_numbers)}.toml"
    path.write_text(text, encoding="utf-8")
    return f'"{path}"'


def built(text):
    return parse_house_rules(text, "house.toml").build()


@cache
def template_of(rules_id):
    house = named_rules(rules_id)
    return template(house.build(), house.base)


def mistake(text):
    with pytest.raises(Refusal) as caught:
        built(text)
    return caught.value
