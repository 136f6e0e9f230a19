"""Reads a table from a file."""

import re
from os import PathLike
from pathlib import Path

import arff
import pandas as pd


def read_table(source: str | PathLike[str]) -> pd.DataFrame:
    """Read a CSV or ARFF file."""
    path = Path(source)
    if path.suffix != ".arff":
        return pd.read_csv(path, na_values=["?"])
    text = re.sub(r"(?im)^(@attribute.*\s(?:integer|real))\s*\[.*\]\s*$", r"\1", path.read_text())
    content = arff.loads(text)
    table = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    for name, kind in content["attributes"]:
        if isinstance(kind, list):
            table[name] = pd.Categorical(table[name], [v for v in kind if v is not None])
        elif kind != "STRING":
            table[name] = table[name].astype(float)
    return table
