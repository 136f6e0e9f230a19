"""Alotaibi (2022): MHTSASM's sums of squares and F-measures."""

import numpy as np

from common import Table
from covey import TabuKMeans, metrics
from papers.study import Study, mean, repeat

RUNS = 7
F_MEASURE_RUNS = 10


def sums_of_squares(study: Study) -> None:
    cases = study.published("mhtsasm_sse").groupby(["dataset", "k"], as_index=False).first()
    columns = ["set", "k", "published optimum", "k-means", "MHTSASM", "paper()", "default"]
    table = Table(f"MHTSASM: % above the published optimum, mean of {RUNS} runs", columns)
    for _, case in cases.iterrows():
        rows, _ = study.load(case.dataset)
        ours = [
            np.mean([fitted.inertia_ for fitted in repeat(model, rows, RUNS)])
            for model in (TabuKMeans.paper(case.k), TabuKMeans(case.k))
        ]
        errors = [case["K-M"], case.MHTSASM, *(100 * (np.array(ours) / case.f_opt - 1))]
        cells = ("-" if np.isnan(error) else f"{error:z.2f}" for error in errors)
        table.row(case.dataset, case.k, f"{case.f_opt:.6g}", *cells)


def f_measures(study: Study) -> None:
    runs = study.runs(F_MEASURE_RUNS, 4)
    figures = study.published("mhtsasm_fmeasure").query("p == 2.5")
    figures = figures.pivot(index="dataset", columns="algorithm", values="f_measure")
    figures = figures[["KHM", "PSO", "PSOKHM", "MHTSASM"]]
    columns = ["set", *figures.columns, "paper()", "default"]
    table = Table(f"MHTSASM: F-measure, mean of {runs} runs", columns)
    for name, row in figures.iterrows():
        rows, truth = study.load(name)
        k = len(set(truth))
        ours = [
            mean(metrics.f_measure(truth, fitted.labels_) for fitted in repeat(model, rows, runs))
            for model in (TabuKMeans.paper(k), TabuKMeans(k))
        ]
        table.row(name, *(f"{value:.3f}" for value in row), *ours)


def findings(study: Study) -> None:
    cases = study.published("mhtsasm_sse").groupby(["dataset", "k"]).first()
    columns = ["input", "k", "published error, %", "paper(), %"]
    table = Table("MHTSASM: other inputs against the same optima", columns)
    inputs = [("bavaria2, first three columns", "bavaria2", study.load("bavaria2")[0][:, :3], 2)]
    inputs += [("iris, UCI copy", "iris", study.load("iris_uci")[0], k) for k in range(2, 6)]
    for title, name, rows, k in inputs:
        case = cases.loc[name, k]
        error = 100 * (TabuKMeans.paper(k, random_state=0).fit(rows).inertia_ / case.f_opt - 1)
        table.row(title, k, f"{case.MHTSASM:.2f}", f"{error:z.2f}")


def reproduce(study: Study) -> None:
    sums_of_squares(study)
    f_measures(study)
    findings(study)
