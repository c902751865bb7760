// A temporary folder, whose files are read and written all at once.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>

namespace hearth::store_test {

// Contents by name.
using Files = std::map<std::string, std::string>;

class Folder {
 public:
  explicit Folder(const Files& files = {})
      : path_(std::filesystem::temp_directory_path() / "hearth-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
    for (const auto& [name, bytes] : files) std::ofstream(PathOf(name)) << bytes;
  }
  Folder(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string PathOf(const std::string& name) const { return path_ + "/" + name; }

  Files Read() const {
    Files files;
    for (const auto& entry : std::filesystem::directory_iterator(path_)) {
      std::ostringstream bytes;
      bytes << std::ifstream(entry.path()).rdbuf();
      files[entry.path().filename()] = bytes.str();
    }
    return files;
  }

 private:
  std::string path_;
};

}  // namespace hearth::store_test
