#pragma once

#include "compiler/ir/node.h"
#include "compiler/script/dialect.h"

namespace tirade::script {

/// TVMScript for any node: a decorated function, statements, or an expression. Reading a printed
/// function gives it back, apart from names that had to change. Throws `ir::Unsupported` for what
/// the dialect cannot say.
std::string print(const ir::Node& node, Dialect dialect = kNewestDialect);

} // namespace tirade::script
