// The indices that can be chosen by name. To add one, write its file and include it here.
#pragma once

#include <covey/index/adjusted_rand.hpp>
#include <covey/index/calinski_harabasz.hpp>
#include <covey/index/cluster_error.hpp>
#include <covey/index/cs.hpp>
#include <covey/index/davies_bouldin.hpp>
#include <covey/index/dunn.hpp>
#include <covey/index/f_measure.hpp>
#include <covey/index/mutual_info.hpp>
#include <covey/index/silhouette.hpp>
