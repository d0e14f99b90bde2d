#pragma once

#include "compiler/ir/node.h"

// Expressions read as sums. The parts of a sum can overflow where the whole did not, so these
// answer questions about structure; `Analyzer::simplify` is the safe way to regroup.
namespace tirade::arith {

struct LinearTerm {
  ir::Node atom; ///< Neither a sum, a constant nor a constant multiple: `i`, `i // 4`, `i * n`.
  int64_t coefficient = 1;
};

/// `constant` plus the terms, which are distinct, not zero, and ordered by falling magnitude.
struct LinearForm {
  std::vector<LinearTerm> terms;
  int64_t constant = 0;

  /// Zero if the atom does not occur.
  int64_t coefficient(const ir::Node& atom) const;
  /// The sum as an expression, with atoms of other types cast.
  ir::Node node(ir::Type type) const;
};

/// The exact value of a scalar integer expression. It sees through widening casts, so an atom may
/// be narrower than the expression. Arithmetic that may wrap is an atom.
LinearForm linear_form(const ir::Node& expression);

} // namespace tirade::arith
