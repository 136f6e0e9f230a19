"""The published SOS on flame, beside MetaCluster's.

MetaCluster needs an environment of its own: ``pip install metacluster "plotly<6" "kaleido<1"``.
Pass that environment's interpreter as ``--peer``.
"""

import subprocess
from functools import partial

import covey
from common import Table, load_numeric, parser, timed

PEER = """
import sys, time
import numpy as np
from metacluster import Data, MhaKCentersClustering
rows = np.loadtxt(sys.stdin)
two_classes = Data(rows, np.arange(len(rows)) % 2)  # it reads only the number of clusters from them
model = MhaKCentersClustering("OriginalSOS", {"epoch": 200, "pop_size": 44}, seed=0)
start = time.perf_counter()
model.fit(two_classes, obj="DBI", verbose=False)
print(time.perf_counter() - start)
"""

if __name__ == "__main__":
    flags = parser(__doc__)
    flags.add_argument("--peer", required=True)
    arguments = flags.parse_args()
    rows, _ = load_numeric(arguments.data, "flame")
    text = "\n".join(" ".join(map(str, row)) for row in rows)
    printed = subprocess.check_output([arguments.peer, "-c", PEER], input=text, text=True)
    theirs = float(printed.split()[-1])
    table = Table(
        "44 organisms, 200 iterations", ["most clusters", "covey s", "MetaCluster s", "ratio"]
    )
    for most in (2, 10):
        ours, _ = timed(partial(covey.SymbioticKMeans.paper("sos", max_clusters=most).fit, rows))
        table.row(most, ours, theirs, theirs / ours)
