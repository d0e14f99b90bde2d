// A small loop nest whose ranges, guards, bindings and assumptions constrain the expressions that
// it stores. Each store has an output of its own, with one element for each iteration.
#include "compiler/ir/walk.h"
#include "fuzz/generators/expr/instances.h"
#include "fuzz/generators/expr/probes.h"
#include "fuzz/generators/expression_parts.h"
#include "fuzz/generators/recipes.h"
#include "fuzz/generators/repair.h"

#include <algorithm>

namespace tirade::fuzz {
namespace expr_case {
namespace {

using ir::Node;
using ir::Op;
using ir::Type;

/// TVM 0.19 cannot generate code for a loop that starts anywhere else.
bool needs_loops_from_zero(const Profile& profile) {
  return profile.semantics == reference::Semantics::Tvm &&
         profile.dialect == script::Dialect::Tvm19;
}

class Nest {
public:
  Nest(const Focus& focus, Type type)
      : focus_(focus), draft_(focus.draft), choices_(draft_.choices), type_(type) {}

  /// The outputs whose stores hold a plain integer, which a probe may wrap.
  std::vector<ir::Name> probed;

  Node loops(int depth, int stores) {
    if (depth == 0) {
      add_loads();
      return statements(stores, 2);
    }
    const NestedScope inner(draft_.scope);
    ir::Loop loop = open_loop(depth == 1);
    if (depth == 1 && loop.kind == ir::LoopKind::Serial && has(Feature::Temporaries, 30)) {
      return through_temporary(loop);
    }
    loop.body = loops(depth - 1, stores);
    return loop.node();
  }

private:
  bool has(Feature feature, int chance) {
    return draft_.features.has(feature) && choices_.percent(chance);
  }

  Node index_constant(int64_t value) const { return ir::constant(draft_.index_type, value); }

  void choose_bounds(ir::Loop& loop) {
    // A wrong rule often fails at only a few points, so the first loop is never short.
    const int64_t extent =
        random_extent(choices_, extents_.size() < 2 ? 17 : 4) + (extents_.empty() ? 4 : 0);
    const bool below_zero = type_.is_signed() && choices_.percent(70);
    const int64_t start =
        has(Feature::OffsetLoops, 70) ? choices_.between(1, 9) * (below_zero ? -1 : 1) : 0;
    loop.start = index_constant(start);
    loop.stop = index_constant(start + extent);
    if (!counters_.empty() && has(Feature::DependentLoops, 70)) {
      const Node outer = choices_.pick(counters_);
      const int form = needs_loops_from_zero(draft_.profile) ? 0 : choices_.pick({0, 1, 2});
      // A stop below the start is valid, but one bug in TVM's handling of it would mask the rest.
      const auto lowest = static_cast<int64_t>(range_of(draft_.scope, outer).lower);
      const Node first = choices_.percent(8) ? loop.start : index_constant(std::min(start, lowest));
      loop.start = form == 0 ? first : outer;
      loop.stop = form == 0 ? outer + 1 : form == 1 ? outer + extent : maximum(loop.stop, outer);
    } else if (has(Feature::SymbolicExtents, 60)) {
      loop.stop = choices_.percent(40) ? fused_extent() : add_scalar(draft_, loop.stop);
    } else if (has(Feature::SteppedLoops, 60)) {
      loop.step = index_constant(choices_.pick({2, 3, 4}));
    }
  }

  Node fused_extent() {
    const Node rows = add_scalar(draft_, index_constant(choices_.between(1, 4)));
    const Node columns = add_scalar(draft_, index_constant(choices_.between(1, 4)));
    return maximum(rows, 0) * maximum(columns, 0);
  }

  ir::Loop open_loop(bool innermost) {
    ir::Loop loop{.variable = ir::variable(loop_name(draft_), draft_.index_type)};
    choose_bounds(loop);
    if (innermost && !loop.step && loop.start.is(Op::IntConst) && loop.stop.is(Op::IntConst)) {
      vectorized_ = !type_.is_vector() && has(Feature::Vectorizing, 45);
      loop.kind = vectorized_                   ? ir::LoopKind::Vectorized
                  : has(Feature::Unrolling, 30) ? ir::LoopKind::Unrolled
                                                : ir::LoopKind::Serial;
    }
    const auto first = static_cast<int64_t>(range_of(draft_.scope, loop.start).lower);
    const auto last = static_cast<int64_t>(range_of(draft_.scope, loop.stop).upper) - 1;
    const ValueRange range = from_to(first, std::max(first, last));
    draft_.scope.terms.push_back({loop.variable, range});
    draft_.factors.push_back(std::max<int64_t>(range.count(), 2));
    counters_.push_back(loop.variable);
    position_.push_back(first == 0  ? loop.variable
                        : first < 0 ? loop.variable + -first
                                    : loop.variable - first);
    extents_.push_back(range.count());
    return loop;
  }

