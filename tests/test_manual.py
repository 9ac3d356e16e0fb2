"""The manual is true: its examples run, its tables match the declarations, and its links lead somewhere."""

import re
import shlex

import pytest

from tests.in_process import run_often
from tests.reference import PAGES, brought_up_to_date
from tests.support import ROOT

BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
TEXTS = {str(page.relative_to(ROOT)): page.read_text(encoding="utf-8") for page in PAGES}


def pages_with(pattern):
    return [page for page, text in TEXTS.items() if re.search(pattern, text)]


def squeezed(text):
    return " ".join(text.split())


def run_example(folder, example):
    line, *shown = example.splitlines()
    program, *words = shlex.split(line, comments=True)
    assert program == "gloam", line
    done = run_often(folder, *words)
    assert done.returncode == line.endswith("# refused"), (line, done.stderr)
    assert shown or not done.returncode, f"{line} must show why"
    output = squeezed(done.stdout + done.stderr)
    for wanted in shown:
        pattern = ".*".join(re.escape(squeezed(part)) for part in wanted.split("…"))
        assert re.search(pattern, output), f"{line}\nshould show: {wanted}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", pages_with("```(console|python)"))
def test_the_examples_run(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    names, ran = {}, 0
    for language, title, body in BLOCK.findall(TEXTS[page]):
        if title:
            (tmp_path / title).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(body, names)
            ran += 1
        elif language == "console":
            for example in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                run_example(tmp_path, example)
                ran += 1
    assert ran


@pytest.mark.parametrize("page", pages_with("<!-- reference"))
def test_the_tables_match_the_declarations(page):
    assert TEXTS[page] == brought_up_to_date(TEXTS[page]), "Run `python -m tests.reference`."


def test_every_link_leads_somewhere_and_every_page_is_listed():
    for page, text in TEXTS.items():
        for target in re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", BLOCK.sub("", text)):
            assert (ROOT / page).parent.joinpath(target).exists(), (page, target)
        assert page == "README.md" or re.search(rf"\]\({page}[)#]", TEXTS["README.md"]), page
