#pragma once

#include "compiler/ir/node.h"
#include "compiler/script/dialect.h"

namespace tirade::script {

/// A `Module`, already ported, as the class `Module`.
std::string print_module(const ir::Node& module, Dialect dialect);

} // namespace tirade::script
