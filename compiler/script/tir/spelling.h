#pragma once

#include "compiler/ir/node.h"
#include "compiler/script/dialect.h"

#include <string>

// What the reader and the printer must agree on, beyond the operator table.
namespace tirade::script {

/// Whether an unknown `T.<name>` may be kept and printed. TVM runs the call while it parses, so the
/// name must not lead out of `T`, nor to the one call there that starts other programs.
bool is_opaque_name(std::string_view name);

/// The type of an unknown call: the one that it names, else that of its first argument.
ir::Type opaque_type(ir::Name name, const ir::Nodes& operands);

/// Whether the operator is a call in some release, whose usual spelling folds constants, so that
/// `Verbatim` means `T.call_intrin`.
bool has_folding_call(ir::Op op);

/// A function attribute's key in the IR, and back.
ir::Name without_prefix(ir::Name key);
std::string with_prefix(ir::Name key, Dialect dialect);

} // namespace tirade::script
