// Applying an operator to given operands so that the result is defined.
#include "fuzz/generators/expression_parts.h"

#include <algorithm>

namespace tirade::fuzz {
namespace {

using ir::Node;
using ir::Op;

bool may_wrap(const Draft& draft, Op op, ir::Type type) {
  return draft.features.has(Feature::Wrapping) && type.is_integer() &&
         (type.bits <= 16 || op == Op::Shl);
}

bool is_defined_on(const Draft& draft, Op op, ir::Type type, ValueRange a, ValueRange b) {
  switch (op) {
  case Op::Div:
  case Op::Mod:
  case Op::FloorDiv:
  case Op::FloorMod:
  case Op::Fmod:
    if (type.is_float()) {
      return !b.may_be_zero() && binary_range(op, type, a, b).fits(type);
    }
    return !b.may_be_zero() &&
           (a.lower > range_of_type(type).lower || b.lower >= 0 || b.upper < -1);
  case Op::Shr: return b.within(0, type.bits - 1);
  case Op::Shl:
    if (!b.within(0, type.bits - 1)) {
      return false;
    }
    [[fallthrough]];
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::Pow:
  case Op::Hypot: return binary_range(op, type, a, b).fits(type) || may_wrap(draft, op, type);
  default: return true;
  }
}

} // namespace

Node spelled(Draft& draft, Op op, ir::Nodes operands) {
  const bool has_constructor = op >= Op::Add && op <= Op::Not;
  if (has_constructor && draft.features.has(Feature::Verbatim) && draft.choices.percent(60)) {
    return {op, std::move(operands), ir::Verbatim{}};
  }
  return {op, std::move(operands)};
}

Node combine(Draft& draft, Op op, const Node& a, const Node& b) {
  const ir::Type type = a.type();
  if (ir::is_comparison(op)) {
    return spelled(draft, op, {a, b});
  }
  const ValueRange left = range_of(draft.scope, a);
  const ValueRange right = range_of(draft.scope, b);
  for (const Op candidate : {op, Op::Add, Op::Sub}) {
    if (is_defined_on(draft, candidate, type, left, right)) {
      return spelled(draft, candidate, {a, b});
    }
  }
  const Op total = type.is_float() ? draft.choices.pick({Op::Max, Op::Min})
                                   : draft.choices.pick({Op::BitXor, Op::Max, Op::Min});
  return spelled(draft, total, {a, b});
}

Node with_constant(Draft& draft, Op op, const Node& a, int64_t b) {
  const ir::Type type = a.type();
  if (type.is_unsigned() && b < 0) {
    b = -b;
    op = op == Op::Add ? Op::Sub : op == Op::Sub ? Op::Add : op;
  }
  if (!type.is_float() && !ir::fits(type, b)) {
    b = type.is_bool() ? 1 : 127;
  }
  return combine(draft, op, a, ir::constant(type, b));
}

Node clamp_into(Draft& draft, Node value, double lower, double upper) {
  const ir::Type type = value.type();
  const ValueRange range = range_of(draft.scope, value);
  const auto literal = [type](double bound) {
    return type.is_float() ? ir::real_constant(type, bound)
                           : ir::constant(type, static_cast<int64_t>(bound));
  };
  if (range.lower < lower) {
    value = spelled(draft, Op::Max, {value, literal(lower)});
  }
  if (range.upper > upper) {
    value = spelled(draft, Op::Min, {value, literal(upper)});
  }
  return value;
}

Node confine(Draft& draft, const Node& index, int64_t extent) {
  const ValueRange range = range_of(draft.scope, index);
  const auto last = static_cast<double>(extent - 1);
  if (range.within(0, last)) {
    return index;
  }
  if (extent == 1 || index.is(Op::IntConst)) {
    return ir::constant(index.type(), std::min<int64_t>(extent - 1, 127));
  }
  if (!ir::fits(index.type(), extent) || range.magnitude() > 1e9) {
    return clamp_into(draft, index, 0, last);
  }
  if (range.count() <= extent) {
    const auto lower = static_cast<int64_t>(range.lower);
    const int64_t shift = lower < 0 ? -lower : extent - 1 - static_cast<int64_t>(range.upper);
    if (ir::fits(index.type(), std::abs(shift))) {
      return with_constant(draft, shift < 0 ? Op::Sub : Op::Add, index, std::abs(shift));
    }
  }
  const Features& features = draft.features;
  const bool natural = range.lower >= 0;
  switch (draft.choices.weighted({6, features.weight(Feature::MinMax, 3),
                                  natural ? features.weight(Feature::TruncatingDivision, 3) : 0,
                                  natural ? features.weight(Feature::FloorDivision, 2) : 0})) {
  case 0: return with_constant(draft, Op::FloorMod, index, extent);
  case 1: return clamp_into(draft, index, 0, last);
  case 2: return with_constant(draft, Op::Mod, index, extent);
  default: {
    const int64_t divisor = static_cast<int64_t>(range.upper) / extent + 1;
    return ir::fits(index.type(), divisor) ? with_constant(draft, Op::FloorDiv, index, divisor)
                                           : clamp_into(draft, index, 0, last);
  }
  }
}

Node convert(Draft& draft, const Node& value, ir::Type element) {
  const ir::Type from = value.type();
  const ir::Type to = element.with_lanes(from.lanes);
  if (from == to) {
    return value;
  }
  const bool wraps = draft.features.has(Feature::Wrapping) && from.is_integer() && to.is_integer();
  if (to.is_bool() || wraps || range_of(draft.scope, value).fits(to)) {
    return ir::cast(to, value);
  }
  // Bounds that are exact in the value's own type, and leave room for arithmetic.
  const double most = from.is_float() || to.bits == 8 ? 120 : 30000;
  if (from.is_integer() && draft.choices.percent(50)) {
    return ir::cast(to,
                    with_constant(draft, Op::FloorMod, value, draft.choices.pick({8, 16, 100})));
  }
  return ir::cast(to, clamp_into(draft, value, to.is_unsigned() ? 0 : -most, most));
}

Node adapt(Draft& draft, const Node& value, ir::Type type) {
  const Node converted = convert(draft, value, type.element());
  const int lanes = value.type().lanes;
  if (lanes == type.lanes) {
    return converted;
  }
  return lanes == 1 ? ir::broadcast(converted, type.lanes)
                    : random_shuffle(draft, {converted}, type.lanes);
}

Node random_shuffle(Draft& draft, ir::Nodes vectors, int lanes) {
  int64_t available = 0;
  for (const Node& vector : vectors) {
    available += vector.type().lanes;
  }
  // TVM takes no more indices than there are lanes.
  while (available < lanes) {
    available += vectors.back().type().lanes;
    vectors.push_back(vectors.back());
  }
  // Slices, concatenations and reversals are special cases in code generators.
  const int64_t stride = draft.choices.pick({1, 0, 0, -1, 2});
  const int64_t first = draft.choices.percent(50) ? draft.choices.between(0, available - 1) : 0;
  ir::Nodes indices;
  for (int lane = 0; lane < lanes; ++lane) {
    indices.push_back(ir::int32(stride == 0 ? draft.choices.between(0, available - 1)
                                            : (first + (available + stride) * lane) % available));
  }
  return ir::shuffle(std::move(vectors), std::move(indices));
}

int64_t random_factor(Draft& draft) {
  Choices& choices = draft.choices;
  int64_t factor = choices.pick({2, 3, 4, 4, 2, 5, 6, 7, 8, 8, 16, 1});
  if (!draft.factors.empty() && choices.percent(55)) {
    const size_t recent = std::min<size_t>(draft.factors.size(), 4);
    const int64_t earlier = draft.factors[draft.factors.size() - 1 - choices.below(recent)];
    const int64_t related = choices.pick(
        {earlier, earlier, earlier, earlier * 2, earlier * 3, earlier / 2, earlier * factor});
    factor = related >= 2 && related <= 64 ? related : factor;
  }
  draft.factors.push_back(factor);
  return factor;
}

int64_t random_offset(Draft& draft) {
  if (!draft.factors.empty() && draft.choices.percent(35)) {
    return draft.factors.back() + draft.choices.pick({-1, 0, 0, 1});
  }
  return draft.choices.pick({1, 2, 3, 1, 2, 4, 5, 7, 8, 0});
}

} // namespace tirade::fuzz
