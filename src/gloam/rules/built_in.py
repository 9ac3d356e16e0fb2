"""The base of the five rule sets that are written in Python."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from gloam.engine.character_rules import C, S, T
from gloam.engine.ruleset import RuleSet
from gloam.rules.catalogue import shipped_demo


class BuiltIn(RuleSet[S, C, T]):
    """Keeps its outlook and habits in another module, so that a move from the shell does not load them."""

    forecasting: tuple[str, str]  # that module, and the name of its `Outlook`

    def _load(self, name: str) -> Any:
        return getattr(import_module(self.forecasting[0]), name)

    def outlook(self) -> Any:
        return self._load(self.forecasting[1])(self)

    def habits(self) -> Mapping[str, Sequence[Mapping[str, int]]]:
        return dict(self._load("HABITS"))

    def demo(self) -> str:
        return shipped_demo(self.id)
