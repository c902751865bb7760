// A pseudo-terminal, for what a command shows only to people.
#pragma once

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>

#include "tests/client/assertions.h"

namespace hearth::client_test {

class Terminal {
 public:
  Terminal() {
    if (grantpt(master_) != 0 || unlockpt(master_) != 0) throw std::runtime_error("no terminal");
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { close(master_); }

  std::string path() const { return ptsname(master_); }

  // Whether all that it has been sent comes to match.
  bool Shows(const std::string& pattern) {
    return Eventually([&] {
      std::array<char, 4096> block;
      shown_.append(block.data(), std::max<ssize_t>(read(master_, block.data(), block.size()), 0));
      return ::testing::Value(shown_, ::testing::ContainsRegex(pattern));
    });
  }
  const std::string& shown() const { return shown_; }
  void Forget() { shown_.clear(); }

  void Resize(uint16_t lines, uint16_t columns) const {
    const winsize window = {.ws_row = lines, .ws_col = columns, .ws_xpixel = 0, .ws_ypixel = 0};
    ASSERT_EQ(ioctl(master_, TIOCSWINSZ, &window), 0);
  }
  void Type(char key) const { ASSERT_EQ(write(master_, &key, 1), 1); }
  bool Echoes() const {
    termios settings = {};
    return tcgetattr(master_, &settings) == 0 && (settings.c_lflag & ECHO) != 0;
  }

 private:
  int master_ = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  std::string shown_;
};

}  // namespace hearth::client_test
