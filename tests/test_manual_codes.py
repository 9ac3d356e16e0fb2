"""The manual lists every code that a refusal can have, and no other."""

import ast
import re
from functools import cache

from tests.support import ROOT

# The functions that refuse a word as `unknown-…`, and which of their arguments says what the word names.
LOOKUPS = {"unknown": 0, "pick": 2, "read_values": 2, "named_pairs": 2}
# Codes that are worked out, and what they add to those that are spelled out.
FORMATTED = {
    "f'nothing-to-{request.verb}'": {"nothing-to-undo", "nothing-to-redo"},
    """f"unknown-{what.replace(' ', '-')}\"""": set(),
    "self.code": set(),
}


def literals(node):
    if isinstance(node, ast.IfExp):
        return literals(node.body) | literals(node.orelse)
    if isinstance(node, ast.Constant):
        return {node.value}
    return FORMATTED[ast.unparse(node)]


def calls(tree, *names):
    return [call for called, call in every_call(tree) if called in names]


@cache
def every_call(tree):
    """Those of a plain name, and of `super().__init__`."""
    found = (one for one in nodes(tree) if isinstance(one, ast.Call))
    return [
        (one.func.id if isinstance(one.func, ast.Name) else ast.unparse(one.func), one)
        for one in found
        if isinstance(one.func, ast.Name) or getattr(one.func, "attr", "") == "__init__"
    ]


@cache
def nodes(tree):
    return list(ast.walk(tree))


def takes_a_code(node):
    starts = [one for one in node.body if isinstance(one, ast.FunctionDef) and one.name == "__init__"]
    return any(start.args.args[1:] and start.args.args[1].arg == "code" for start in starts)


def codes_in(tree):
    classes = [node for node in nodes(tree) if isinstance(node, ast.ClassDef)]
    general = {"Refusal", *(node.name for node in classes if takes_a_code(node))}
    makers = calls(tree, *general)
    for node in classes:
        if node.name not in general and general & set(map(ast.unparse, node.bases)):
            makers += calls(node, "super().__init__")
    for node in (node for node in classes if "CodedRefusal" in map(ast.unparse, node.bases)):
        yield from (one.value.value for one in node.body if ast.unparse(one).startswith("code = "))
    for call in makers:
        yield from literals(call.args[0])
    for name, place in LOOKUPS.items():
        for call in calls(tree, name):
            if len(call.args) > place and not isinstance(call.args[place], ast.Name):
                yield from (f"unknown-{what.replace(' ', '-')}" for what in literals(call.args[place]))


def test_the_codes_listed_are_those_raised():
    sources = (path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))
    refusing = (source for source in sources if re.search("|".join(["Refusal", "code: ", *LOOKUPS]), source))
    raised = {code for source in refusing for code in codes_in(ast.parse(source))}
    for cached in (nodes, every_call):
        cached.cache_clear()
    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    table = page.partition("| codes | cause |")[2].partition("\n\n")[0]
    listed = {code for row in table.splitlines()[2:] for code in re.findall("`(.+?)`", row.split("|")[1])}
    assert raised == listed
