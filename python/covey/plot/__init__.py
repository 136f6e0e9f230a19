"""The report's pictures, and a few more, on matplotlib axes.

Each function draws on `ax`, or on a new figure if none is given, and returns the axes.
"""

from covey.plot.models import clusters, convergence, feature, graph, k_scores, profiles, sizes
from covey.plot.studies import boxes, critical_difference

__all__ = [
    "boxes",
    "clusters",
    "convergence",
    "critical_difference",
    "feature",
    "graph",
    "k_scores",
    "profiles",
    "sizes",
]
