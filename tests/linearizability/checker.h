// Decides whether a history is linearizable: whether one queue, empty at first, could have given
// every answer by doing each operation at some moment between its call and its return.
//
// It is Wing and Gong's search, with Lowe's memory of the states that have been tried. Claims are
// taken never to time out.
#pragma once

#include <optional>
#include <string>

#include "tests/linearizability/history.h"

namespace hearth::linearizability {

// Nothing if it is. Otherwise, for people, the operations at which the longest attempt was stuck.
std::optional<std::string> FindViolation(const History& history);

}  // namespace hearth::linearizability
