#pragma once

#include <chrono>
#include <string>

namespace tirade::cli {

/// Progress on standard error: on a terminal one line that is redrawn, elsewhere a plain line every
/// ten seconds.
class StatusLine {
public:
  StatusLine();
  ~StatusLine() { clear(); }

  void show(const std::string& status);
  /// A line that stays.
  void announce(const std::string& text);

private:
  void clear();

  bool is_terminal_;
  bool is_drawn_ = false;
  std::chrono::steady_clock::time_point last_plain_line_ = std::chrono::steady_clock::now();
};

} // namespace tirade::cli
