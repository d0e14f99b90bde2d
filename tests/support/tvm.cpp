#include "tests/support/tvm.h"

#include "oracles/targets/tvm_releases.h"
#include "tests/support/support.h"

#include <sys/wait.h>

namespace tirade::testing {

std::string tvm_python(const std::string& release) {
  if (release != "0.19") {
    return oracles::python_with_release(release);
  }
  const oracles::Completed installed =
      oracles::run_command({{source_path("scripts/tvm-0.19-python")}});
  if (!installed.succeeded()) {
    throw oracles::TargetUnavailable(installed.errors);
  }
  return installed.output.substr(0, installed.output.find('\n'));
}

std::string tvm_spec(const std::string& release) {
  return release == "0.19" ? "tvm:" + tvm_python(release) : "tvm@" + release;
}

oracles::Completed run_tvm_python(const std::string& release, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), tvm_python(release));
  return oracles::run_command(
      {arguments, {"TOPHUB_LOCATION=NONE", "ORT_DISABLE_TELEMETRY=1", "TVM_NUM_THREADS=1"}});
}

oracles::Completed run_tirade(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), build_path("tirade"));
  return oracles::run_command({arguments});
}

int exit_status(const oracles::Completed& completed) {
  return WIFEXITED(completed.status) ? WEXITSTATUS(completed.status) : -1;
}

std::unique_ptr<oracles::Target> open_test_target(const std::string& spec) {
  return oracles::open_target(spec, build_path("tirade"));
}

} // namespace tirade::testing
