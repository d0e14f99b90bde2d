// Index expressions, and the loads that use them.
#include "fuzz/generators/expression_parts.h"

#include <algorithm>

namespace tirade::fuzz {
namespace {

using ir::Node;
using ir::Op;

/// The most elements that one dimension of an input gets, to suit an index.
constexpr int64_t kMaxFittedExtent = 48;

bool is_index_like(const Term& term) {
  return term.expression.type().is_integer() && !term.expression.type().is_vector() &&
         term.range.magnitude() < 1e5;
}

Node index_leaf(Draft& draft, ir::Type type) {
  Choices& choices = draft.choices;
  if (type.is_vector()) {
    return choices.percent(25) ? ir::broadcast(index_leaf(draft, type.element()), type.lanes)
                               : random_ramp(draft, type, 0);
  }

  if (!draft.unused.empty() && draft.unused.back().is(Op::Var) && choices.percent(60) &&
      is_index_like({draft.unused.back(), range_of(draft.scope, draft.unused.back())})) {
    return convert(draft, take_unused(draft), type);
  }
  if (draft.features.has(Feature::IndirectIndices) && choices.percent(20)) {
    if (const Node loaded = load_of_type(draft, type, 0)) {
      return loaded;
    }
  }
  const Node term = random_term(draft, is_index_like);
  return term ? convert(draft, term, type) : ir::constant(type, choices.between(0, 3));
}

Node nonzero_divisor(Draft& draft, ir::Type type, int size) {
  const Node divisor =
      draft.choices.percent(50) ? random_index(draft, type, size) : random_value(draft, type, size);
  const ValueRange range = range_of(draft.scope, divisor);
  if (!range.may_be_zero()) {
    return divisor;
  }
  if (range.magnitude() > 100 || draft.choices.percent(25)) {
    return clamp_into(draft, divisor, 1, range.upper + 1);
  }
  if (type.is_signed() && draft.features.has(Feature::NegativeDivisors) &&
      draft.choices.percent(50)) {
    return with_constant(draft, Op::Sub, divisor, static_cast<int64_t>(range.upper) + 1);
  }
  return with_constant(draft, Op::Add, divisor, 1 - static_cast<int64_t>(range.lower));
}

Node scaled_index(Draft& draft, ir::Type type, int size) {
  const Node index = random_index(draft, type, size - 1);
  const int64_t factor = random_factor(draft);
  return with_constant(draft, Op::Mul, index, draft.choices.percent(15) ? -factor : factor);
}

Node offset_index(Draft& draft, ir::Type type, int size) {
  const Node index = random_index(draft, type, size - 1);
  const int64_t offset = std::min<int64_t>(random_offset(draft), 127);
  switch (draft.choices.weighted({5, 3, 2})) {
  case 0: return with_constant(draft, Op::Add, index, offset);
  case 1: return with_constant(draft, Op::Sub, index, offset);
  default: return combine(draft, Op::Sub, ir::constant(type, offset), index);
  }
}

/// Either operand may be scaled, as in a fused index.
Node summed_index(Draft& draft, ir::Type type, int size) {
  const int share = first_share(draft, size);
  const Node a = draft.choices.percent(50) ? scaled_index(draft, type, share + 1)
                                           : random_index(draft, type, share);
  const Node b = random_index(draft, type, size - 1 - share);
  return combine(draft, draft.choices.pick({Op::Add, Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Mul}),
                 a, b);
}

Node bounded_index(Draft& draft, ir::Type type, int size) {
  const Op op = draft.choices.pick({Op::Min, Op::Max});
  const int share = draft.choices.percent(50) ? first_share(draft, size) : size - 1;
  const Node a = random_index(draft, type, share);
  if (share < size - 1 || draft.choices.percent(30)) {
    return combine(draft, op, a, random_index(draft, type, size - 1 - share));
  }
  return combine(draft, op, a, literal_near(draft, a));
}

Node bitwise_index(Draft& draft, ir::Type type, int size, bool shifts) {
  const Node index = random_index(draft, type, size - 1);
  const Op op = shifts ? draft.choices.pick({Op::Shr, Op::Shl})
                       : draft.choices.pick({Op::BitAnd, Op::BitAnd, Op::BitOr, Op::BitXor});
  return with_constant(draft, op, index,
                       shifts ? draft.choices.between(1, 3) : random_offset(draft));
}

Node index_operation(Draft& draft, ir::Type type, int size) {
  const Features& features = draft.features;
  const int division =
      features.weight(Feature::FloorDivision, 9) + features.weight(Feature::TruncatingDivision, 5);
  switch (draft.choices.weighted(
      {6, 3, 7, division, features.weight(Feature::MinMax, 4), features.weight(Feature::Shifts, 2),
       features.weight(Feature::BitOperators, 2), features.weight(Feature::Selects, 1),
       features.weight(Feature::LazyConditionals, 1), features.weight(Feature::LetExpressions, 2),
       features.weight(Feature::Casts, 1)})) {
  case 0: return offset_index(draft, type, size);
  case 1: return scaled_index(draft, type, size);
  case 2: return summed_index(draft, type, size);
  case 3: return random_division(draft, random_index(draft, type, size - 1), 0);
  case 4: return bounded_index(draft, type, size);
  case 5: return bitwise_index(draft, type, size, true);
  case 6: return bitwise_index(draft, type, size, false);
  case 7: return random_choice(draft, Op::Select, type, size, random_index);
  case 8: return random_choice(draft, Op::IfThenElse, type, size, random_index);
  case 9: return random_let(draft, type, size, random_index);
  default: {
    const ir::Type other = random_type(draft).with_lanes(type.lanes);
    return convert(draft,
                   other.is_integer() ? random_index(draft, other, size - 1)
                                      : random_value(draft, other, size - 1),
                   type.element());
  }
  }
}

/// Mostly the index type; TVM takes any integer.
ir::Type address_type(Draft& draft) {
  if (draft.features.has(Feature::IndirectIndices) && draft.choices.percent(20)) {
    const ir::Type type = random_type(draft);
    return type.is_integer() ? type : draft.index_type;
  }
  return draft.features.has(Feature::WideIndices) && draft.choices.percent(15) ? ir::kInt32
                                                                               : draft.index_type;
}

Node vector_index(Draft& draft, ir::Type type, int64_t extent, int size) {
  const int64_t stride = draft.choices.pick({1, 1, 1, 2, -1, 3, -2});
  const int64_t reach = std::abs(stride) * (type.lanes - 1);
  if (reach >= extent || draft.choices.percent(25)) {
    return confine(draft, random_index(draft, type, size), extent);
  }
  Node base = confine(draft, random_index(draft, type.element(), size), extent - reach);
  if (stride < 0) {
    base = with_constant(draft, Op::Add, base, reach);
  }
  return ir::ramp(base, ir::constant(type.element(), stride), type.lanes);
}

/// The indices come first and the input is made to fit, so that they need no wrapping.
Node load_from_new_input(Draft& draft, ir::Type type, int size) {
  const int rank = draft.choices.percent(20) ? 2 : 1;
  ir::Nodes indices;
  std::vector<int64_t> extents;
  for (int axis = 0; axis < rank; ++axis) {
    const bool vector = axis == rank - 1 && type.is_vector();
    const Node index = random_index(
        draft, vector ? draft.index_type.with_lanes(type.lanes) : address_type(draft), size / rank);
    const ValueRange range = range_of(draft.scope, index);
    const double needed = range.upper - std::min(range.lower, 0.0) + 1;
    const int64_t limit = rank == 1 ? kMaxFittedExtent : 12;
    extents.push_back(needed <= static_cast<double>(limit)
                          ? std::max<int64_t>(static_cast<int64_t>(needed), 2) +
                                draft.choices.pick({0, 0, 1, 3})
                          : random_extent(draft.choices, limit));
    indices.push_back(confine(draft, index, extents.back()));
  }
  const Flavor flavor = random_flavor(draft.choices, draft.features.has(Feature::EdgeValues));
  return ir::load(add_input(draft, type.element(), extents, flavor).buffer.ref, std::move(indices));
}

Node load_from_any_buffer(Draft& draft, ir::Type type, int size) {
  const Scope& scope = draft.scope;
  const size_t count = scope.inputs.size() + scope.buffers.size();
  const Readable* found = nullptr;
  // A few draws, rather than a search, keep large programs linear.
  for (size_t draw = 0; draw < std::min<size_t>(2 * count, 6); ++draw) {
    const size_t position = draft.choices.below(count);
    found = position < scope.inputs.size() ? &scope.inputs[position]
                                           : &scope.buffers[position - scope.inputs.size()];
    if (found->buffer.element_type().element() == type.element()) {
      break;
    }
  }
  const bool suits = found != nullptr && found->buffer.element_type().element() == type.element();
  if (scope.inputs.size() < draft.max_inputs && (!suits || draft.choices.percent(25))) {
    return load_from_new_input(draft, type, size);
  }
  if (found == nullptr) {
    return {};
  }
  // A copy, because making the indices may add buffers.
  const Readable source = *found;
  const int lanes = source.buffer.element_type().is_vector() ? 1 : type.lanes;
  return adapt(draft, random_load(draft, source, size, lanes), type);
}

} // namespace

Node random_index(Draft& draft, ir::Type type, int size) {
  // Arithmetic on literals alone would mostly be folded away by the parser.
  const bool constant = !type.is_vector() && std::ranges::none_of(draft.scope.terms, is_index_like);
  return size <= 0 || constant ? index_leaf(draft, type)
                               : maybe_repeat(draft, index_operation(draft, type, size));
}

Node random_ramp(Draft& draft, ir::Type type, int size) {
  const ir::Type element = type.element();
  const Node base = random_index(draft, element, size + draft.choices.pick({0, 0, 1}));
  const int64_t step = draft.choices.pick({1, 1, 1, 2, -1, 3, 4, -2, 0});
  const Node stride = draft.choices.percent(10)
                          ? index_leaf(draft, element)
                          : ir::constant(element, type.is_signed() ? step : std::abs(step));
  const ValueRange steps =
      binary_range(Op::Mul, type, range_of(draft.scope, stride), from_to(0, type.lanes - 1));
  const bool fits = binary_range(Op::Add, type, range_of(draft.scope, base), steps).fits(type);
  return fits ? ir::ramp(base, stride, type.lanes) : ir::broadcast(base, type.lanes);
}

Node random_division(Draft& draft, const Node& dividend, int size) {
  const Features& features = draft.features;
  const bool truncates = features.has(Feature::TruncatingDivision) &&
                         (!features.has(Feature::FloorDivision) || draft.choices.percent(40));
  const Op op = truncates ? draft.choices.pick({Op::Div, Op::Mod})
                          : draft.choices.pick({Op::FloorDiv, Op::FloorMod});
  if (features.has(Feature::VariableDivisors) && draft.choices.percent(45)) {
    return combine(draft, op, dividend, nonzero_divisor(draft, dividend.type(), size));
  }
  if (features.has(Feature::EdgeValues) && draft.choices.percent(15)) {
    return combine(draft, op, dividend,
                   random_literal(draft.choices, dividend.type(), Flavor::Edges));
  }
  const int64_t divisor = random_factor(draft);
  const bool negative = features.has(Feature::NegativeDivisors) && draft.choices.percent(40);
  return with_constant(draft, op, dividend, negative ? -divisor : divisor);
}

ir::Nodes random_indices(Draft& draft, const Readable& box, int size, int lanes) {
  ir::Nodes indices;
  const auto rank = static_cast<int>(box.extents.size());
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t extent = box.extents[axis];
    const int share = (size + axis) / rank;
    const ir::Type type = box.origin.empty() ? address_type(draft) : box.origin[axis].type();
    Node index;
    if (axis == rank - 1 && lanes > 1) {
      index = vector_index(draft, draft.index_type.with_lanes(lanes), extent, share);
    } else if (extent == 1 || draft.choices.percent(8)) {
      index = ir::constant(type, draft.choices.between(0, std::min<int64_t>(extent - 1, 127)));
    } else {
      index = confine(draft, random_index(draft, type, share), extent);
    }
    if (!box.origin.empty() && !ir::is_constant(box.origin[axis], 0)) {
      const Node origin = adapt(draft, box.origin[axis], index.type());
      index = ir::is_constant(index, 0) ? origin : origin + index;
    }
    indices.push_back(std::move(index));
  }
  return indices;
}

Node random_load(Draft& draft, const Readable& source, int size, int lanes) {
  return ir::load(source.buffer.ref, random_indices(draft, source, size, lanes));
}

Node load_of_type(Draft& draft, ir::Type type, int size) {
  if (draft.nested_loads >= 2) {
    return {};
  }
  ++draft.nested_loads;
  Node loaded = load_from_any_buffer(draft, type, size);
  --draft.nested_loads;
  return loaded;
}

} // namespace tirade::fuzz
