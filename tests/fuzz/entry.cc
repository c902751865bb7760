// libFuzzer's entry points. It leaves flags with two dashes alone: --target=NAME chooses what to
// run, and --seeds=FOLDER has that target's seeds written there first.
#include <google/protobuf/stubs/logging.h>

#include <filesystem>
#include <fstream>
#include <span>

#include "tests/fuzz/target.h"

namespace hearth::fuzz {
namespace {

// Never destroyed, since its threads may outlast main.
Target* chosen_target = nullptr;

std::unique_ptr<Target> TargetNamed(std::string_view name) {
  if (name == "program") return ProgramTarget();
  if (name == "load") return LoadTarget();
  if (name == "log") return LogTarget();
  if (name == "reader") return ReaderTarget("");
  return name.starts_with("reader:") ? ReaderTarget(name.substr(name.find(':') + 1)) : nullptr;
}

std::string_view FlagValue(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return {};
}

void Initialize(std::span<char*> arguments) {
  google::protobuf::SetLogHandler(nullptr);
  const std::string_view name = FlagValue(arguments, "--target=");
  chosen_target = TargetNamed(name).release();
  if (chosen_target == nullptr) {
    std::cerr << "there is no target '" << name << "': see scripts/fuzz --help\n";
    std::_Exit(2);
  }
  const std::filesystem::path folder = FlagValue(arguments, "--seeds=");
  if (folder.empty()) return;
  int number = 0;
  for (const std::string& seed : chosen_target->Seeds()) {
    std::ofstream file(folder / ("seed-" + std::to_string(number++)));
    Require((file << seed << std::flush).good(), folder);
  }
}

}  // namespace
}  // namespace hearth::fuzz

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  hearth::fuzz::Initialize({*argv, static_cast<size_t>(*argc)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hearth::fuzz::chosen_target->Run({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  char* const bytes = reinterpret_cast<char*>(data);
  hearth::fuzz::Random random(seed);
  return hearth::fuzz::chosen_target->Mutate({bytes, size}, most, random).copy(bytes, most);
}
