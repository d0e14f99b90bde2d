#include "fuzz/generators/tir/program.h"

#include <algorithm>

namespace tirade::fuzz::tir_case {
namespace {

using ir::LoopKind;
using ir::Node;
using ir::Op;

/// Compile time grows with the copies that unrolling and vectorizing make.
constexpr int64_t kMaxUnrolledCopies = 8;
constexpr int64_t kMaxVectorCopies = 33;

struct Bounds {
  Node start, stop;
  int64_t step = 1;
  Node symbol = {};
};

Node minus(const Node& value, int64_t amount) {
  return amount == 0 ? value : amount < 0 ? value + -amount : value - amount;
}

ir::Type loop_type(Draft& draft) {
  const Features& features = draft.features;
  switch (draft.choices.weighted({30, features.weight(Feature::WideIndices, 6),
                                  features.weight(Feature::NarrowIntegers, 1)})) {
  case 0: return draft.index_type;
  case 1: return ir::kInt32;
  default: return ir::kInt16;
  }
}

/// TVM 0.19 fails on every loop that does not start at zero.
bool may_start_anywhere(Draft& draft) {
  const Profile& profile = draft.profile;
  return profile.dialect != script::Dialect::Tvm19 ||
         profile.semantics != reference::Semantics::Tvm || draft.choices.percent(2);
}

/// Mostly near zero; at times such that the variable crosses the end of a narrower type.
int64_t loop_start(Draft& draft, ir::Type type, int64_t extent) {
  Choices& choices = draft.choices;
  if (!draft.features.has(Feature::OffsetLoops) || !choices.percent(65) ||
      !may_start_anywhere(draft)) {
    return 0;
  }
  if (!draft.features.has(Feature::EdgeValues) || !choices.percent(40)) {
    return choices.pick({1, 2, 3, -1, -2, -3, 4, -5, 7, -8});
  }
  const int64_t edge = int64_t{1} << choices.pick({7, 8, 15, 16, 31, 31, 32});
  const int64_t start = choices.pick({edge - 1 - extent, edge - 2, -edge + 1});
  return ir::fits(type, start) && ir::fits(type, start + extent + 3) && ir::fits(type, -start)
             ? start
             : 1;
}

Bounds constant_bounds(Draft& draft, int64_t extent) {
  const ir::Type type = extent > 30000 ? draft.index_type : loop_type(draft);
  const int64_t start = loop_start(draft, type, extent);
  return {ir::constant(type, start), ir::constant(type, start + extent)};
}

/// A triangle, or a window that slides.
Bounds dependent_bounds(Draft& draft, int64_t limit) {
  Choices& choices = draft.choices;
  const ir::Type type = draft.index_type;
  Node edge = random_index(draft, type, choices.pick({0, 0, 1, 1, 2, 3}));
  if (!range_of(draft.scope, edge).within(-20, 20) ||
      range_of(draft.scope, edge).count() > limit + 8) {
    edge = confine(draft, edge, std::max<int64_t>(limit, 2));
  }
  if (!may_start_anywhere(draft)) {
    return {ir::constant(type, 0), edge};
  }
  const ValueRange range = range_of(draft.scope, edge);
  switch (choices.weighted({4, 2, 2})) {
  case 0: {
    const int64_t start =
        std::min(static_cast<int64_t>(range.upper) - 1, choices.pick<int64_t>({0, 0, 1, 2, -1}));
    return {ir::constant(type, start), edge};
  }
  case 1:
    return {edge, ir::constant(type, static_cast<int64_t>(range.upper) + choices.between(0, 2))};
  default: return {edge, edge + choices.between(1, 4)};
  }
}

/// The extent is a scalar parameter, or that of an input, which the loop is then to read.
Bounds symbolic_bounds(Draft& draft, int64_t extent) {
  const ir::Type type = draft.index_type;
  if (draft.choices.percent(25)) {
    const Node symbol = add_scalar(draft, ir::constant(type, extent));
    return {ir::constant(type, 0), symbol, 1, symbol};
  }
  const Node symbol = ir::variable(draft.names.fresh("n"), type);
  add_input(draft, random_type(draft), {extent}, Flavor::Small);
  ir::Buffer& input = draft.scope.inputs.back().buffer;
  input.shape = {symbol};
  draft.params.back() = input.node();
  draft.scope.terms.push_back({symbol, from_to(extent, extent)});
  draft.unused.push_back(input.ref);
  return {ir::constant(type, 0), symbol, 1, symbol};
}

LoopKind random_kind(Draft& draft, const Nest& nest, const ir::Loop& loop) {
  const Features& features = draft.features;
  const int64_t extent = ir::as_integer(loop.extent()).value_or(-1);
  const auto fits = [&](int64_t most) { return extent >= 0 && nest.copies * extent <= most; };
  const bool threads = !nest.parallel && !nest.vectorized;
  const bool plain = extent > 0 && ir::is_constant(loop.start, 0) && ir::is_constant(loop.step, 1);
  return static_cast<LoopKind>(draft.choices.weighted(
      {8, threads ? features.weight(Feature::Parallelism, 10) : 0,
       fits(kMaxVectorCopies) && !nest.vectorized ? features.weight(Feature::Vectorizing, 12) : 0,
       fits(kMaxUnrolledCopies) ? features.weight(Feature::Unrolling, 14) : 0,
       threads && plain && fits(kMaxUnrolledCopies) ? features.weight(Feature::Parallelism, 5)
                                                    : 0}));
}

ir::Nodes loop_attrs(Draft& draft, LoopKind kind) {
  if (kind == LoopKind::ThreadBinding) {
    // The only threads that a CPU has.
    return {ir::attr("thread", ir::string_constant("vthread.x"))};
  }
  if (kind != LoopKind::Serial || !draft.features.has(Feature::Hints) ||
      !draft.choices.percent(60)) {
    return {};
  }
  if (!draft.choices.percent(30)) {
    return {ir::attr("pragma_loop_partition_hint", ir::int32(1))};
  }
  return {ir::attr("pragma_auto_unroll_max_step", ir::int32(16)),
          ir::attr("pragma_unroll_explicit", ir::int32(draft.choices.pick({1, 0})))};
}

Node loop_over(Program& program, const Nest& outer, const Bounds& bounds, bool serial,
               const BodyMaker& body) {
  Draft& draft = program.draft;
  const ir::Type type = bounds.start.type();
  ir::Loop loop{ir::variable(loop_name(draft), type), bounds.start, bounds.stop,
                ir::constant(type, bounds.step)};
  loop.kind = serial ? LoopKind::Serial : random_kind(draft, outer, loop);
  loop.attrs = loop_attrs(draft, loop.kind);

  const auto first = static_cast<int64_t>(range_of(draft.scope, bounds.start).lower);
  const auto last =
      std::max(static_cast<int64_t>(range_of(draft.scope, bounds.stop).upper) - 1, first);
  const NestedScope inner_scope(draft.scope);
  draft.scope.terms.push_back({loop.variable, from_to(first, last)});
  draft.factors.push_back(std::clamp<int64_t>(last - first + 1, 2, 64));
  program.loop_variables.push_back(loop.variable);

  Nest nest = outer;
  const bool independent = loop.kind != LoopKind::Serial && loop.kind != LoopKind::Unrolled;
  const int64_t origin =
      first > 0 && first <= 3 && bounds.step == 1 && !serial && draft.choices.percent(50) ? 0
                                                                                          : first;
  nest.counters.push_back({convert(draft, minus(loop.variable, origin), draft.index_type),
                           last - origin + 1, independent, bounds.symbol});
  nest.iterations = std::max<int64_t>(nest.iterations / (last - first + 1), 1);
  nest.parallel |= loop.kind == LoopKind::Parallel || loop.kind == LoopKind::ThreadBinding;
  nest.vectorized |= loop.kind == LoopKind::Vectorized;
  if (loop.kind != LoopKind::Serial && loop.kind != LoopKind::Parallel) {
    nest.copies *= last - first + 1;
  }
  if (independent) {
    nest.writable.clear();
  }
  loop.body = body(nest);
  program.loop_variables.pop_back();
  return loop.node();
}

int64_t loop_extent(Draft& draft, const Nest& nest) {
  Choices& choices = draft.choices;
  if (nest.iterations > 60'000) {
    return choices.pick({65'536, 65'537, 32'768});
  }
  const bool copied = draft.features.has(Feature::Unrolling) && choices.percent(60);
  const int64_t extent =
      random_extent(choices, copied ? std::min<int64_t>(nest.iterations, 4) : nest.iterations);
  return choices.percent(1) ? 0 : extent;
}

} // namespace

Node random_loop(Program& program, const Nest& outer, const BodyMaker& body) {
  Draft& draft = program.draft;
  const Features& features = draft.features;
  const int64_t extent = loop_extent(draft, outer);
  const bool few_parameters = draft.params.size() < 8;
  const NestedScope symbols(draft.scope);
  Bounds bounds;
  switch (draft.choices.weighted(
      {4, features.weight(Feature::DependentLoops, outer.counters.empty() ? 0 : 12),
       few_parameters && extent > 0 && !outer.under_axes
           ? features.weight(Feature::SymbolicExtents, 8)
           : 0})) {
  case 0: bounds = constant_bounds(draft, extent); break;
  case 1: bounds = dependent_bounds(draft, std::min<int64_t>(outer.iterations, 16)); break;
  default: bounds = symbolic_bounds(draft, extent);
  }
  const bool has_steps = draft.profile.dialect != script::Dialect::Tvm19;
  if (has_steps && features.has(Feature::SteppedLoops) && draft.choices.percent(65)) {
    bounds.step = draft.choices.pick({2, 3, 2, 4});
  }
  return loop_over(program, outer, bounds, false, body);
}

Node covering_loop(Program& program, const Nest& outer, int64_t extent, const BodyMaker& body) {
  const ir::Type type = program.draft.index_type;
  return loop_over(program, outer, {ir::constant(type, 0), ir::constant(type, extent)}, false,
                   body);
}

Node serial_loop(Program& program, const Nest& outer, int64_t extent, const BodyMaker& body) {
  const ir::Type type = program.draft.index_type;
  return loop_over(program, outer, {ir::constant(type, 0), ir::constant(type, extent)}, true, body);
}

Node while_loop(Program& program, const Nest& outer, int count) {
  Draft& draft = program.draft;
  const ir::Type type = draft.index_type;
  const int64_t extent = random_extent(draft.choices, std::min<int64_t>(outer.iterations, 8));
  const ir::Buffer cell = new_buffer(draft, type, {1});
  const ir::Nodes at = {ir::constant(type, 0)};
  const Node position = ir::load(cell.ref, at);
  const Node stop = draft.choices.percent(35)
                        ? confine(draft, random_index(draft, type, 1), extent + 1)
                        : ir::constant(type, extent);

  const NestedScope inner_scope(draft.scope);
  draft.scope.terms.push_back({position, from_to(0, extent + 1)});
  Node condition = spelled(draft, Op::Lt, {position, stop});
  if (draft.features.has(Feature::Logic) && draft.choices.percent(30)) {
    condition = spelled(draft, Op::And, {condition, random_condition(draft, 1)});
  }
  draft.scope.terms.push_back({position, from_to(0, extent - 1)});
  Nest nest = outer;
  nest.counters.push_back({position, extent});
  nest.iterations = std::max<int64_t>(nest.iterations / extent, 1);
  nest.in_while = true;
  const Node body = random_statement(program, nest, count);
  const Node advance = ir::store(cell.ref, at, position + draft.choices.pick({1, 1, 2}));
  return ir::seq({ir::allocate(cell), ir::store(cell.ref, at, at.front()),
                  ir::WhileLoop{condition, ir::seq({body, advance})}.node()});
}

} // namespace tirade::fuzz::tir_case
