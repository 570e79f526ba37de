"""From a template to a file. Escaping is on, so a value is always text."""

import os
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from rosenblatt.atomic import replacing
from rosenblatt.plot.words import shortened

Json: TypeAlias = Mapping[str, "Json"] | Sequence["Json"] | str | float | None

_JSON = {"ensure_ascii": False, "allow_nan": False, "separators": (",", ":")}


def _asset(name: str) -> Markup:
    """One of our own scripts or style sheets, as it is: its braces are not a template's."""
    return Markup(files(__package__).joinpath("templates", *name.split("/")).read_text(encoding="utf-8"))


_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.globals["asset"] = _asset
_templates.filters |= {"shortened": shortened}
_templates.policies["json.dumps_kwargs"] = _JSON


def write_page(template: str, path: str | os.PathLike[str], **values: object) -> None:
    page = _templates.get_template(template).render(values)
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def size_in_page(data: Json) -> int:
    """The bytes that `data | tojson` takes."""
    return len(htmlsafe_json_dumps(data, None, **_JSON).encode(errors="replace"))
