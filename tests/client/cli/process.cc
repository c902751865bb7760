#include "tests/client/cli/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "tests/client/assertions.h"

namespace hearth::client_test {
namespace {

std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  // Not under TMPDIR, whose path may be too long for a socket.
  std::string name = "/tmp/hearth-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Process::Process(const std::filesystem::path& program, std::vector<std::string> arguments,
                 std::vector<std::string> environment, const std::string& input,
                 const std::string& terminal, TerminalUse use) {
  arguments.insert(arguments.begin(), program);
  // Of two settings of one name, the first counts.
  for (char** setting = environ; *setting != nullptr; ++setting) {
    const std::string_view text = *setting;
    if (!text.starts_with("HEARTH_SERVER=") && !text.starts_with("HEARTH_TOKEN=") &&
        !text.starts_with("HEARTH_TLS_")) {
      environment.emplace_back(text);
    }
  }
  const std::filesystem::path& folder = streams_.path();
  WriteFile(folder / "in", input);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, (folder / "in").c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, (folder / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  const std::string errors = terminal.empty() ? (folder / "err").native() : terminal;
  posix_spawn_file_actions_addopen(&files, 2, errors.c_str(), O_WRONLY | O_CREAT | O_NOCTTY, 0600);
  if (use == TerminalUse::kEverything) {
    posix_spawn_file_actions_addopen(&files, 0, terminal.c_str(), O_RDONLY | O_NOCTTY, 0);
    posix_spawn_file_actions_adddup2(&files, 2, 1);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawn(&id_, program.c_str(), &files, &attributes,
                                Pointers(arguments).data(), Pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), program);
}

Process::~Process() {
  if (id_ < 0) return;
  Signal(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::Signal(int signal) const {
  if (id_ > 0) kill(-id_, signal);
}

std::string Process::OutputSoFar() const { return ReadFile(streams_.path() / "out"); }

Outcome Process::Wait(int most_minutes) {
  int status = 0;
  while (!Eventually([&] { return waitpid(id_, &status, WNOHANG) == id_; })) {
    if (--most_minutes == 0) throw std::runtime_error("the process did not end");
  }
  id_ = -1;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          ReadFile(streams_.path() / "out"), ReadFile(streams_.path() / "err")};
}

std::string ReadFile(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

void WriteFile(const std::filesystem::path& path, const std::string& content) {
  std::ofstream(path, std::ios::binary) << content;
}

}  // namespace hearth::client_test
