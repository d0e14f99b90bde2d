#pragma once

#include "compiler/ir/node.h"
#include "compiler/script/dialect.h"

namespace tirade::script {

/// TVMScript for any node: a module, a decorated function, statements, or an expression. Reading a
/// printed function gives back `ported(function, dialect)`. Throws `ir::Unsupported` for what the
/// dialect cannot say.
std::string print(const ir::Node& node, Dialect dialect = kNewestDialect);

/// The function as the dialect can say it, which is mostly the function itself. A definition is
/// renamed if it hides another or its name will not do in Python; where loops have no step, a
/// stepped loop counts its iterations.
ir::Node ported(const ir::Node& function, Dialect dialect);

/// Python for plain data, such as an attribute's value or an argument of a schedule step.
std::string print_data(const ir::Node& node, Dialect dialect);

} // namespace tirade::script
