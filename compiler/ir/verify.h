#pragma once

#include "compiler/ir/node.h"

#include <optional>

namespace tirade::ir {

/// Why a program is ill-formed or undefined.
struct Problem {
  std::string kind; ///< A fixed phrase, such as "type mismatch" or "out-of-bounds read".
  std::string detail;
  Span span = {};
};

/// The first fault of structure, scope or type in a function, if it has one. Faults that depend on
/// values are the reference's to find.
std::optional<Problem> verify(const Node& function);

/// Whether elements of this type belong to the domain.
bool in_domain(Type type, Domain domain);

} // namespace tirade::ir
