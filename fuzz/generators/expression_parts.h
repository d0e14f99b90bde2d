#pragma once

#include "compiler/ir/build.h"
#include "fuzz/generators/expressions.h"

// The smaller steps of `expressions.h`, for generators that shape an expression themselves.
namespace tirade::fuzz {

/// The operator in either spelling, with no check that it is defined.
ir::Node spelled(Draft& draft, ir::Op op, ir::Nodes operands);

/// `combine` with a literal, or with one like it if the type cannot hold that.
ir::Node with_constant(Draft& draft, ir::Op op, const ir::Node& a, int64_t b);

/// Applies `max`, `min`, both or neither. The bounds must be exact in the value's type.
ir::Node clamp_into(Draft& draft, ir::Node value, double lower, double upper);

/// `convert`, and a broadcast or a shuffle if the lanes differ.
ir::Node adapt(Draft& draft, const ir::Node& value, ir::Type type);
ir::Node random_shuffle(Draft& draft, ir::Nodes vectors, int lanes);
int random_lanes(Draft& draft);

/// Small constants, often related to the latest factors: one that is at least 1, and one that is
/// at least 0.
int64_t random_factor(Draft& draft);
int64_t random_offset(Draft& draft);

/// A literal to compute with, and one in or just outside the value's range, to compare it with.
ir::Node operand_literal(Draft& draft, ir::Type type);
ir::Node literal_near(Draft& draft, const ir::Node& value);

/// The size of the first of two operands, whose operator has this size.
inline int first_share(Draft& draft, int size) {
  return size <= 1 ? 0 : size - 1 - static_cast<int>(draft.choices.below(size));
}

/// A term of the scope that is accepted, more often a near one; null if there is none.
ir::Node random_term(Draft& draft, const std::function<bool(const Term&)>& accepts);

/// Strikes off and returns the last of `draft.unused`, as an expression.
ir::Node take_unused(Draft& draft);

/// The value, combined with the term if that is still unused.
ir::Node with_use_of(Draft& draft, const ir::Node& value, const ir::Node& term);

/// Makes the expression a term, at times, so that it occurs again.
ir::Node maybe_repeat(Draft& draft, ir::Node expression);

/// A load of that type, from an input that is made for it if need be; null if nothing is readable.
ir::Node load_of_type(Draft& draft, ir::Type type, int size);

/// A `Ramp` of integers that stay within the type.
ir::Node random_ramp(Draft& draft, ir::Type type, int size);

/// Indices within the box. `lanes` are those of the last.
ir::Nodes random_indices(Draft& draft, const Readable& box, int size, int lanes = 1);

/// A quotient or remainder of the integer, by a literal or by an expression that is never zero.
ir::Node random_division(Draft& draft, const ir::Node& dividend, int size);

/// Each has an operator of its own kind at the top.
ir::Node integer_operation(Draft& draft, ir::Type type, int size);
ir::Node float_operation(Draft& draft, ir::Type type, int size);

/// Makes the operands of `Select`, `IfThenElse` and `Let`.
using OperandMaker = ir::Node (*)(Draft& draft, ir::Type type, int size);
ir::Node random_choice(Draft& draft, ir::Op op, ir::Type type, int size, OperandMaker make);
ir::Node random_let(Draft& draft, ir::Type type, int size, OperandMaker make);

/// An operation that is defined only where the condition holds.
struct Hazard {
  ir::Node condition;
  Term operation;
};
Hazard random_hazard(Draft& draft, int size);

/// Assumes the hazard's condition, and makes its operation an unused term.
void enter_guard(Draft& draft, const Hazard& hazard);

} // namespace tirade::fuzz