  /// Values that vary from one iteration to the next, and of which a compiler knows nothing.
  void add_loads() {
    for (int count = choices_.pick({1, 2, 3, 2, 0}); count > 0; --count) {
      const Flavor flavor = random_flavor(choices_, draft_.features.has(Feature::EdgeValues));
      const Readable input = add_input(draft_, type_.element(), extents_, flavor);
      draft_.scope.terms.push_back({load(input.buffer.ref, position_), input.values});
    }
  }

  Node store_output(const Node& value) {
    std::vector<int64_t> extents = extents_;
    ir::Nodes indices = position_;
    if (const int lanes = value.type().lanes; lanes > 1) {
      extents.push_back(lanes);
      indices.push_back(ramp(index_constant(0), index_constant(1), lanes));
    }
    const ir::Buffer output = add_output(draft_, value.type().element(), extents);
    if (value.type().is_integer() && choices_.percent(40)) {
      probed.push_back(output.name());
    }
    return store(output.ref, std::move(indices), value);
  }

  int random_depth() { return choices_.pick({0, 0, 0, 1, 1, 2}); }

  Node result() {
    const Node value = choices_.percent(8) ? random_value(draft_, type_, choices_.pick({2, 4, 6}))
                                           : shaped_expression(focus_, type_, random_depth());
    if (value.type().is_vector() && choices_.percent(20)) {
      return store_output(random_shuffle(draft_, {value}, choices_.pick<int>({1, type_.lanes})));
    }
    if (value.is(Op::IfThenElse) && !value[0].type().is_vector() && choices_.percent(50)) {
      const ir::Branch branch = ir::Branch::of(value);
      const Node first = store_output(branch.when_true);
      return if_statement(branch.condition, first, store_output(branch.when_false));
    }
    if (value.type().is_bool() && !draft_.features.has(Feature::BoolValues)) {
      return store_output(cast(type_, value));
    }
    const Type other = has(Feature::Casts, 25) ? random_type(draft_) : ir::kBool;
    return store_output(other.is_integer() ? convert(draft_, value, other) : value);
  }

  Node guarded(int stores, int depth) {
    Node condition = informative_condition(draft_, type_.element());
    if (choices_.percent(25)) {
      condition = logical_and(condition, informative_condition(draft_, type_.element()));
    }
    const int otherwise = choices_.percent(40) ? stores / 2 : 0;
    const auto arm = [&](bool outcome, int count) {
      const NestedScope inner(draft_.scope);
      assume(draft_.scope, condition, outcome);
      return statements(count, depth - 1);
    };
    const Node body = arm(true, stores - otherwise);
    return if_statement(condition, body, arm(false, otherwise));
  }

  Node binding() {
    if (choices_.percent(15)) {
      const Node flag = ir::variable(value_name(draft_), ir::kBool);
      const Node condition = informative_condition(draft_, type_.element());
      const Node definition = bind_variable(flag, condition);
      return ir::seq({definition, if_statement(flag, statements(1, 0))});
    }
    const Node value = choices_.percent(30) ? integer_leaf(draft_, type_.element())
                                            : shaped_integer(focus_, type_.element(), 0);
    const Node variable = ir::variable(value_name(draft_), value.type());
    // Twice, so that it is chosen more often than the terms that it was made of.
    draft_.scope.terms.insert(draft_.scope.terms.end(), 2,
                              {variable, range_of(draft_.scope, value)});
    return bind_variable(variable, value);
  }

  /// States a bound that holds.
  Node assumption() {
    const Node subject = integer_leaf(draft_, type_.element());
    const ValueRange range = range_of(draft_.scope, subject);
    if (range.magnitude() > 1e9) {
      return {};
    }
    const Node condition = choices_.percent(50) ? le(subject, static_cast<int64_t>(range.upper))
                                                : ge(subject, static_cast<int64_t>(range.lower));
    return has(Feature::Assertions, 60) ? assertion(condition, "out of range")
                                        : Node(Op::Assume, {condition});
  }

  Node statements(int stores, int depth) {
    const Features& features = draft_.features;
    const bool may_state = depth > 0 && !vectorized_;
    ir::Nodes body;
    for (int preludes = 0; stores > 0;) {
      const bool more = preludes < 2 && depth > 0;
      switch (choices_.weighted({5, depth > 0 ? features.weight(Feature::Branches, 6) : 0,
                                 more ? features.weight(Feature::Bindings, 5) : 0,
                                 more && may_state ? features.weight(Feature::Hints, 5) : 0})) {
      case 0:
        body.push_back(result());
        --stores;
        break;
      case 1: {
        const auto count = static_cast<int>(choices_.between(1, stores));
        body.push_back(guarded(count, depth));
        stores -= count;
        break;
      }
      case 2:
        body.push_back(binding());
        ++preludes;
        break;
      default: body.push_back(assumption()); ++preludes;
      }
    }
    return ir::seq(body);
  }

