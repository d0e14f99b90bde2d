#include "cli/status_line.h"

#include "cli/common.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace tirade::cli {

StatusLine::StatusLine() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void StatusLine::clear() {
  if (std::exchange(is_drawn_, false)) {
    std::fputs("\r\033[K", stderr);
  }
}

void StatusLine::show(const std::string& status) {
  if (is_terminal_) {
    // A line that wraps cannot be redrawn.
    winsize window{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fmt::print(stderr, "\r{}\033[K",
               status.substr(0, window.ws_col > 0 ? window.ws_col - 1 : status.size()));
    is_drawn_ = true;
  } else if (const auto now = std::chrono::steady_clock::now();
             now - last_plain_line_ >= std::chrono::seconds(10)) {
    last_plain_line_ = now;
    announce(status);
  }
}

void StatusLine::announce(const std::string& text) {
  clear();
  fmt::print(stderr, "{}\n", printable(text));
}

} // namespace tirade::cli
