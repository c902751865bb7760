#include "client/offload/static_tls.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/offload/object_file.h"

namespace hearth::offload {
namespace {

constexpr uint64_t kDefaultSpareBytes = 512;
// The room comes out of every thread's stack, so this guess at what a script starts is modest.
constexpr uint64_t kScriptSpareBytes = 4096;

// What ldd prints. None of the program's code runs.
std::string ListLibraries(std::string linker, std::string program) {
  std::array<int, 2> ends{};
  if (!std::filesystem::path(linker).filename().native().starts_with("ld-linux-") ||
      pipe2(ends.data(), O_CLOEXEC) != 0) {
    return "";
  }
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, writing.get(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::string option = "--list";
  const std::array<char*, 4> words = {linker.data(), option.data(), program.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, linker.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  writing = Descriptor();
  if (error != 0) return "";
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t bytes = 0; (bytes = read(reading.get(), block.data(), block.size())) > 0;) {
    text.append(block.data(), bytes);
  }
  waitpid(child, nullptr, 0);
  return text;
}

uint64_t LibrariesBytes(const ObjectFile& program) {
  uint64_t bytes = 0;
  const std::string listing = ListLibraries(program.interpreter(), program.path());
  // As in "\tlibm.so.6 => /lib/libm.so.6 (0x7f00)", or with the path alone.
  for (absl::string_view line : absl::StrSplit(listing, '\n')) {
    line = absl::StripPrefix(line.substr(0, line.rfind(" (0x")), "\t");
    if (const size_t arrow = line.find(" => "); arrow != line.npos) line.remove_prefix(arrow + 4);
    const auto library = ObjectFile::Open(std::string(line));
    if (library.ok()) bytes += (*library)->thread_local_bytes();
  }
  return bytes;
}

}  // namespace

std::string StaticTlsTunable(const std::string& path) {
  auto program = ObjectFile::Open(path);
  uint64_t bytes = program.ok() ? kDefaultSpareBytes : kScriptSpareBytes;
  // Any program will do to find the libraries of LD_PRELOAD.
  if (!program.ok()) program = ObjectFile::Open("/bin/sh");
  if (program.ok()) bytes += LibrariesBytes(**program);
  return absl::StrCat("glibc.rtld.optional_static_tls=", bytes);
}

}  // namespace hearth::offload
