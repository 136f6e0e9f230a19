import html
import json
import os
import re
import shutil
import subprocess

import matplotlib.figure
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_circles

import covey
from covey.reporting.findings import Findings
from covey.reporting.page import render_report

ATTACK = "<img src=x onerror=alert(1)>$^$"
CUSTOMERS = covey.datasets.make_customers(300, outliers=0.02)[0].drop(columns="customer")
BLOBS = make_blobs(150, 3, centers=3, random_state=1)[0]
ESTIMATORS = [name for name in covey.__all__ if name[0].isupper()]

# Loads the page in a frame, as the page itself allows no script, and measures it.
PROBE = """<iframe src="report.html" style="width:WIDTHpx;height:800px" onload="
  const page = this.contentDocument, all = (query) => [...page.querySelectorAll(query)];
  document.body.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    foreign: all('img, script, link, [src]').length,
    drawn: all('.dots').filter((path) => path.getBBox().width > 0).length,
    text: page.body.innerText,
  })"></iframe>"""


def text_of(path):
    return html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", path.read_text("utf-8")))


def axes():
    return matplotlib.figure.Figure().add_subplot()


@pytest.fixture
def browser(tmp_path):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is missing")

    def measure(width):
        (probe := tmp_path / "probe.html").write_text(PROBE.replace("WIDTH", str(width)))
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        flags += ["--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}"]
        done = subprocess.run(
            [program, *flags, "--dump-dom", probe.as_uri()], capture_output=True, timeout=120
        )
        return json.loads(html.unescape(re.search("<body>(.*)</body>", done.stdout.decode())[1]))

    return measure


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_has_a_report_and_plots(name, tmp_path):
    model = getattr(covey, name)(3, random_state=0).fit(BLOBS)
    text = text_of(covey.report(model, BLOBS, tmp_path / "r.html"))
    assert "3 groups in 150 rows" in text
    assert "clearly separated" in text
    assert not re.search(r"\bnan\b|\bNone\b", (tmp_path / "r.html").read_text("utf-8"))
    dots = covey.plot.clusters(model, BLOBS, ax=axes()).collections
    assert sum(len(group.get_offsets()) for group in dots) == 150
    bars = covey.plot.sizes(model, ax=axes()).patches
    assert [bar.get_height() for bar in bars] == np.bincount(model.labels_).tolist()


def test_users_text_stays_text_in_a_browser(browser, tmp_path):
    table = CUSTOMERS.rename(columns={"income": ATTACK}).replace("app", ATTACK)
    covey.report(
        covey.SwarmMedoids(4, random_state=0).fit(table),
        table,
        tmp_path / "report.html",
        title=ATTACK,
    )
    seen = browser(380)
    assert (seen["overflow"], seen["foreign"], seen["drawn"]) == (0, 0, 4)
    assert f"4 groups in {ATTACK}" in seen["text"]


def test_many_groups_and_columns_stay_small_and_fit_the_window(browser, tmp_path):
    rows = make_blobs(1000, 500, centers=100, random_state=0)[0]
    page = covey.report(covey.KMeans(100, random_state=0).fit(rows), rows, tmp_path / "report.html")
    seen = browser(1200)
    assert (seen["overflow"], seen["drawn"]) == (0, 100)
    assert page.stat().st_size < 1e6


def test_the_page_does_not_grow_with_the_rows(tmp_path):
    rows = np.random.default_rng(0).normal(size=(300_000, 3))
    assert covey.report(covey.KMeans(2).fit(rows), rows, tmp_path / "r.html").stat().st_size < 3e5


def test_clarity_tells_rings_from_a_cut_cloud():
    rings = make_circles(600, factor=0.4, noise=0.04, random_state=0)[0]
    assert (
        Findings(covey.EnsembleKMeans(2, random_state=0).fit(rings), rings).clarity().word
        == "clear"
    )
    rng = np.random.default_rng(0)
    for cloud in rng.normal(size=(3000, 2)), rng.random((3000, 2)), rng.integers(4, size=(3000, 3)):
        assert Findings(covey.KMeans(2, random_state=0).fit(cloud), cloud).clarity().grade < 2


