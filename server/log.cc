#include "server/log.h"

#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <string>

#include "absl/time/clock.h"

namespace hearth::server {

void Log(Severity severity, const char* event, std::initializer_list<LogField> fields) {
  constexpr std::array kLevels{"info", "warning", "error"};
  nlohmann::ordered_json entry{
      {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone())},
      {"level", kLevels[static_cast<size_t>(severity)]},
      {"event", event}};
  for (const LogField& field : fields) {
    std::visit([&](auto value) { entry[field.name] = value; }, field.value);
  }
  const std::string line =
      entry.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace) + '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace hearth::server
