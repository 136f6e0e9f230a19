"""Saves one small model of each estimator into a folder named after this release.

Run it once for each release. The folders of earlier releases must never change: they prove that
their models still open.
"""

import json
from pathlib import Path

import covey

HERE = Path(__file__).parent
ESTIMATORS = [name for name in covey.__all__ if name[0].isupper()]


def main():
    folder = HERE / covey.__version__
    folder.mkdir(exist_ok=True)
    covey.datasets.make_customers(40, outliers=0.025)[0].to_csv(folder / "rows.csv", index=False)
    table, expected = covey.read_table(folder / "rows.csv"), {}
    for name in ESTIMATORS:
        mixed = name in ("AutoCluster", "SwarmMedoids")
        rows = table.drop(columns="customer") if mixed else table[["age", "basket"]].dropna()
        model = getattr(covey, name)(3, random_state=0).fit(rows)
        covey.save(model, folder / f"{name}.covey")
        expected[name] = {
            "rows": rows.index.tolist(),
            "columns": rows.columns.tolist(),
            "labels": model.labels_.tolist(),
            "attributes": sorted(key for key in vars(model) if not key.startswith("_")),
        }
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