  /// Fills a temporary at a shaped index in one loop and reads it in the next, so that a wrong
  /// interval for the index makes the compacted allocation too small.
  Node through_temporary(ir::Loop loop) {
    constexpr int64_t kExtent = 256;
    const Node shaped = shaped_integer(focus_, draft_.index_type, 0);
    const auto lowest =
        static_cast<int64_t>(std::clamp(range_of(draft_.scope, shaped).lower, -1e3, 0.0));
    const Node index = confine(
        draft_, lowest == 0 ? shaped : with_constant(draft_, Op::Sub, shaped, lowest), kExtent);
    const ir::Buffer temporary = new_buffer(draft_, draft_.index_type, {kExtent});
    loop.body = store(temporary.ref, {index}, index);
    const Node producer = loop.node();
    loop.body = store_output(load(temporary.ref, {index}));
    return ir::seq({allocate(temporary), producer, loop.node()});
  }

  const Focus& focus_;
  Draft& draft_;
  Choices& choices_;
  Type type_;
  bool vectorized_ = false;
  ir::Nodes counters_;
  /// The present iteration's element, and the extents of an array with one for each iteration.
  ir::Nodes position_;
  std::vector<int64_t> extents_;
};

Features expr_features(Choices& choices, const Profile& profile) {
  Features features = random_features(choices, profile);
  features.set(Feature::OffsetLoops, choices.percent(needs_loops_from_zero(profile) ? 1 : 55));
  features.set(Feature::Temporaries, choices.percent(25));
  features.set(Feature::HalfFloats, false);
  // Many of TVM's analyses fail at once on unsigned values.
  if (profile.semantics == reference::Semantics::Tvm && !choices.percent(35)) {
    features.set(Feature::Unsigned, false);
  }
  // Floats only pass through casts here, and must not bring rounding with them.
  features.set(Feature::Transcendentals, false);
  return features;
}

Type expr_type(Draft& draft) {
  const Type type = random_type(draft);
  const bool vector = draft.features.has(Feature::Vectors) && draft.choices.percent(70);
  return (type.is_integer() ? type : draft.index_type).with_lanes(vector ? random_lanes(draft) : 1);
}

void add_probes(corpus::Case& test_case, Choices& choices, const std::vector<ir::Name>& outputs,
                const reference::Execution& run) {
  const ir::Nodes params = ir::Function::of(test_case.function).params;
  test_case.function = ir::rewrite(test_case.function, [&](const Node& node) {
    if (!node.is(Op::Store)) {
      return node;
    }
    ir::Access access = ir::Access::of(node);
    if (std::ranges::find(outputs, access.buffer.name()) == outputs.end()) {
      return node;
    }
    const auto param = std::ranges::find(params, access.buffer.name(), ir::defined_name);
    access.value = probe(choices, access.value, run.parameters[param - params.begin()].value);
    return access.node();
  });
}

/// Nothing if the run changes no output.
std::optional<corpus::Case> attempt_case(Choices& choices, const Profile& profile) {
  Draft draft{choices, profile, expr_features(choices, profile)};
  draft.index_type = draft.features.has(Feature::WideIndices) ? ir::kInt64 : ir::kInt32;
  draft.max_inputs = 2;
  Focus focus{draft};
  for (int count = choices.pick({1, 2, 3}); count > 0; --count) {
    focus.families.push_back(static_cast<Family>(choices.weighted({3, 4, 5, 4, 5, 6, 3, 3, 3})));
  }
  const ir::Type type = expr_type(draft);
  if (draft.features.has(Feature::ScalarParameters)) {
    const Flavor flavor = random_flavor(choices, draft.features.has(Feature::EdgeValues));
    add_scalar(draft, random_literal(choices, type.element(), flavor));
  }
  Nest nest(focus, type);
  const int stores = profile.size > 0 ? profile.size : choices.pick({1, 2, 2, 3, 4});
  corpus::Case test_case = finish_case(draft, nest.loops(choices.pick({1, 2, 2, 2, 3}), stores));
  test_case.function = ir::unique_names(test_case.function);

  const reference::Execution run =
      reference::execute(test_case.function, test_case.inputs[0], {.semantics = profile.semantics});
  if (run.status != reference::Status::Finished) {
    check_and_repair(test_case, profile);
    return test_case;
  }
  if (std::ranges::equal(run.parameters, test_case.inputs[0], {}, &reference::Outcome::value)) {
    return std::nullopt;
  }
  add_probes(test_case, choices, nest.probed, run);
  return test_case;
}

} // namespace
} // namespace expr_case

corpus::Case generate_expr_case(Choices& choices, const Profile& profile) {
  ir::Recipe recipe = random_recipe(choices, profile);
  // This ends for a fuzzer's bytes too: once they run out, the case has no guards.
  std::optional<corpus::Case> test_case;
  while (!test_case) {
    test_case = expr_case::attempt_case(choices, profile);
  }
  test_case->recipe = std::move(recipe);
  return std::move(*test_case);
}

} // namespace tirade::fuzz
