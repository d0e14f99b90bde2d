// Conditions, and the expressions that choose by them or are guarded by them.
#include "fuzz/generators/expression_parts.h"

#include <algorithm>

namespace tirade::fuzz {
namespace {

using ir::Node;
using ir::Op;

Op random_comparison_operator(Choices& choices) {
  return choices.pick({Op::Lt, Op::Le, Op::Gt, Op::Ge, Op::Eq, Op::Ne, Op::Lt, Op::Ge});
}

Node comparison_of_numbers(Draft& draft, int size, int lanes) {
  Choices& choices = draft.choices;
  ir::Type type = choices.percent(45) ? random_type(draft) : draft.index_type;
  const bool of_indices = type == draft.index_type && !choices.percent(30);
  const OperandMaker make = of_indices ? random_index : random_value;
  type = (type.is_bool() ? ir::kInt32 : type).with_lanes(lanes);
  const Op op = random_comparison_operator(choices);
  if (choices.percent(35)) {
    const int share = first_share(draft, size);
    const Node a = make(draft, type, share);
    return spelled(draft, op, {a, make(draft, type, size - 1 - share)});
  }
  const Node a = make(draft, type, size - 1);
  const Node b = literal_near(draft, a);
  return choices.percent(15) ? spelled(draft, op, {b, a}) : spelled(draft, op, {a, b});
}

/// Another comparison of a subject of this one. Such pairs are what simplifiers merge and refute.
Node related_comparison(Draft& draft, const Node& comparison) {
  Choices& choices = draft.choices;
  const Node& subject = comparison[0];
  const Op op = random_comparison_operator(choices);
  switch (choices.weighted({4, 2, 2, 1})) {
  case 0: return spelled(draft, op, {subject, literal_near(draft, subject)});
  case 1: return spelled(draft, op, {comparison[1], subject});
  case 2: {
    const Node moved = with_constant(draft, Op::Add, comparison[1], choices.pick({1, -1, 2}));
    return spelled(draft, op, {subject, moved});
  }
  default: return spelled(draft, op, {comparison[1], random_value(draft, subject.type(), 0)});
  }
}

Node pair_of_conditions(Draft& draft, Op op, int size, int lanes) {
  const int share = first_share(draft, size);
  const Node a = random_condition(draft, share, lanes);
  const bool related =
      ir::is_comparison(a.op()) && !a[0].type().is_bool() && draft.choices.percent(40);
  return spelled(draft, op,
                 {a, related ? related_comparison(draft, a)
                             : random_condition(draft, size - 1 - share, lanes)});
}

/// Treats truth values as numbers of one bit.
Node bool_operation(Draft& draft, int size, int lanes) {
  Choices& choices = draft.choices;
  const ir::Type type = ir::kBool.with_lanes(lanes);
  switch (choices.weighted({6, 4, 4, 2, 2, 3})) {
  case 0: {
    const Node loaded = load_of_type(draft, type, std::max(size - 1, 0));
    return loaded ? loaded : comparison_of_numbers(draft, size, lanes);
  }
  case 1: {
    const ir::Type from = random_type(draft).with_lanes(lanes);
    return convert(draft, random_value(draft, from, size - 1), ir::kBool);
  }
  case 2:
    return pair_of_conditions(draft, choices.pick({Op::BitAnd, Op::BitOr, Op::BitXor}), size,
                              lanes);
  case 3:
    return pair_of_conditions(
        draft, choices.pick({Op::Eq, Op::Ne, Op::Lt, Op::Ge, Op::Min, Op::Max, Op::Mul}), size,
        lanes);
  case 4: return ir::unary(Op::BitNot, random_condition(draft, size - 1, lanes));
  default:
    return random_choice(draft, choices.pick({Op::Select, Op::IfThenElse}), type, size,
                         random_value);
  }
}

Node float_class_test(Draft& draft, int size, int lanes) {
  const Op op = draft.choices.pick({Op::IsFinite, Op::IsNan, Op::IsInf});
  const ir::Type type = random_type(draft);
  // TVM's parser takes no bfloat16 here.
  return ir::unary(
      op, random_value(draft,
                       (type.kind == ir::TypeKind::Float ? type : ir::kFloat32).with_lanes(lanes),
                       size - 1));
}

Hazard division_hazard(Draft& draft, int size) {
  Choices& choices = draft.choices;
  ir::Type type = random_type(draft);
  type = type.is_integer() ? type : ir::kInt32;
  Node divisor = choices.percent(50) ? load_of_type(draft, type, 0) : Node();
  if (!divisor) {
    divisor = random_index(draft, type, size / 2);
  }
  // The guard must at times be false, so the divisor is moved to take the value zero.
  const ValueRange range = range_of(draft.scope, divisor);
  if (!range.may_be_zero() && range.magnitude() < 100) {
    divisor = with_constant(draft, Op::Sub, divisor, static_cast<int64_t>(range.lower));
  }
  const Op test = choices.pick({Op::Ne, Op::Ne, Op::Gt, type.is_signed() ? Op::Lt : Op::Gt});
  const Node condition = spelled(draft, test, {divisor, ir::constant(type, 0)});
  const Node dividend = random_value(draft, type, 0);
  const NestedScope guarded(draft.scope);
  assume(draft.scope, condition);
  const Op op = choices.pick({Op::FloorDiv, Op::FloorMod, Op::Div, Op::Mod});
  // A divisor that is always zero would be a literal to the compiler, which may refuse that.
  const Node quotient = range_of(draft.scope, divisor).within(0, 0)
                            ? dividend
                            : combine(draft, op, dividend, divisor);
  return {condition, {quotient, range_of(draft.scope, quotient)}};
}

/// A read that may fall outside its buffer, as in padding.
Hazard bounds_hazard(Draft& draft, int size) {
  Choices& choices = draft.choices;
  const Readable source = choices.pick(draft.scope.inputs);
  if (source.extents.empty()) {
    return division_hazard(draft, size);
  }
  ir::Nodes indices = random_indices(draft, source, 0);
  const size_t axis = choices.below(indices.size());
  const int64_t extent = source.extents[axis];
  const Node unmoved = random_index(draft, draft.index_type, size / 2);
  const Node index =
      with_constant(draft, choices.pick({Op::Sub, Op::Add}), unmoved, choices.between(1, 3));
  indices[axis] = index;
  const ValueRange range = range_of(draft.scope, index);
  const Node above = spelled(draft, Op::Ge, {index, ir::constant(index.type(), 0)});
  const Node below = spelled(draft, Op::Lt, {index, ir::constant(index.type(), extent)});
  const Node condition = range.lower >= 0 ? below
                         : range.upper < static_cast<double>(extent)
                             ? above
                             : spelled(draft, Op::And, {above, below});
  return {condition, {ir::load(source.buffer.ref, std::move(indices)), source.values}};
}

} // namespace

Node random_condition(Draft& draft, int size, int lanes) {
  Choices& choices = draft.choices;
  const Features& features = draft.features;
  const ir::Type type = ir::kBool.with_lanes(lanes);
  if (!draft.unused.empty() && draft.unused.back().type().is_bool() && choices.percent(70)) {
    return adapt(draft, take_unused(draft), type);
  }
  if (size <= 1 && choices.percent(40)) {
    if (const Node term = random_term(
            draft, [type](const Term& known) { return known.expression.type() == type; })) {
      return term;
    }
  }
  const int logic = size > 1 ? features.weight(Feature::Logic, 1) : 0;
  const int bools = size > 0 ? features.weight(Feature::BoolValues, 14) : 0;
  const int classes =
      features.has(Feature::Floats) && size > 0 ? features.weight(Feature::Rounding, 1) : 0;
  const int literal = features.weight(Feature::LiteralOperands, 1);
  switch (choices.weighted({20, 16 * logic, 4 * logic, bools, classes, literal})) {
  case 0: return maybe_repeat(draft, comparison_of_numbers(draft, size, lanes));
  case 1: return pair_of_conditions(draft, choices.pick({Op::And, Op::Or}), size, lanes);
  case 2: return spelled(draft, Op::Not, {random_condition(draft, size - 1, lanes)});
  case 3: return bool_operation(draft, size, lanes);
  case 4: return float_class_test(draft, size, lanes);
  default: return random_literal(choices, type);
  }
}

Hazard random_hazard(Draft& draft, int size) {
  return !draft.scope.inputs.empty() && draft.choices.percent(45) ? bounds_hazard(draft, size)
                                                                  : division_hazard(draft, size);
}

void enter_guard(Draft& draft, const Hazard& hazard) {
  assume(draft.scope, hazard.condition);
  draft.scope.terms.push_back(hazard.operation);
  draft.unused.push_back(hazard.operation.expression);
}

Node random_choice(Draft& draft, Op op, ir::Type type, int size, OperandMaker make) {
  Choices& choices = draft.choices;
  const bool lazy = op == Op::IfThenElse;
  const int condition_size = std::max(first_share(draft, size), 1);
  const int rest = std::max(size - 1 - condition_size, 0);
  const std::optional<Hazard> hazard = lazy && make == random_value && choices.percent(35)
                                           ? std::optional(random_hazard(draft, condition_size))
                                           : std::nullopt;
  const int lanes = lazy || choices.percent(25) ? 1 : type.lanes;
  const Node condition =
      hazard ? hazard->condition : random_condition(draft, condition_size, lanes);

  // Fallbacks are mostly plain, and a chain of conditionals often shares one.
  const int fallback_size = choices.percent(35) ? first_share(draft, rest + 1) : 0;
  std::optional<ValueRange> range;
  const auto arm = [&](bool outcome, const auto& make_arm) {
    const NestedScope inner(draft.scope);
    if (lazy) {
      assume(draft.scope, condition, outcome);
    }
    Node value = make_arm();
    const ValueRange own = range_of(draft.scope, value);
    range = range ? hull(*range, own) : own;
    return value;
  };
  const Node chosen = arm(true, [&] {
    if (hazard) {
      enter_guard(draft, *hazard);
    }
    const Node value = size > 0 && choices.percent(hazard ? 30 : 15)
                           ? random_choice(draft, op, type, rest - fallback_size, make)
                           : make(draft, type, rest - fallback_size);
    return hazard ? with_use_of(draft, value, hazard->operation.expression) : value;
  });
  const Node fallback = arm(false, [&] {
    if (chosen.is(op) && chosen[2].operands().empty() && choices.percent(60)) {
      return chosen[2];
    }
    return fallback_size == 0 && choices.percent(50) ? random_literal(choices, type)
                                                     : make(draft, type, fallback_size);
  });
  const Node result = ir::Branch{op, condition, chosen, fallback}.node();
  draft.scope.remembered[result.hash()] = *range;
  return result;
}

} // namespace tirade::fuzz
