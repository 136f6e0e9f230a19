// The metrics that can be chosen by name. To add one, write its file and include it here.
#pragma once

#include <covey/distance/metrics/cosine.hpp>
#include <covey/distance/metrics/euclidean.hpp>
#include <covey/distance/metrics/gower.hpp>
#include <covey/distance/metrics/heom.hpp>
#include <covey/distance/metrics/manhattan.hpp>
