#include "fuzz/generators/schedule/pipelines.h"

#include "compiler/ir/walk.h"
#include "compiler/schedule/state.h"
#include "fuzz/generators/expression_parts.h"
#include "fuzz/generators/schedule/nests.h"

#include <algorithm>

namespace tirade::fuzz::schedule_case {
namespace {

using ir::AxisKind;
using ir::Node;
using ir::Op;

/// Keeps one run of a block in the reference to about a tenth of a millisecond.
constexpr int64_t kMostInstances = 1500;

enum class Kind : uint8_t {
  Elementwise,
  Gather,
  Padding,
  Stencil,
  Reduction,
  Contraction,
  Convolution,
  InPlace,
  ArgMax,
  Bias,
};

struct Result {
  Operand operand;
  std::vector<int64_t> shape;
  bool is_read = false;
  bool is_visible = false;
};

struct Pipeline {
  Draft draft;
  ir::Type element, shape_type;
  std::vector<Operand> inputs = {};
  std::vector<Result> results = {};
  ir::Nodes nests = {};
};

std::vector<int64_t> sizes_of(const std::vector<Extent>& extents) {
  std::vector<int64_t> sizes;
  std::ranges::transform(extents, std::back_inserter(sizes), &Extent::size);
  return sizes;
}

ir::Nodes shape_of(const Pipeline& pipeline, const std::vector<Extent>& extents) {
  ir::Nodes shape;
  for (const Extent& extent : extents) {
    shape.push_back(extent_node(extent, pipeline.shape_type));
  }
  return shape;
}

int64_t instances_of(const std::vector<Dimension>& dimensions) {
  int64_t count = 1;
  for (const Dimension& dimension : dimensions) {
    count *= dimension.extent.size;
  }
  return count;
}

Extent awkward_extent(Choices& choices) {
  return {choices.pick({4, 3, 2, 5, 6, 8, 4, 6, 7, 8, 1, 9, 12, 16})};
}

Operand new_input(Pipeline& pipeline, const std::vector<Extent>& extents) {
  Draft& draft = pipeline.draft;
  ir::Buffer buffer = add_input(draft, pipeline.element, sizes_of(extents), Flavor::Small).buffer;
  buffer.shape = shape_of(pipeline, extents);
  draft.params.back() = buffer.node();
  return pipeline.inputs.emplace_back(buffer, extents);
}

Operand first_input(Pipeline& pipeline) {
  Draft& draft = pipeline.draft;
  std::vector<Extent> extents(1 + draft.choices.weighted({4, 6, 2}));
  for (Extent& extent : extents) {
    extent.size =
        std::min<int64_t>(awkward_extent(draft.choices).size, extents.size() > 2 ? 6 : 16);
  }
  if (draft.features.has(Feature::SymbolicExtents)) {
    extents[draft.choices.below(extents.size())].symbol =
        ir::variable(draft.names.fresh("n"), draft.index_type);
  }
  return new_input(pipeline, extents);
}

/// Mostly the latest result, so that blocks form a chain.
Operand main_operand(Pipeline& pipeline) {
  Choices& choices = pipeline.draft.choices;
  if (pipeline.results.empty() || choices.percent(8)) {
    return pipeline.inputs.empty() ? first_input(pipeline) : pipeline.inputs.front();
  }
  const size_t back = choices.percent(20) ? choices.below(pipeline.results.size()) : 0;
  Result& result = pipeline.results[pipeline.results.size() - 1 - back];
  result.is_read = true;
  return result.operand;
}

std::vector<Reading> readings_for(Choices& choices, Kind kind, size_t rank) {
  using enum Reading;
  std::vector<Reading> readings(rank, Plain);
  for (int count = choices.percent(30) ? 2 : 1; count > 0 && rank > 0; --count) {
    Reading& reading = readings[rank - 1 - choices.below(rank)];
    switch (kind) {
    case Kind::Elementwise:
    case Kind::Bias:
    case Kind::InPlace: break;
    case Kind::Gather:
      reading = choices.pick(
          {Sliced, Strided, Wrapped, Reversed, Repeated, Fixed, Unflattened, Flattened, Clamped});
      break;
    case Kind::Padding: reading = Padded; break;
    case Kind::Stencil: reading = Stencil; break;
    case Kind::Convolution: reading = Windowed; break;
    case Kind::Reduction:
    case Kind::Contraction:
    case Kind::ArgMax: reading = Reduced; break;
    }
  }
  return readings;
}

Domain random_domain(Pipeline& pipeline, Kind kind, const Operand& source) {
  Draft& draft = pipeline.draft;
  Domain domain =
      domain_reading(draft, source, readings_for(draft.choices, kind, source.extents.size()));
  if (kind == Kind::InPlace || kind == Kind::Bias) {
    return domain;
  }
  const size_t rank = domain.of_kind(AxisKind::Spatial).size();
  const int broadcasts = kind == Kind::Contraction || rank == 0 ? 85 : 10;
  const Extent extent = awkward_extent(draft.choices);
  if (draft.choices.percent(broadcasts) && rank < 3 &&
      instances_of(domain.dimensions) * extent.size <= kMostInstances) {
    add_dimension(draft, domain, extent);
  }
  if (draft.choices.percent(15)) {
    shuffle(draft.choices, domain.dimensions);
  }
  if (!draft.choices.percent(15)) {
    const std::vector<Dimension> reducing = domain.of_kind(AxisKind::Reduce);
    domain.dimensions = domain.of_kind(AxisKind::Spatial);
    domain.dimensions.insert(domain.dimensions.end(), reducing.begin(), reducing.end());
  }
  return domain;
}

/// A load of a new input over some of the dimensions, as a weight or a bias is.
Node side_input(Pipeline& pipeline, const std::vector<Dimension>& dimensions) {
  std::vector<Extent> extents;
  ir::Nodes indices;
  for (const Dimension& dimension : dimensions) {
    const bool is_usual = dimension.kind == AxisKind::Reduce || &dimension == &dimensions.back();
    if (is_usual || pipeline.draft.choices.percent(50)) {
      extents.push_back(dimension.extent);
      indices.push_back(dimension.axis);
    }
  }
  return ir::load(new_input(pipeline, extents).buffer.ref, indices);
}

/// A load of an earlier result by axes that fit it, which gives it a second consumer; or null.
Node earlier_result(Pipeline& pipeline, const Domain& domain) {
  if (pipeline.results.empty()) {
    return {};
  }
  Result& result = pipeline.results[pipeline.draft.choices.below(pipeline.results.size())];
  std::vector<Dimension> free = domain.dimensions;
  ir::Nodes indices;
  for (const Extent& extent : result.operand.extents) {
    const auto found = std::ranges::find_if(free, [&](const Dimension& dimension) {
      return dimension.extent.size <= extent.size && dimension.extent.symbol == extent.symbol;
    });
    indices.push_back(found == free.end() ? ir::constant(pipeline.draft.index_type, 0)
                                          : found->axis);
    if (found != free.end()) {
      free.erase(found);
    }
  }
  result.is_read = true;
  return ir::load(result.operand.buffer.ref, indices);
}

Node small_literal(Pipeline& pipeline) {
  return random_literal(pipeline.draft.choices, pipeline.element, Flavor::Small);
}

/// The operators keep every element of the operand visible in the result, as `max` would not.
Node with_second_operand(Pipeline& pipeline, Kind kind, const Domain& domain, const Node& value) {
  Draft& draft = pipeline.draft;
  const Op op = draft.choices.pick({Op::Add, Op::Mul, Op::Add, Op::Sub});
  if (kind == Kind::Bias) {
    return combine(draft, Op::Add, value, side_input(pipeline, domain.dimensions));
  }
  if (kind == Kind::Contraction || (kind == Kind::Convolution && draft.choices.percent(60))) {
    return combine(draft, Op::Mul, value, side_input(pipeline, domain.dimensions));
  }
  const Node literal = random_literal(draft.choices, pipeline.element, Flavor::Positive);
  const bool has_axes = !domain.dimensions.empty();
  switch (draft.choices.weighted({3, 5, 4, kind == Kind::InPlace ? 0 : 3, has_axes ? 1 : 0, 1})) {
  case 0: return value;
  case 1: return combine(draft, op, value, literal);
  case 2: return combine(draft, op, value, side_input(pipeline, domain.dimensions));
  case 3: {
    const Node other = earlier_result(pipeline, domain);
    return other ? combine(draft, op == Op::Sub ? Op::Add : op, value,
                           convert(draft, other, value.type()))
                 : value;
  }
  case 4:
    return combine(draft, op, value,
                   convert(draft, draft.choices.pick(domain.dimensions).axis, value.type()));
  default:
    return draft.choices.percent(50) ? ir::maximum(value, 0)
                                     : ir::select(ir::lt(value, literal), value, literal);
  }
}

Node random_term(Pipeline& pipeline, Kind kind, const Domain& domain, const Operand& source) {
  Draft& draft = pipeline.draft;
  Node value;
  for (const ir::Nodes& tap : domain.taps) {
    const Node read = convert(draft, ir::load(source.buffer.ref, tap), pipeline.element);
    value = value ? combine(draft, Op::Add, value, read) : read;
  }
  if (domain.conditions.empty()) {
    return with_second_operand(pipeline, kind, domain, value);
  }
  if (draft.choices.percent(25)) {
    value = with_second_operand(pipeline, kind, domain, value);
  }
  return ir::if_then_else(schedule::conjunction(domain.conditions), value, small_literal(pipeline));
}

/// A new buffer, and the element that each instance writes. What the last block writes may lie
/// anywhere in its buffer, since nothing reads it.
ir::Access new_result(Pipeline& pipeline, const Domain& domain, ir::Type element, bool is_last) {
  Draft& draft = pipeline.draft;
  std::vector<Dimension> spatial = domain.of_kind(AxisKind::Spatial);
  if (draft.choices.percent(8)) {
    shuffle(draft.choices, spatial);
  }
  const bool is_larger = draft.choices.percent(is_last ? 30 : 8);
  Result result{.is_visible = draft.choices.percent(12)};
  std::vector<Extent> shape;
  ir::Nodes indices;
  for (const auto& [axis, extent, kind] : spatial) {
    const bool has_margin = is_larger && !extent.symbol;
    const int64_t stride = has_margin && is_last && draft.choices.percent(15) ? 2 : 1;
    const int64_t start = has_margin && is_last && draft.choices.percent(25) ? 1 : 0;
    const int64_t margin = has_margin ? draft.choices.between(1, 2) : 0;
    indices.push_back(stride == 1 ? axis : axis * stride);
    indices.back() = start == 0 ? indices.back() : indices.back() + start;
    shape.push_back({extent.size * stride + start + margin, extent.symbol});
    result.operand.extents.push_back(extent);
  }
  result.operand.buffer = {ir::buffer_ref(buffer_name(draft), element), shape_of(pipeline, shape)};
  result.shape = sizes_of(shape);
  pipeline.results.push_back(result);
  return {result.operand.buffer.ref, indices};
}

/// Fills in the block, and returns the values that it may leave.
ValueRange set_reduction(Pipeline& pipeline, ir::Block& block, const Domain& domain,
                         const ir::Access& target, const Node& term) {
  Draft& draft = pipeline.draft;
  const std::vector<Dimension> spatial = domain.of_kind(AxisKind::Spatial);
  const size_t start = draft.choices.weighted({6, 3, 1});
  const Node initial = start == 0   ? ir::constant(term.type(), 0)
                       : start == 1 ? small_literal(pipeline)
                                    : side_input(pipeline, spatial);
  const ValueRange each = hull(range_of(draft.scope, term), range_of(draft.scope, initial));
  const auto count = static_cast<double>(instances_of(domain.of_kind(AxisKind::Reduce)) + 1);
  const ValueRange sum = hull(each, {each.lower * count, each.upper * count});
  const Op op = sum.fits(term.type()) && !draft.choices.percent(20)
                    ? Op::Add
                    : draft.choices.pick({Op::Max, Op::Min});
  const Node element = ir::load(target.buffer, target.indices);
  block.init = ir::store(target.buffer, target.indices, initial);
  block.body = ir::store(target.buffer, target.indices,
                         draft.choices.percent(10) ? ir::binary(op, term, element)
                                                   : ir::binary(op, element, term));
  return op == Op::Add ? sum : each;
}

/// The largest term and, in a second buffer, the first place where it occurs.
void set_argmax(Pipeline& pipeline, ir::Block& block, const Domain& domain, const ir::Access& best,
                const Node& term) {
  Draft& draft = pipeline.draft;
  Result place = pipeline.results.back();
  place.operand.buffer.ref = ir::buffer_ref(buffer_name(draft), draft.index_type);
  const Node where = place.operand.buffer.ref;
  pipeline.results.insert(pipeline.results.end() - 1, place);
  draft.scope.buffers.push_back({place.operand.buffer, place.shape, from_to(-1, kMostInstances)});
  const Node axis = domain.of_kind(AxisKind::Reduce).front().axis;
  const Node old_place = ir::load(where, best.indices);
  const Node old_best = ir::load(best.buffer, best.indices);
  const Node is_ahead = ir::gt(old_best, term);
  const Node keeps =
      ir::logical_or(is_ahead, ir::logical_and(ir::eq(old_best, term), ir::lt(old_place, axis)));
  const Node new_place = ir::variable(value_name(draft), where.type());
  const Node new_best = ir::variable(value_name(draft), term.type());
  const double lowest = term.type().is_unsigned() ? 0 : -100;
  block.init = ir::seq({ir::store(where, best.indices, ir::constant(where.type(), -1)),
                        ir::store(best.buffer, best.indices, ir::constant(term.type(), lowest))});
  block.body = ir::seq({ir::bind_variable(new_place, ir::select(keeps, old_place, axis)),
                        ir::bind_variable(new_best, ir::select(is_ahead, old_best, term)),
                        ir::store(where, best.indices, new_place),
                        ir::store(best.buffer, best.indices, new_best)});
}

Node plain_body(Draft& draft, const ir::Access& target, const Node& term) {
  if (!draft.choices.percent(4)) {
    return ir::store(target.buffer, target.indices, term);
  }
  const Node name = ir::variable(value_name(draft), term.type());
  return ir::seq({ir::bind_variable(name, term),
                  ir::store(target.buffer, target.indices, ir::minimum(name, name))});
}

void add_block(Pipeline& pipeline, bool is_last) {
  Draft& draft = pipeline.draft;
  const bool follows_reduction =
      !pipeline.nests.empty() &&
      ir::Block::of(schedule::child_blocks(ir::seq({pipeline.nests.back()})).front()).init;
  const auto kind = static_cast<Kind>(
      draft.choices.weighted({20, 20, 10, 10, 15, 12, 8, 4, 2, follows_reduction ? 25 : 0}));
  const Operand source = main_operand(pipeline);
  const Domain domain = random_domain(pipeline, kind, source);
  for (const Dimension& dimension : domain.dimensions) {
    draft.scope.terms.push_back({dimension.axis, from_to(0, dimension.extent.size - 1)});
  }
  const Node term = random_term(pipeline, kind, domain, source);
  ValueRange values = range_of(draft.scope, term);
  const bool is_in_place = kind == Kind::InPlace && source.buffer.element_type() == term.type();
  const ir::Access target = is_in_place ? ir::Access{source.buffer.ref, domain.taps.front()}
                                        : new_result(pipeline, domain, term.type(), is_last);
  ir::Block block{.name = is_in_place ? buffer_name(draft) : target.buffer.name()};
  if (domain.of_kind(AxisKind::Reduce).empty()) {
    block.body = plain_body(draft, target, term);
  } else if (kind == Kind::ArgMax) {
    set_argmax(pipeline, block, domain, target, term);
    values = hull(values, exactly(term.type().is_unsigned() ? 0 : -100));
  } else {
    values = set_reduction(pipeline, block, domain, target, term);
  }
  const Operand& written = is_in_place ? source : pipeline.results.back().operand;
  draft.scope.buffers.push_back({written.buffer, sizes_of(written.extents), values});
  for (Result& result : pipeline.results) {
    result.is_read = result.is_read && result.operand.buffer.ref != target.buffer;
  }
  const bool skips = (is_last || is_in_place) && draft.choices.percent(8);
  pipeline.nests.push_back(loop_nest(draft, domain, block, skips));
}

ir::Type element_type(Draft& draft) {
  const ir::Type type = draft.choices.percent(35) ? random_type(draft) : ir::kInt32;
  return type.is_bool() ? ir::kFloat32 : type;
}

} // namespace

corpus::Case random_pipeline(Choices& choices, const Profile& profile) {
  Pipeline pipeline{.draft = {choices, profile, random_features(choices, profile)}};
  Draft& draft = pipeline.draft;
  // TVM recognises reducers, padding and the like only in the usual spelling.
  draft.features.set(Feature::Verbatim, false);
  draft.features.set(Feature::Wrapping, false);
  draft.index_type = draft.features.has(Feature::WideIndices) ? ir::kInt64 : ir::kInt32;
  pipeline.shape_type = choices.percent(4) ? ir::kInt64 : draft.index_type;
  pipeline.element = element_type(draft);
  const size_t count = profile.size > 0 ? profile.size : 1 + choices.weighted({3, 6, 3, 1});
  for (size_t index = 0; index < count; ++index) {
    if (index > 0 && choices.percent(5)) {
      pipeline.element = element_type(draft);
    }
    add_block(pipeline, index + 1 == count);
  }
  ir::Nodes body;
  for (Result& result : pipeline.results) {
    ir::Buffer& buffer = result.operand.buffer;
    if (result.is_read && !result.is_visible) {
      buffer.attrs.push_back(ir::attr("block_owned", ir::boolean(true)));
      body.push_back(ir::allocate(buffer));
    } else {
      draft.params.push_back(buffer.node());
      draft.arguments.push_back(junk_tensor(buffer.element_type(), result.shape));
    }
  }
  body.push_back(ir::seq(pipeline.nests));
  return finish_case(draft, ir::seq(body));
}

} // namespace tirade::fuzz::schedule_case
