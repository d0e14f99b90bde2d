#pragma once

#include "compiler/ir/node.h"

namespace tirade::script {

/// The first function of a script in any dialect; the imports may be left out. Nothing is executed.
/// Throws `ir::InputError` or `ir::Unsupported`.
ir::Node read_function(std::string_view text);

/// A TVMScript expression over these variables and buffers (`Var`s and `Buffer`s).
ir::Node read_expression(std::string_view text, const ir::Nodes& scope = {});

} // namespace tirade::script
