"""An argument, a field or a setting, described so that any interface can draw it."""

from typing import Any

from gloam.campaign.replies import Input
from gloam.engine import kinds
from gloam.engine.amounts import Expression
from gloam.engine.params import Param, Params, Rows, struct_params
from gloam.engine.ruleset import AnyRules

_TYPES: dict[type[kinds.Kind], Any] = {
    kinds.Number: "number",
    kinds.Flag: "flag",
    kinds.Choice: "choice",
    kinds.Texts: "texts",
    kinds.Counts: "counts",
    kinds.Who: "character",
    Expression: "formula",
    Rows: "rows",
    kinds.Kind: "text",
}


def describe(param: Param, settings: Any = None) -> Input:
    kind = param.kind
    row, offered = getattr(kind, "row", None), kind.offered(settings) if settings else ()
    return Input(
        param.name,
        next(name for known, name in _TYPES.items() if isinstance(kind, known)),
        kind.help,
        kind.allowed(),
        param.required,
        None if param.required or param.default is None else kind.plain(param.default),
        kind.low if isinstance(kind, kinds.Number) else None,
        kind.high if isinstance(kind, kinds.Number) else None,
        getattr(kind, "options", None)
        or getattr(kind, "keys", None)
        or getattr(kind, "suggestions", offered),
        describe_all(struct_params(row), settings) if row else [],
        kind.beside,
        kind.shape,
        kind.label,
        kind.rare,
    )


def describe_all(params: Params, settings: Any = None) -> list[Input]:
    return [describe(param, settings) for param in params.values()]


def describe_fields(rules: AnyRules, fields: Params) -> list[Input]:
    """Describes all but the bookkeeping, whose label is empty."""
    return [one for one in describe_all(fields) if rules.labels.get(one.name) != ""]


def describe_settings(rules: AnyRules) -> list[Input]:
    return describe_all(rules.setting_params, rules.settings)
