// What Hearth keeps in comments in a DDDMP file's header, where other readers pass over it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

// Each is empty if the file does not say.
struct DddmpNotes {
  // The format has .rootnames, but the Python reader in `dd` refuses it.
  std::vector<std::string> root_names;
  // By variable, the names that are not one word, and have a stand-in in the format's own fields.
  std::map<uint32_t, std::string> variable_names;
  // Those outside the support, which the format does not number, from the top down. They go without
  // saying if they rise.
  std::vector<uint32_t> unused_variables;
};

// Whole lines.
std::string DddmpNotesText(const DddmpNotes& notes);

absl::StatusOr<DddmpNotes> ReadDddmpNotes(const TextFile& file);

}  // namespace hearth::formats
