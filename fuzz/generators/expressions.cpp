// Leaves, and the forms that expressions of every type share.
#include "fuzz/generators/expression_parts.h"

#include <algorithm>
#include <cmath>

namespace tirade::fuzz {
namespace {

using ir::Node;
using ir::Op;

/// Repeating a larger term would make a case grow out of proportion to its size.
constexpr uint32_t kMaxRepeatedNodes = 9;

Node value_leaf(Draft& draft, ir::Type type) {
  Choices& choices = draft.choices;
  const Features& features = draft.features;
  if (!draft.unused.empty() && choices.percent(75)) {
    return adapt(draft, take_unused(draft), type);
  }
  const bool casts = type.element() == draft.index_type || features.has(Feature::Casts);
  Node leaf;
  switch (choices.weighted({1 + features.weight(Feature::LiteralOperands, 6), 7, 8, casts ? 2 : 1,
                            type.is_vector() && type.is_integer() ? 6 : 0})) {
  case 0: return operand_literal(draft, type);
  case 1:
    leaf = random_term(draft, [type](const Term& term) {
      return term.expression.type() == type || term.expression.type() == type.element();
    });
    break;
  case 2: break;
  case 3: leaf = random_term(draft, [](const Term&) { return true; }); break;
  default: return random_ramp(draft, type, 0);
  }
  if (!leaf) {
    leaf = load_of_type(draft, type, choices.pick({0, 0, 0, 1, 1, 2}));
    return leaf ? maybe_repeat(draft, leaf) : operand_literal(draft, type);
  }
  return adapt(draft, leaf, type);
}

Node shuffled_vectors(Draft& draft, ir::Type type, int size) {
  const ir::Type part = type.with_lanes(random_lanes(draft));
  const int count = part.lanes < type.lanes || draft.choices.percent(25) ? 2 : 1;
  ir::Nodes vectors;
  vectors.reserve(count);
  for (int index = 0; index < count; ++index) {
    vectors.push_back(random_value(draft, part, (size - 1) / count));
  }
  return random_shuffle(draft, std::move(vectors), type.lanes);
}

Node value_operation(Draft& draft, ir::Type type, int size) {
  const Features& features = draft.features;
  switch (draft.choices.weighted(
      {24, 3, features.weight(Feature::Casts, 6), features.weight(Feature::Selects, 5),
       features.weight(Feature::LazyConditionals, 6), features.weight(Feature::LetExpressions, 4),
       features.weight(Feature::Vectors, type.is_vector() ? 3 : 1), type.is_vector() ? 1 : 0})) {
  case 0:
    return type.is_float() ? float_operation(draft, type, size)
                           : integer_operation(draft, type, size);
  case 1: {
    const Node loaded = load_of_type(draft, type, size);
    return loaded ? loaded : value_leaf(draft, type);
  }
  case 2: {
    const ir::Type from = draft.choices.percent(15) ? ir::kBool : random_type(draft);
    return convert(draft, random_value(draft, from.with_lanes(type.lanes), size - 1),
                   type.element());
  }
  case 3: return random_choice(draft, Op::Select, type, size, random_value);
  case 4: return random_choice(draft, Op::IfThenElse, type, size, random_value);
  case 5: return random_let(draft, type, size, random_value);
  case 6: return shuffled_vectors(draft, type, size);
  default: return ir::broadcast(random_value(draft, type.element(), size - 1), type.lanes);
  }
}

Node blend(Draft& draft, const Node& value, const Node& other) {
  const ir::Type type = value.type();
  return combine(draft, type.is_bool() ? Op::BitXor : Op::Add, value, adapt(draft, other, type));
}

} // namespace

ir::Type random_type(Draft& draft) {
  Choices& choices = draft.choices;
  const Features& features = draft.features;
  ir::Type type = ir::kInt32;
  switch (choices.weighted(
      {4, features.weight(Feature::NarrowIntegers, 6), features.weight(Feature::WideIntegers, 6),
       features.weight(Feature::Floats, 7), features.weight(Feature::HalfFloats, 7),
       features.weight(Feature::BoolValues, 3)})) {
  case 0: break;
  case 1: type = choices.pick({ir::kInt8, ir::kInt8, ir::kInt16}); break;
  case 2: type = ir::kInt64; break;
  case 3: return choices.pick({ir::kFloat32, ir::kFloat32, ir::kFloat64});
  case 4: return choices.pick({ir::kFloat16, ir::kFloat16, ir::kBFloat16});
  default: return ir::kBool;
  }
  if (features.has(Feature::Unsigned) && choices.percent(60)) {
    type.kind = ir::TypeKind::UInt;
  }
  return type;
}

int random_lanes(Draft& draft) { return draft.choices.pick({2, 4, 4, 4, 3, 8, 5}); }

Node random_value(Draft& draft, ir::Type type, int size) {
  if (type.is_bool()) {
    return random_condition(draft, size, type.lanes);
  }
  return size <= 0 ? value_leaf(draft, type)
                   : maybe_repeat(draft, value_operation(draft, type, size));
}

Node operand_literal(Draft& draft, ir::Type type) {
  if (type.is_integer() && !draft.choices.percent(50)) {
    return ir::constant(type, random_factor(draft));
  }
  const Flavor flavor = random_flavor(draft.choices, draft.features.has(Feature::EdgeValues));
  return random_literal(draft.choices, type, flavor);
}

Node literal_near(Draft& draft, const Node& value) {
  Choices& choices = draft.choices;
  const ir::Type type = value.type();
  const ValueRange range = range_of(draft.scope, value);
  if (range.magnitude() > (type.is_float() ? 120 : 1e9)) {
    return operand_literal(draft, type);
  }
  const auto lower = static_cast<int64_t>(std::floor(range.lower));
  const auto upper = static_cast<int64_t>(std::ceil(range.upper));
  int64_t near = 0;
  switch (choices.weighted({range.may_be_zero() ? 2 : 0, 4, 3, 2})) {
  case 0: break;
  case 1: near = lower + (upper - lower) / 4 + choices.between(0, (upper - lower + 1) / 2); break;
  case 2: near = choices.pick({lower, upper, lower + 1, upper - 1, upper + 1, lower - 1}); break;
  default: {
    const int64_t factor = draft.factors.empty() ? 2 : draft.factors.back();
    near = choices.between(lower, upper) / factor * factor;
  }
  }
  const bool representable =
      type.is_float() || (ir::fits(type, near) && (near >= 0 || type.is_signed()));
  return ir::constant(type, representable ? near : lower);
}

Node random_term(Draft& draft, const std::function<bool(const Term&)>& accepts) {
  const std::vector<Term>& terms = draft.scope.terms;
  const auto count = static_cast<uint64_t>(std::ranges::count_if(terms, accepts));
  if (count == 0) {
    return {};
  }
  uint64_t skipped = draft.choices.below(count);
  if (count > 2 && draft.choices.percent(30)) {
    skipped /= 2;
  }
  for (auto term = terms.rbegin();; ++term) {
    if (accepts(*term) && skipped-- == 0) {
      return term->expression;
    }
  }
}

Node take_unused(Draft& draft) {
  Node taken = std::move(draft.unused.back());
  draft.unused.pop_back();
  if (!taken.is(Op::BufferRef)) {
    return taken;
  }
  const std::vector<Readable>& buffers = draft.scope.buffers;
  const auto named = [&](const Readable& source) { return source.buffer.ref == taken; };
  const auto local = std::find_if(buffers.rbegin(), buffers.rend(), named);
  const Readable source =
      local != buffers.rend() ? *local : *std::ranges::find_if(draft.scope.inputs, named);
  return random_load(draft, source, draft.choices.pick({0, 0, 1, 2, 3}));
}

Node maybe_repeat(Draft& draft, Node expression) {
  if (draft.features.has(Feature::RepeatedTerms) && expression.size() <= kMaxRepeatedNodes &&
      draft.choices.percent(45)) {
    draft.scope.terms.push_back({expression, range_of(draft.scope, expression)});
  }
  return expression;
}

Node use_up(Draft& draft, const Node& value, size_t keep) {
  Node result = value;
  while (draft.unused.size() > keep) {
    result = blend(draft, result, take_unused(draft));
  }
  return result;
}

Node with_use_of(Draft& draft, const Node& value, const Node& term) {
  return std::erase(draft.unused, term) > 0 ? blend(draft, value, term) : value;
}

Node random_let(Draft& draft, ir::Type type, int size, OperandMaker make) {
  const int share = first_share(draft, size);
  const Node value = make(draft, draft.choices.percent(30) ? type.element() : type, share);
  const Node variable = ir::variable(value_name(draft), value.type());
  const NestedScope inner(draft.scope);
  draft.scope.terms.push_back({variable, range_of(draft.scope, value)});
  draft.unused.push_back(variable);
  const Node body =
      with_use_of(draft, make(draft, type, std::max(size - 1 - share, size > 1 ? 1 : 0)), variable);
  Node result = ir::let(variable, value, body);
  draft.scope.remembered[result.hash()] = range_of(draft.scope, body);
  return result;
}

} // namespace tirade::fuzz
