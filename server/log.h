// The daemon's log: a JSON object on a line of standard error for each event. Any thread may write.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <variant>

namespace hearth::server {

enum class Severity : uint8_t { kInfo, kWarning, kError };

struct LogField {
  const char* name;
  std::variant<std::string_view, uint64_t, double> value;
};

// Text may be anyone's, and need not be UTF-8. It never waits for standard error: an event that
// floods, or finds no room, is dropped and counted. `event` must be a literal.
void Log(Severity severity, const char* event, std::initializer_list<LogField> fields = {});

// Waits until all that was logged is written, or for a second.
void FlushLog();

inline constexpr int kFatalStatus = 3;

// Logs the cause and ends the process, for what it cannot survive.
[[noreturn]] void Fatal(std::string_view cause);

}  // namespace hearth::server
