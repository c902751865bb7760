// NumPy's .npy files, as numpy.lib.format defines them.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/formats/number_column.h"
#include "client/formats/source.h"

namespace hearth::formats {

bool IsNpy(absl::string_view bytes);

// An array of any shape gives its values row after row. Types narrower than 32 bits are widened.
absl::StatusOr<NumberColumn> ReadNpy(const Source& source);

// What comes before the column's bytes, in a file of one dimension.
std::string NpyHeader(const NumberColumn& column);

}  // namespace hearth::formats
