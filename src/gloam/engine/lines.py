"""The words of a command: splitting a line, and reading `key=value`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from gloam.engine import limits
from gloam.engine.edits import edited_values, named_edits, parse_edits
from gloam.engine.params import Params, with_defaults, with_parts_joined
from gloam.engine.refusal import Misuse, TooMuch, quoted
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import fold_word, listing, pick

_QUOTES = '"“”„'
_QUOTED = f'"((?:""|[^"])*+)"|[“”„]([^{_QUOTES}]*+)[{_QUOTES}]'


def split_words(line: str) -> list[str]:
    """Splits at spaces outside double quotes. In straight ones, `""` is a quote and a curly one a letter."""
    if len(line) > limits.LINE:
        raise TooMuch(f"That command is over {limits.LINE:,} characters long. Shorten it.")
    if set(_QUOTES).isdisjoint(line):
        return line.split()
    words = [found[0] for found in re.finditer(f"(?:[^\\s{_QUOTES}]++|{_QUOTED})++|[{_QUOTES}]", line)]
    if any(mark in words for mark in _QUOTES):
        raise Misuse("A double quote is opened and never closed. Close it, or leave it out.")
    return [
        re.sub(_QUOTED, lambda found: found[found.lastindex or 0].replace('""', '"'), word) for word in words
    ]


def quote_word(word: str) -> str:
    is_plain = word.isalnum() or (word and not re.search(f"[\\s{_QUOTES}]", word))
    return word if is_plain else '"' + word.replace('"', '""') + '"'


def join_words(words: Iterable[str]) -> str:
    """The line that `split_words` splits into exactly these words."""
    return " ".join(map(quote_word, words))


def _not_a_pair(word: str, params: Params | None) -> Misuse:
    for param in (params or {}).values():
        if fold_word(word) == fold_word(param.name):
            return Misuse(
                f"{param.name} needs a value, as in {param.name}=VALUE. It takes {param.kind.allowed()}."
            )
    keys = f" Here a key can be {listing(params, 'or')}." if params else ""
    way_out = "This takes none, so leave it out." if params == {} else "Put quotes round a value with spaces."
    return Misuse(f"{quoted(word)} is not of the form key=value.{keys} {way_out}")


def read_pairs(words: Iterable[str], params: Params | None = None) -> dict[str, str]:
    """Reads `key=value` words. A bare `1/1d6` is the value of the one parameter that has `parts`."""
    pairs, in_parts = {}, [name for name, param in (params or {}).items() if param.kind.parts]
    for word in words:
        is_bare = len(in_parts) == 1 and "/" in word and "=" not in word
        key, equals, value = (f"{in_parts[0]}={word}" if is_bare else word).partition("=")
        if not key or not equals:
            raise _not_a_pair(word, params)
        if key in pairs:
            raise Misuse(f"{key} is given twice. Keep one.")
        pairs[key] = value
    return pairs


def named_pairs(params: Params, given: Mapping[str, Any] | Iterable[str], what: str) -> dict[str, Any]:
    """Values, or typed `key=value` words, under their declared names. The values are not yet checked."""
    named = {}
    pairs = given if isinstance(given, Mapping) else read_pairs(given, params)
    for key, value in with_parts_joined(params, pairs).items():
        if (name := pick(key, params, what).name) in named:
            raise Misuse(f"{name} is given twice. Keep one.")
        named[name] = value
    return named


def read_settings(params: Params, words: Iterable[str]) -> dict[str, Any]:
    """Typed settings as a file would nest them: `deeds.lie=2` is `{"deeds": {"lie": "2"}}`."""
    changes: dict[str, Any] = {}
    for key, value in read_pairs(words).items():
        first, *rest = key.split(".", 4)
        *parents, leaf = [pick(first, params, "setting").name, *rest]
        level = changes
        for parent in parents:
            level = level.setdefault(parent, {})
            if not isinstance(level, dict):
                break
        if not isinstance(level, dict) or leaf in level:
            raise Misuse(f"{key} is given twice. Keep one.")
        level[leaf] = value
    return changes


def make_character(rules: AnyRules, values: dict[str, Any]) -> Any:
    with_defaults(rules.add_fields, values)
    return rules.create(values)


def read_character(rules: AnyRules, words: Iterable[str]) -> Any:
    edits = named_edits(rules.add_fields, parse_edits(words))
    return make_character(rules, edited_values(rules.add_fields, edits))
