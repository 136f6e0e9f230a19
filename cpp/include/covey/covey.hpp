// All of covey's methods and indices.
#pragma once

#include <covey/index/scores.hpp>
#include <covey/kmeans/kmeans.hpp>
#include <covey/methods/auto_cluster.hpp>
#include <covey/methods/ensemble/ensemble.hpp>
#include <covey/methods/swarm_medoids.hpp>
#include <covey/methods/symbiotic.hpp>
#include <covey/methods/tabu.hpp>
