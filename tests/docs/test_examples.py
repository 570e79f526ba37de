"""The examples of the README, the docs and the docstrings run, and what they show is what happens."""

import ast
import doctest
import importlib
import re
import shlex
from pathlib import Path

import pytest

import rosenblatt
from rosenblatt.cli.app import main

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = [path for path in sorted((ROOT / "src").rglob("*.py")) if ">>>" in path.read_text(encoding="utf-8")]
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_command(line, capsys):
    capsys.readouterr()
    status = main(shlex.split(line, comments=True)[1:])
    out, err = capsys.readouterr()
    assert status == 0, f"{line}\n{err}"
    return out


def run_python(code, names, page):
    if not code.startswith(">>>"):
        return exec(compile(code, str(page), "exec"), names)
    example = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), 0)
    example.globs, complaints = names, []
    doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example, None, complaints.append, False)
    assert not complaints, "".join(complaints)


@pages
def test_a_pages_examples(page, tmp_path, monkeypatch, capsys):
    """A `console` block is a command and its output. An `sh` block's commands need only succeed."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        assert language in ("python", "console", "sh", "text", "json", "math")
        if language == "python":
            run_python(code, names, page)
        elif language == "console":
            for exchange in re.split(r"^\$ ", code, flags=re.M)[1:]:
                line, shown = exchange.split("\n", 1)
                assert run_command(line, capsys).strip() == shown.strip()
        elif language == "sh":
            for line in re.findall(r"^rosenblatt .*", code.replace("\\\n", " "), re.M):
                run_command(line, capsys)


@pages
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_docstrings(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = importlib.import_module(".".join(path.relative_to(ROOT / "src").with_suffix("").parts))
    tree = ast.parse(path.read_text(encoding="utf-8"))
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)]
    texts = [text for text in map(ast.get_docstring, nodes) if ">>>" in (text or "")]
    assert texts
    for text in texts:
        run_python(text[text.index(">>>") :], dict(vars(module)), path)


def test_the_changelogs_links():
    test_links_lead_somewhere(ROOT / "CHANGELOG.md")


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_public_name_and_argument_is_in_the_reference():
    reference = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    names = [*rosenblatt.__all__, *rosenblatt.Perceptron().get_params(), *rosenblatt.DualPerceptron().get_params()]
    assert [name for name in names if not re.search(rf"`{name}\b", reference)] == []


@pytest.mark.parametrize("command", ["train", "predict", "evaluate", "show", "check", "export", "playground"])
def test_every_option_is_in_the_reference(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    reference = (ROOT / "docs" / "command.md").read_text(encoding="utf-8")
    options = set(re.findall(r"--(?:no-)?([a-z][a-z0-9-]*)", run_command(f"rosenblatt {command} --help", capsys)))
    assert options
    assert [option for option in options if not re.search(rf"--(no-)?{option}\b", reference)] == []
