// The swarms that can be chosen by name. To add one, write its file and include it here.
#pragma once

#include <covey/methods/medoids/swarms/bat.hpp>
#include <covey/methods/medoids/swarms/bee.hpp>
#include <covey/methods/medoids/swarms/firefly.hpp>
