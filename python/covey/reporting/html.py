"""Fills the pages' templates, escaping every value."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

import covey
from covey import _words
from covey.reporting import style


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("covey.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=_words.number, percent=_words.percent, count=_words.count, shorten=_words.shorten
    )
    environment.filters["column"] = _words.column_name
    environment.globals.update(color=style.color, version=covey.__version__)
    return environment


def render(template: str, **values: Any) -> bytes:
    page = _environment().get_template(template).render(**values)
    return page.encode(errors="replace")  # file names can hold bytes that are not text
