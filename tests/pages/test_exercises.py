"""What the exercises say that their commands print is what they print, and both languages have the same commands."""

import re
import shlex
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks_of(name):
    return re.findall(r"^```(\w*)\n(.*?)^```", (DOCS / name).read_text(encoding="utf-8"), re.M | re.S)


def test_each_excerpt_is_printed_in_its_order(run):
    names, printed, checked = {}, "", 0
    for language, code in blocks_of("exercises.md"):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            printed = "".join(run(*shlex.split(line)[1:]).out for line in code.splitlines())
        else:
            for line in code.splitlines():
                assert line in printed
                printed = printed.partition(line)[2]
            checked += 1
    assert checked == 5


def test_the_chinese_page_has_the_same_commands_and_excerpts():
    assert blocks_of("exercises.zh.md") == blocks_of("exercises.md")
