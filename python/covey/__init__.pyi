# The names that __init__.py loads on first use.
from covey import datasets as datasets
from covey import distributed as distributed
from covey import metrics as metrics
from covey import plot as plot
from covey import stats as stats
from covey._include import get_include as get_include
from covey.estimators.auto import AutoCluster as AutoCluster
from covey.estimators.ensemble import EnsembleKMeans as EnsembleKMeans
from covey.estimators.kmeans import KMeans as KMeans
from covey.estimators.medoids import SwarmMedoids as SwarmMedoids
from covey.estimators.symbiotic import SymbioticKMeans as SymbioticKMeans
from covey.estimators.tabu import TabuKMeans as TabuKMeans
from covey.files.model import load as load
from covey.files.model import save as save
from covey.files.read import read_table as read_table
from covey.reporting.page import report as report
from covey.study.run import compare as compare

__version__: str
