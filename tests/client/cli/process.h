// Runs the real binaries, each with a temporary folder and an environment of the test's choosing.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace hearth::client_test {

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct Outcome {
  int status = 0;  // Minus the signal's number, if one ended the process.
  std::string out;
  std::string err;
};

enum class TerminalUse { kErrors, kEverything };

class Process {
 public:
  // `environment` has NAME=VALUE settings to add. No daemon or credential is inherited.
  // Standard error, or all three streams, are `terminal`, if that names one.
  Process(const std::filesystem::path& program, std::vector<std::string> arguments,
          std::vector<std::string> environment = {}, const std::string& input = "",
          const std::string& terminal = "", TerminalUse use = TerminalUse::kErrors);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // To its whole process group, as a terminal does.
  void Signal(int signal) const;
  std::string OutputSoFar() const;
  // The bound only keeps a failing test from hanging.
  Outcome Wait(int most_minutes = 1);

 private:
  TemporaryFolder streams_;
  pid_t id_ = -1;
};

std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, const std::string& content);

}  // namespace hearth::client_test
