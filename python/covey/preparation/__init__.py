"""AutoCluster's preparation: from any table to a complete matrix in which columns count fairly."""

from covey.preparation.learning import prepare
from covey.preparation.matrix import Preparation

__all__ = ["Preparation", "prepare"]
