#include "oracles/workers/process.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace tirade::oracles {
namespace {

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) {
    pointers.push_back(const_cast<char*>(text.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  std::vector<std::string> all = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view prefix(*entry, std::strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(settings, [&](const auto& set) { return set.starts_with(prefix); })) {
      all.emplace_back(*entry);
    }
  }
  return all;
}

} // namespace

Descriptor::Descriptor(int number) : number_(number) {
  if (number < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot open a descriptor");
  }
}

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    close(number_);
  }
}

Descriptor memory_file() { return Descriptor(memfd_create("tirade", MFD_CLOEXEC)); }

std::string contents_of(const Descriptor& file, size_t limit) {
  const auto size = static_cast<size_t>(lseek(file.get(), 0, SEEK_END));
  std::string text(std::min(size, limit), '\0');
  text.resize(
      std::max<ssize_t>(pread(file.get(), text.data(), text.size(), size - text.size()), 0));
  return text;
}

TemporaryFolder::TemporaryFolder()
    : path_(std::filesystem::temp_directory_path() / "tirade-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

pid_t spawn(const Command& command, std::span<const int> descriptors) {
  const std::vector<std::string> settings = environment_with(command.environment);
  const std::vector<char*> arguments = c_strings(command.arguments);
  const std::vector<char*> environment = c_strings(settings);
  const std::string failure = "cannot start " + command.arguments[0] + "\n";
  // Copies above the wanted numbers, so that placing one cannot close another.
  std::vector<Descriptor> copies;
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const int first_free = static_cast<int>(descriptors.size()) + 1;
  copies.emplace_back(fcntl(nothing.get(), F_DUPFD_CLOEXEC, first_free));
  for (const int descriptor : descriptors) {
    copies.emplace_back(fcntl(descriptor, F_DUPFD_CLOEXEC, first_free));
  }

  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  }
  if (child > 0) {
    return child;
  }
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int number = 0; number < first_free; ++number) {
    dup2(copies[number].get(), number);
  }
  if (getppid() == parent) {
    execvpe(arguments[0], arguments.data(), environment.data());
  }
  std::ignore = write(STDERR_FILENO, failure.data(), failure.size());
  _exit(127);
}

Completed run_command(const Command& command) {
  constexpr size_t kMostOutput = size_t{64} << 20;
  const Descriptor output = memory_file();
  const Descriptor errors = memory_file();
  const pid_t child = spawn(command, std::array{output.get(), errors.get()});
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return {status, contents_of(output, kMostOutput), contents_of(errors, kMostOutput)};
}

std::string describe_status(int status) {
  if (WIFSIGNALED(status)) {
    const char* name = sigabbrev_np(WTERMSIG(status));
    return "SIG" + (name != nullptr ? name : std::to_string(WTERMSIG(status)));
  }
  return "exit status " + std::to_string(WEXITSTATUS(status));
}

} // namespace tirade::oracles
