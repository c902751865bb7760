// The terminal on standard output, as a page that is drawn over and over. The last one stays on it.
#pragma once

#include <termios.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace hearth::cli {

class Screen {
 public:
  struct Size {
    size_t lines = 0;
    size_t columns = 0;
    bool operator==(const Size&) const = default;
  };

  // Whether standard output is a terminal that can move its cursor.
  static bool IsAvailable();
  // What a page may fill.
  static Size Room();

  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  // Whole lines of printable text. What does not fit is cut off.
  absl::Status Draw(const std::string& page);

  // Absent if the time passes, or a signal comes, first.
  std::optional<char> AwaitKey(absl::Duration most);

 private:
  bool HasKeyboard() const;

  // As it was found. Absent if standard input is no terminal.
  std::optional<termios> keyboard_;
  bool cleared_ = false;
};

}  // namespace hearth::cli
