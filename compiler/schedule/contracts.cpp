#include "compiler/schedule/contracts.h"

#include "compiler/arith/fold.h"
#include "compiler/ir/walk.h"
#include "compiler/schedule/calls.h"
#include "compiler/schedule/injectivity.h"
#include "compiler/schedule/regions.h"
#include "compiler/schedule/schedule.h"
#include "compiler/schedule/stages.h"

#include <algorithm>

namespace tirade::schedule {
using namespace ir;

namespace {

constexpr size_t kMostEnumeratedPoints = 4096;

Block called_block(const Call& call, size_t parameter) {
  return Block::of(find_block(call.state.function, call.block(parameter)).node);
}

/// The results of a `Lambda` that takes the block's axes.
Nodes over_axes(const Node& lambda, const Block& block) {
  require(lambda.is(Op::Lambda) && lambda[0].operands().size() == block.axes.size(),
          "the lambda does not take the block's axes");
  Substitution axes;
  for (size_t index = 0; index < block.axes.size(); ++index) {
    axes[lambda[0][index].name()] = as_type(kInt32, Axis::of(block.axes[index]).variable);
  }
  return substitute(lambda[1].is(Op::List) ? lambda[1] : list({lambda[1]}), axes).operands();
}

void bind_axes(const Block& block, Context& context) {
  for (const Node& axis : block.axes) {
    context.bind(Axis::of(axis).variable, domain_of(axis).range());
  }
}

/// Tries every point, which also settles the rotations and skews that `is_injective` cannot.
bool is_injective_by_trial(const Nodes& values, const Block& block, const Names& varying) {
  Nodes images{list(values)};
  for (const Node& axis : block.axes) {
    const Node name = Axis::of(axis).variable;
    const auto [start, extent] = domain_of(axis);
    if (!has(varying, name.name())) {
      continue;
    }
    // A symbolic extent is tried on its first few values.
    const int64_t count = as_integer(extent).value_or(8);
    if (images.size() * count > kMostEnumeratedPoints) {
      return false;
    }
    for (const Node& image : std::exchange(images, {})) {
      for (int64_t index = 0; index < count; ++index) {
        const Node value = as_type(name.type(), plus(start, int32(index)));
        images.push_back(arith::fold_constants(substitute(image, {{name.name(), value}})));
      }
    }
  }
  return std::unordered_set<Node>(images.begin(), images.end()).size() == images.size();
}

void require_one_to_one_cache(const Call& call, bool is_write) {
  const Block block = called_block(call, 0);
  const Name buffer = call.buffer(1, is_write).name;
  Nodes indices;
  walk(list({block.init ? block.init : none(), block.body}), [&](const Node& node) {
    if ((node.is(Op::Load) || node.is(Op::Store)) && Access::of(node).buffer.name() == buffer) {
      indices.push_back(list(Access::of(node).indices));
    }
  });
  const Names used = mentioned_by(indices, axis_names(block));
  const Nodes mapped = over_axes(call.value(3), block);
  Context context(call.state.function);
  bind_axes(block, context);
  require(is_injective(mapped, used, context) || is_injective_by_trial(mapped, block, used),
          "the index map may merge two elements");
}

void require_true_region(const Call& call) {
  const Block block = called_block(call, 0);
  const bool is_write = call.text(2) == "write";
  const Name buffer = call.buffer(1, is_write).name;
  const Nodes ranges = over_axes(call.value(3), block);
  Context context(call.state.function);
  bind_axes(block, context);
  for_each_touch(seq({block.init, block.body}), context, [&](const Touch& touch) {
    if (touch.buffer.name() != buffer || touch.writes != is_write) {
      return;
    }
    require(touch.indices.size() == ranges.size(), "the region has another rank than its buffer");
    for (size_t dim = 0; dim < ranges.size(); ++dim) {
      const Node& range = ranges[dim];
      const bool is_pair = range.is(Op::List) && range.operands().size() == 2;
      require(is_pair || is_expression(range.op()), "a range is neither an index nor a pair");
      const Window window =
          is_pair ? Window{range[0], minus(range[1], range[0])} : Window{range, int32(1)};
      require(context.can_prove(conjunction(window.holds(touch.indices[dim]))) &&
                  (!is_write || context.can_prove(le(window.extent, 1))),
              "the region may not be the one that the block accesses");
    }
  });
}

void require_linear_epilogue(const Call& call) {
  walk(called_block(call, 1).body, [](const Node& node) {
    require(!node.is(Op::Min) && !node.is(Op::Max),
            "a clipping epilogue is applied to each partial sum");
    return !node.is(Op::Load);
  });
}

bool is_parameter(const Node& function, Name name) {
  return std::ranges::any_of(Function::of(function).params,
                             [&](const Node& param) { return defined_name(param) == name; });
}

void require_own_buffer(const Call& call) {
  const Node buffer = call.value(1);
  require(!is_parameter(call.state.function,
                        buffer.is(Op::String) ? buffer.name() : call.buffer(1).name),
          "it changes the layout of a parameter");
}

void require_even_split(const Call& call) {
  Node product = int64(1);
  for (const Node& factor : call.items(1)) {
    product = as_integer(factor) > 0 ? times(product, factor) : product;
  }
  const Node extent = Loop::of(find_loop(call.state.function, call.loop(0)).node).extent();
  const bool has_none = std::ranges::count(call.items(1), none()) != 0;
  require(Context(call.state.function)
              .can_prove(eq(has_none ? modulo(extent, product) : minus(extent, product), 0)),
          "it drops the guard of a split that may be uneven");
}

struct Contract {
  std::string_view primitive;
  std::vector<std::string_view> parameters;
  void (*check)(const Call&);
};

const Contract* contract_of(const Step& step) {
  static const std::vector<Contract> contracts = {
      {"transform_layout",
       {"block", "buffer", "index_map", "pad_value", "assume_injective_transform"},
       require_own_buffer},
      {"fuse_reduction_epilogue", {"reduction_block", "epilogue_block"}, require_linear_epilogue},
      {"annotate_buffer_access",
       {"block", "buffer_index", "buf_type", "gen_new_ranges"},
       require_true_region},
      {"reindex_cache_read",
       {"block", "read_buffer_index", "storage_scope", "index_map"},
       [](const Call& call) { require_one_to_one_cache(call, false); }},
      {"reindex_cache_write",
       {"block", "write_buffer_index", "storage_scope", "index_map"},
       [](const Call& call) { require_one_to_one_cache(call, true); }},
      {"split",
       {"loop", "factors", "preserve_unit_iters", "disable_predication"},
       require_even_split},
  };
  const Node unguarded = step.arguments.size() > 3
                             ? step.arguments[3]
                             : find_attr(step.keywords, "disable_predication");
  const auto found = std::ranges::find(contracts, step.name.text(), &Contract::primitive);
  const bool is_plain_split = step.name == "split" && !(unguarded && is_constant(unguarded, 1));
  return found == contracts.end() || is_plain_split ? nullptr : &*found;
}

} // namespace

std::optional<std::string> broken_contract(const Node& function, std::span<const Step> steps) {
  if (std::ranges::none_of(steps, contract_of)) {
    return std::nullopt;
  }
  // The built-in schedule shows each step its function. Past a step that it does not take, it shows
  // the last function that it knows, and a handle that it lacks counts against the contract.
  Schedule schedule(function);
  for (const Step& step : steps) {
    try {
      if (const Contract* contract = contract_of(step)) {
        schedule.inspect(step, contract->parameters, contract->check);
      }
    } catch (const Unsupported& breach) {
      return "sch." + step.name.string() + ": " + breach.what();
    }
    try {
      schedule.apply(step);
    } catch (const Unsupported&) {
      continue;
    }
  }
  return std::nullopt;
}

} // namespace tirade::schedule
