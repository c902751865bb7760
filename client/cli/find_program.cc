#include "client/cli/find_program.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace hearth::cli {

std::optional<std::string> FindProgram(const std::string& name, const std::string& first_folder) {
  std::vector<std::string> folders = {first_folder};
  if (const char* path = std::getenv("PATH")) {  // NOLINT(concurrency-mt-unsafe)
    for (const absl::string_view folder : absl::StrSplit(path, ':')) folders.emplace_back(folder);
  }
  for (const std::string& folder : folders) {
    std::string program = absl::StrCat(folder, "/", name);
    std::error_code ignored;
    if (!folder.empty() && std::filesystem::is_regular_file(program, ignored) &&
        access(program.c_str(), X_OK) == 0) {
      return program;
    }
  }
  return std::nullopt;
}

}  // namespace hearth::cli