def test_other_rows_of_the_same_number_get_their_own_labels():
    model = covey.KMeans(3, random_state=0).fit(BLOBS)
    np.testing.assert_array_equal(Findings(model, BLOBS[::-1]).labels, model.labels_[::-1])


def test_a_weighted_sample_stands_for_the_whole_table():
    model = covey.KMeans(3, random_state=0).fit(BLOBS)
    findings = Findings(model, BLOBS[:100], weights=np.full(100, 12.5), is_sample=True)
    assert "1,250 rows" in render_report(findings).decode()


def test_typical_rows_and_outliers_are_the_right_ones():
    rows = np.vstack([BLOBS, [[500, 0, 0]]])
    model = covey.KMeans(3, exclude_outliers=True, random_state=0).fit(rows)
    findings = Findings(model, rows)
    assert findings.farthest_outliers(1).tolist() == [150]
    for cluster in range(3):
        assert (
            findings.typical_rows(cluster, 1)[0] in model.transform(rows)[:, cluster].argsort()[:2]
        )


@pytest.mark.parametrize(
    ("rows", "k", "shown"),
    [
        (np.arange(9.0)[:, None], 2, slice(None)),
        (np.ones((5, 3)), 1, slice(None)),
        (np.eye(3), 3, slice(None)),
        (BLOBS * 1e-12, 3, slice(None)),
        (BLOBS, 3, slice(1)),
    ],
)
@pytest.mark.filterwarnings("error")
def test_degenerate_tables(rows, k, shown, tmp_path):
    page = covey.report(covey.KMeans(k, random_state=0).fit(rows), rows[shown], tmp_path / "r.html")
    assert not re.search(r"\bnan\b|\binf\b", page.read_text("utf-8"))


def test_plots_draw_users_text_and_the_models_figures():
    table = CUSTOMERS.rename(columns={"income": ATTACK}).replace("app", ATTACK)
    model = covey.SwarmMedoids(random_state=0).fit(table)
    figure = matplotlib.figure.Figure()
    grid = iter(figure.subplots(5))
    covey.plot.profiles(model, table, ax=next(grid))
    covey.plot.feature(model, table, ATTACK, ax=next(grid))
    bars = covey.plot.feature(model, table, "channel", ax=next(grid)).patches
    scores = covey.plot.k_scores(model, ax=next(grid)).lines[0]
    history = covey.plot.convergence(model, ax=next(grid)).lines[0]
    figure.draw_without_rendering()
    assert sum(bar.get_width() for bar in bars) == pytest.approx(model.n_clusters_)
    assert dict(scores.get_xydata()) == model.k_scores_
    np.testing.assert_array_equal(history.get_ydata(), model.history_)


def test_the_graph_has_every_link():
    model = covey.EnsembleKMeans(3, random_state=0).fit(pd.DataFrame(BLOBS))
    links, nodes = covey.plot.graph(model, ax=axes()).collections
    assert (2 * len(links.get_segments()), len(nodes.get_offsets())) == (
        model.graph_.nnz,
        len(model.nodes_),
    )
    with pytest.raises(ValueError, match="needs graph_"):
        covey.plot.graph(covey.KMeans(2).fit(BLOBS), ax=axes())


def test_weights_move_the_shares_but_not_the_row_counts(tmp_path):
    model = covey.KMeans(3, random_state=0).fit(BLOBS)
    weights = np.where(model.labels_ == 0, 5.0, 1)
    findings = Findings(model, BLOBS, weights=weights)
    totals = np.bincount(model.labels_, weights)
    np.testing.assert_allclose(findings.profiles.shares, totals / totals.sum())
    page = covey.report(model, BLOBS, tmp_path / "page.html", sample_weight=weights).read_text()
    assert f"{len(BLOBS):,} rows" in page
    assert "weight" in page.split("</style>")[1]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("names", [["text"], ["number"], ["text", "number", "full"]])
def test_empty_columns_get_a_page(names, tmp_path):
    table = pd.DataFrame({"text": [None] * 9, "number": np.nan, "full": np.arange(9.0)})[names]
    model = covey.SwarmMedoids(1).fit(table)
    assert "9 rows" in covey.report(model, table, tmp_path / "page.html").read_text()
