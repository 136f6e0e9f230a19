// All of covey's methods and indices.
#pragma once

#include <covey/index/adjusted_rand.hpp>
#include <covey/index/calinski_harabasz.hpp>
#include <covey/index/cluster_error.hpp>
#include <covey/index/cs.hpp>
#include <covey/index/davies_bouldin.hpp>
#include <covey/index/dunn.hpp>
#include <covey/index/f_measure.hpp>
#include <covey/index/mutual_info.hpp>
#include <covey/index/scores.hpp>
#include <covey/index/silhouette.hpp>
#include <covey/kmeans/kmeans.hpp>
#include <covey/methods/auto_cluster.hpp>
#include <covey/methods/ensemble/ensemble.hpp>
#include <covey/methods/swarm_medoids.hpp>
#include <covey/methods/symbiotic.hpp>
#include <covey/methods/tabu.hpp>
