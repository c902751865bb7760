// The whole of Hearth's C++ client.
#pragma once

// IWYU pragma: begin_exports
#include <hearth/array.h>
#include <hearth/bdd.h>
#include <hearth/client.h>
#include <hearth/graph.h>
#include <hearth/grid.h>
#include <hearth/knapsack.h>
#include <hearth/nest.h>
#include <hearth/queue.h>
#include <hearth/selection.h>
#include <hearth/table.h>
#include <hearth/vector.h>
// IWYU pragma: end_exports
