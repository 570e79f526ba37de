"""Each flag that a message may name exists. The messages are found in the source, so that none needs to be provoked."""

import ast
import re
from pathlib import Path

import rosenblatt
from rosenblatt.cli.app import app
from rosenblatt.cli.terminal import as_flag
from rosenblatt.jobs.train.options import _OPTIONS

SOURCE = Path(rosenblatt.__file__).parent


def flags_of(group):
    for name in group:
        if not name.startswith("-"):
            if any(not each.startswith("-") for each in group[name]):
                yield from flags_of(group[name])
            else:
                arguments = group[name].assemble_argument_collection()
                yield from (flag for argument in arguments for flag in argument.names)


def flags_named_in(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "argument":
            name, *value = (
                getattr(each, "value", "some") if isinstance(each, ast.Constant) else "" for each in node.args
            )
            if name:
                yield node.lineno, as_flag(name, *value).split()[0]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from (
                (node.lineno, flag) for flag in re.findall(r"(?<![\w(-])--[a-z][a-z-]*[a-z]\b(?!-)", node.value)
            )


def test_every_flag_in_a_message_exists():
    # A job gives an estimator's argument the name of the option that sets it.
    known = {"--help", *flags_of(app), *map(as_flag, _OPTIONS)}
    unknown = [
        f"{path.relative_to(SOURCE)}:{line} {flag}"
        for path in sorted(SOURCE.rglob("*.py"))
        for line, flag in flags_named_in(ast.parse(path.read_text(encoding="utf-8")))
        if flag not in known
    ]
    assert not unknown, "\n".join(unknown)
