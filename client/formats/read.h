// Reads a circuit in any format. Every failure is InvalidArgument, as "NAME:LINE: cause" wherever
// there is a line to blame.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/formats/netlist.h"

namespace hearth::formats {

enum class Format : uint8_t { kPla, kBlif, kBench, kAiger, kCnf, kDddmp, kFormula };

// What users call the formats: pla, blif, bench, aiger, cnf, dddmp and formula.
std::vector<std::string> FormatNames();
absl::StatusOr<Format> FormatNamed(absl::string_view name);

// Reads a file, gzipped or not; the path "-" is standard input. With no `format`, the extension
// tells it, in any letter case, or else the content.
absl::StatusOr<Netlist> ReadNetlist(const std::string& path,
                                    std::optional<Format> format = std::nullopt);

// The same for a file's bytes. `name` gives the extension, and stands in messages.
absl::StatusOr<Netlist> DecodeNetlist(const std::string& name, std::string bytes,
                                      std::optional<Format> format = std::nullopt);

}  // namespace hearth::formats
