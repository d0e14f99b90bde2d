#pragma once

#include <span>
#include <string>
#include <sys/types.h>
#include <utility>
#include <vector>

namespace tirade::oracles {

/// Owns a file descriptor.
class Descriptor {
public:
  Descriptor() = default;
  /// Throws `std::system_error` for the -1 of a failed call.
  explicit Descriptor(int number);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

private:
  int number_ = -1;
};

/// A nameless file in memory, to share with a child.
Descriptor memory_file();
/// All that a memory file holds, up to its last `limit` bytes.
std::string contents_of(const Descriptor& file, size_t limit);

/// A private, empty folder that is removed with the object.
class TemporaryFolder {
public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

private:
  std::string path_;
};

struct Command {
  std::vector<std::string> arguments;
  std::vector<std::string> environment = {}; ///< `NAME=value`, over this process's own.
};

/// Starts a child whose descriptors 1, 2, 3... are `descriptors`, and which reads nothing. It dies
/// with the calling thread, dumps no core, and does not hear the terminal's Ctrl-C.
pid_t spawn(const Command& command, std::span<const int> descriptors);

struct Completed {
  int status; ///< As from `waitpid`.
  std::string output;
  std::string errors;
  bool succeeded() const { return status == 0; }
};

Completed run_command(const Command& command);

/// Such as "SIGSEGV" or "exit status 1".
std::string describe_status(int status);

} // namespace tirade::oracles
