// All of covey's methods and indices.
#pragma once

#include <covey/kmeans/kmeans.hpp>
#include <covey/methods/tabu.hpp>
