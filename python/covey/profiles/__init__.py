"""What sets each cluster apart, in the table's own units.

Every column compares each cluster with all other rows on one scale, its *contrast*: the share
of the two distributions that does not overlap, from 0 (alike) to 1 (disjoint). So numbers,
categories and holes can be ranked against each other.
"""

from covey.profiles.measure import as_numbers, profile_clusters
from covey.profiles.traits import CategoryProfile, NumberProfile, Profiles

__all__ = ["CategoryProfile", "NumberProfile", "Profiles", "as_numbers", "profile_clusters"]
