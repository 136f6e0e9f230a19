"""Reruns the experiments of the four papers with paper(), beside the published figures.

The published run counts take hours; --quick makes fewer runs and leaves out the largest sets.
"""

import warnings
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning

from common import parser
from papers import ensemble, isosk, mhtsasm, swarm
from papers.study import Study

PAPERS = {"isosk": isosk, "mhtsasm": mhtsasm, "ensemble": ensemble, "swarm": swarm}

if __name__ == "__main__":
    options = parser(__doc__, PAPERS)
    options.add_argument("--quick", action="store_true", help="end within five minutes")
    options.add_argument(
        "--reference", type=Path, help="the published tables; default: reference/ beside --data"
    )
    arguments = options.parse_args()
    if arguments.data is None:
        options.error("--data is required")
    reference = arguments.reference or arguments.data.resolve().parent / "reference"
    study = Study(arguments.data, reference, arguments.quick)
    # The papers' bounds on k are meant to be reached.
    warnings.simplefilter("ignore", ConvergenceWarning)
    for name in arguments.only:
        PAPERS[name].reproduce(study)
