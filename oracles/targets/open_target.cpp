#include "oracles/targets/targets.h"
#include "oracles/targets/tvm_releases.h"

namespace tirade::oracles {

std::unique_ptr<Target> open_target(const std::string& spec, const std::string& program) {
  if (spec == "builtin") {
    return open_builtin(program);
  }
  if (spec == "tvm") {
    return open_tvm(spec, "python3");
  }
  if (spec.starts_with("tvm:") && spec.size() > 4) {
    return open_tvm(spec, spec.substr(4));
  }
  if (spec.starts_with("tvm@")) {
    return open_tvm(spec, python_with_release(spec.substr(4)));
  }
  throw ir::InputError("unknown target '" + spec +
                       "'; the targets are builtin, tvm, tvm:PYTHON and tvm@RELEASE");
}

} // namespace tirade::oracles
