#include "oracles/targets/tvm_releases.h"

#include "corpus/files.h"
#include "oracles/target.h"
#include "oracles/workers/process.h"

#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <fmt/core.h>
#include <sys/file.h>

namespace tirade::oracles {
namespace {

// A newer apache-tvm-ffi installs without complaint and then segfaults; 0.25.0.post1 cannot import
// topi.
constexpr TvmRelease kReleases[] = {
    {"0.25", "0.25.0", "0.1.12"},
    {"0.26", "0.26.0", "0.1.14.post1"},
    {"0.27", "0.27.0.post1", "0.1.14.post1"},
};

std::filesystem::path cache_folder() {
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", ""}, {"HOME", ".cache"}}) {
    if (const char* folder = std::getenv(variable); folder != nullptr && *folder != '\0') {
      return std::filesystem::absolute(folder) / below / "tirade";
    }
  }
  throw TargetUnavailable("set HOME or XDG_CACHE_HOME, so that TVM can be installed there");
}

void install_step(const TvmRelease& release, const Command& command, std::string_view mend) {
  const Completed done = run_command(command);
  if (!done.succeeded()) {
    throw TargetUnavailable(fmt::format("cannot install TVM {}:\n{}{}\n{}", release.name,
                                        done.output, done.errors, mend));
  }
}

} // namespace

const TvmRelease* find_release(std::string_view version) {
  for (const TvmRelease& release : kReleases) {
    if (version == release.name || version.starts_with(std::string(release.name) + ".")) {
      return &release;
    }
  }
  return nullptr;
}

std::string python_with_release(std::string_view name) {
  const TvmRelease* release = find_release(name);
  if (release == nullptr || !release->tvm_version.starts_with(name)) {
    std::string known;
    for (const TvmRelease& each : kReleases) {
      known += fmt::format("tvm@{}, ", each.name);
    }
    throw ir::InputError(fmt::format(
        "there is no tvm@{}; use {}or tvm:PYTHON for a build of your own", name, known));
  }
  const std::filesystem::path folder = cache_folder() / fmt::format("tvm-{}", release->name);
  const std::string python = folder / "bin" / "python";
  const std::string stamp = folder / "installed";
  const std::string tvm = fmt::format("apache-tvm=={}", release->tvm_version);
  const std::string ffi = fmt::format("apache-tvm-ffi=={}", release->ffi_version);
  const auto is_installed = [&] {
    return std::filesystem::exists(python) && std::filesystem::exists(stamp) &&
           corpus::read_file(stamp) == tvm + " " + ffi;
  };
  if (is_installed()) {
    return python;
  }
  std::filesystem::create_directories(folder);
  // Several jobs, or several campaigns, may want the release at once.
  const Descriptor lock(
      open((folder.string() + ".lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0644));
  flock(lock.get(), LOCK_EX);
  if (!is_installed()) {
    fmt::print(stderr, "Installing TVM {} into {}\n", release->name, folder.string());
    install_step(*release, {{"python3", "-m", "venv", "--clear", folder}},
                 "Install Python 3 with its venv module (on Debian, python3-venv).");
    install_step(*release, {{python, "-m", "pip", "install", "--quiet", tvm, ffi, "numpy"}},
                 "Check that pip can reach its package index.");
    corpus::write_file(stamp, tvm + " " + ffi);
  }
  return python;
}

} // namespace tirade::oracles
