// One of NVIDIA's libraries, loaded at run time and called with no header, so that the peer builds
// and starts without it.
#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <string>

namespace hearth::bench::vectors {

class LoadedLibrary {
 public:
  // Looks where the loader does, in CUDA's usual folder, and then anywhere under the folders that
  // HEARTH_CUDA_LIBRARIES lists.
  explicit LoadedLibrary(const std::string& name) {
    if (Open(name) || Open("/usr/local/cuda/lib64/" + name)) return;
    const char* listed = std::getenv("HEARTH_CUDA_LIBRARIES");
    std::istringstream folders(listed == nullptr ? "" : listed);
    for (std::string folder; std::getline(folders, folder, ':');) {
      std::error_code error;
      for (std::filesystem::recursive_directory_iterator file(folder, error), end;
           !error && file != end; file.increment(error)) {
        if (file->path().filename() == name && Open(file->path())) return;
      }
    }
    throw std::runtime_error("cannot load " + name + ": see HEARTH_CUDA_LIBRARIES");
  }

  bool Has(const std::string& function) const {
    return dlsym(handle_, function.c_str()) != nullptr;
  }

  // The arguments must have exactly the types that the function takes, with int for an enum.
  template <typename... Arguments>
  void operator()(const std::string& function, Arguments... arguments) const {
    const auto call = reinterpret_cast<int (*)(Arguments...)>(dlsym(handle_, function.c_str()));
    if (call == nullptr) throw std::runtime_error("there is no " + function);
    const int status = call(arguments...);
    if (status != 0) throw std::runtime_error(function + " gave status " + std::to_string(status));
  }

 private:
  bool Open(const std::string& path) {
    handle_ = dlopen(path.c_str(), RTLD_LAZY);
    return handle_ != nullptr;
  }

  void* handle_ = nullptr;
};

}  // namespace hearth::bench::vectors
