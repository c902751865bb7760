// What a caller may do in its namespace.
#pragma once

#include <cstdint>

namespace hearth::server {

// A reader may query what is named, and do as it likes with structures that have never had a name.
enum class Rights : uint8_t { kRead, kWrite };

}  // namespace hearth::server
