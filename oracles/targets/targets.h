#pragma once

#include "oracles/target.h"

namespace tirade::oracles {

std::unique_ptr<Target> open_builtin(const std::string& program);
std::unique_ptr<Target> open_tvm(const std::string& spec, const std::string& python);

} // namespace tirade::oracles
