#include "client/cli/screen.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/answer.h"

namespace hearth::cli {
namespace {

constexpr char kCursorHome[] = "\x1b[H";
constexpr char kEraseScreen[] = "\x1b[2J";
constexpr char kEraseRestOfLine[] = "\x1b[K";
constexpr char kEraseRestOfScreen[] = "\x1b[J";
constexpr winsize kUsualWindow = {.ws_row = 24, .ws_col = 80, .ws_xpixel = 0, .ws_ypixel = 0};

// No character of UTF-8 takes more columns than bytes.
absl::string_view CutToColumns(absl::string_view line, size_t columns) {
  while (columns > 0 && columns < line.size() && (line[columns] & 0xC0) == 0x80) --columns;
  return line.substr(0, columns);
}

}  // namespace

bool Screen::IsAvailable() {
  const char* terminal = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe)
  return isatty(STDOUT_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// Writing in the last column would wrap, and ending the last line would scroll.
Screen::Size Screen::Room() {
  winsize window = {};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_row == 0 || window.ws_col == 0) {
    window = kUsualWindow;
  }
  return {.lines = window.ws_row - 1U, .columns = window.ws_col - 1U};
}

Screen::Screen() {
  if (termios found = {}; tcgetattr(STDIN_FILENO, &found) == 0) keyboard_ = found;
}

Screen::~Screen() {
  if (HasKeyboard()) tcsetattr(STDIN_FILENO, TCSANOW, &*keyboard_);
}

absl::Status Screen::Draw(const std::string& page) {
  Size room = Room();
  std::string drawing =
      absl::StrCat(kCursorHome, std::exchange(cleared_, true) ? "" : kEraseScreen);
  for (const absl::string_view line : absl::StrSplit(absl::StripSuffix(page, "\n"), '\n')) {
    if (room.lines == 0) break;
    --room.lines;
    absl::StrAppend(&drawing, CutToColumns(line, room.columns), kEraseRestOfLine, "\n");
  }
  return Print(drawing + kEraseRestOfScreen);
}

std::optional<char> Screen::AwaitKey(absl::Duration most) {
  pollfd input{.fd = -1, .events = POLLIN, .revents = 0};
  if (HasKeyboard()) {
    // Each time, since a shell puts its own settings back when Ctrl-Z stops the command.
    termios by_key = *keyboard_;
    by_key.c_lflag &= ~(ICANON | ECHO);
    by_key.c_cc[VMIN] = 1;
    by_key.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &by_key);
    input.fd = STDIN_FILENO;
  }
  const timespec wait = absl::ToTimespec(std::max(most, absl::ZeroDuration()));
  if (ppoll(&input, 1, &wait, nullptr) <= 0) return std::nullopt;
  if (char key = 0; read(STDIN_FILENO, &key, 1) == 1) return key;
  keyboard_.reset();  // It has hung up.
  return std::nullopt;
}

// A job in the background would be stopped for touching it.
bool Screen::HasKeyboard() const {
  if (!keyboard_) return false;
  const pid_t foreground = tcgetpgrp(STDIN_FILENO);
  return foreground < 0 || foreground == getpgrp();
}

}  // namespace hearth::cli
