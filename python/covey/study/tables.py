"""An index's table of means, for a page, Markdown or LaTeX."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from covey._words import shorten
from covey.stats import RTOL
from covey.study.scoring import INDICES

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {
        sign: f"\\text{name}{{}}"
        for sign, name in zip(
            "\\~^<>|",
            ["backslash", "asciitilde", "asciicircum", "less", "greater", "bar"],
            strict=True,
        )
    }
    | {"[": "{[}", "*": "{*}", "±": r"$\pm$"}
)


@dataclass(frozen=True)
class IndexTable:
    title: str
    names: list[str]
    rows: list[tuple[str, list[tuple[str, bool]]]]  # each cell's text, and whether it is the best


def _number_format(means: Any, index: str) -> str:
    """Give a row one number of decimals, enough to tell its estimators apart."""
    means = np.abs(means[np.isfinite(means)])
    if index in ("seconds", "n_clusters") or not means.any():
        return ".3g"
    decimals = 2 - int(
        np.floor(np.log10(np.clip(np.ptp(means) or np.inf, 1e-4 * means.max(), means.max())))
    )
    return f".{max(decimals, 0)}f" if -8 < decimals < 9 else ".6g"


def index_table(results: Any, index: str) -> IndexTable:
    means, spreads = results.table(index), results.table(index, "sd")
    higher, rows = INDICES.get(index), []

    def add(name: str, values: Any, texts: list[str], pick: Any) -> None:
        best = np.isclose(values, pick(values), RTOL, 0) & (higher is not None)
        rows.append((shorten(name, 60), list(zip(texts, best, strict=True))))

    for (dataset, row), sds in zip(means.iterrows(), spreads.to_numpy(), strict=True):
        form = _number_format(row.to_numpy(), index)
        texts = [
            "n/a"
            if np.isnan(mean)
            else f"{mean:{form}}" + f" ± {sd:{form}}" * bool(sd > RTOL * abs(mean))
            for mean, sd in zip(row, sds, strict=True)
        ]
        add(dataset, row, texts, lambda values: values.max() if higher else values.min())
    if higher is not None and min(means.shape) > 1:
        ranks = results.friedman(index).ranks
        add("mean rank", ranks, [f"{rank:.2f}" for rank in ranks], min)
    order = "" if higher is None else f"; {'higher' if higher else 'lower'} is better"
    return IndexTable(f"{index} (mean ± sd{order})", [shorten(name, 60) for name in means], rows)


def markdown(table: IndexTable) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&$~]|\b_|_\b", r"\\\g<0>", text)

    lines = [["data set", *map(plain, table.names)], ["---", *["---:"] * len(table.names)]]
    for name, cells in table.rows:
        lines.append([plain(name), *(f"**{text}**" if best else text for text, best in cells)])
    return f"### {table.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex(table: IndexTable) -> str:
    def line(name: str, cells: list[tuple[str, bool]]) -> str:
        texts = [(text.translate(_LATEX), best) for text, best in [(name, False), *cells]]
        return " & ".join(rf"\textbf{{{text}}}" if best else text for text, best in texts) + r" \\"

    return "\n".join(
        [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{table.title.translate(_LATEX)}}}",
            rf"\begin{{tabular}}{{l{'r' * len(table.names)}}}",
            r"\hline",
            line("data set", [(name, False) for name in table.names]),
            r"\hline",
            *(line(*row) for row in table.rows),
            r"\hline",
            r"\end{tabular}",
            "\\end{table}\n",
        ]
    )


TEXT_FORMATS = {".md": markdown, ".tex": latex}
