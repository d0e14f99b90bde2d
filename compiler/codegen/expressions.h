#pragma once

#include "compiler/codegen/memory.h"
#include "compiler/codegen/operators.h"
#include "compiler/ir/views.h"

namespace tirade::codegen {

/// Emits the code for lowered expressions.
///
/// Under an `IfThenElse` with a vector condition there is a mask, which has the lanes of the
/// expression and at least one of them set. Lanes that it leaves out neither load nor trap.
class ExpressionEmitter {
public:
  ExpressionEmitter(Builder& builder, Environment& names, Tuning tuning)
      : builder_(builder), names_(names), tuning_(tuning) {}

  Value emit(const ir::Node& expression, Value mask = nullptr);
  /// For positions and counts. For the optimizer, sums and products are computed in 64 bits: the
  /// result differs only after an overflow, which is undefined here, and LLVM would otherwise spend
  /// half of its time in proving that there is none.
  Value emit_int64(const ir::Node& integer, Value mask = nullptr);
  Definition emit_definition(const ir::Node& value, Value mask = nullptr);
  Place locate(const ir::Access& access, Value mask = nullptr);

private:
  Value emit_operand(const ir::Node& operand, Value mask);
  Value emit_operator(const ir::Node& node, Value mask);
  Value emit_let(const ir::Binding& binding, Value mask);
  Value emit_shuffle(const ir::Node& node);
  Value emit_choice(const ir::Branch& branch, Value mask);
  Value emit_branching(const ir::Branch& branch, Value condition, Value mask);
  Value emit_under(const ir::Node& expression, Value mask);
  Value float_constant(const ir::Node& node);
  Place spread_over_lanes(Place place, int element_lanes);

  Builder& builder_;
  Environment& names_;
  Tuning tuning_;
};

} // namespace tirade::codegen
