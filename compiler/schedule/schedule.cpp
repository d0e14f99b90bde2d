#include "compiler/schedule/schedule.h"

#include "compiler/arith/fold.h"
#include "compiler/ir/walk.h"
#include "compiler/schedule/dependence.h"
#include "compiler/schedule/primitives.h"
#include "compiler/schedule/queries.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::schedule {
using namespace ir;

namespace {

Node split_step(const Call& call) {
  Nodes factors = call.items(1);
  std::ranges::replace(factors, none(), Node());
  Nodes handles;
  for (const Name loop : split(call.state, call.loop(0), factors)) {
    handles.push_back(loop_handle(loop));
  }
  return list(handles);
}

Destination destination_of(const Call& call) {
  return {call.loop(1), call.integer_or(2, 0) != 0, call.integer_or(3, -1)};
}

void compute_at_step(const Call& call) {
  if (call.value(1) == string_constant("inline")) {
    compute_inline(call.state, call.block(0));
  } else if (call.value(1) != string_constant("root")) {
    compute_at(call.state, call.block(0), destination_of(call));
  }
}

Node reindex_step(const Call& call) {
  const Call::BufferUse buffer = call.buffer(1);
  return block_handle(buffer.is_write ? reindex_write(call.state, call.block(0))
                                      : reindex_read(call.state, call.block(0), buffer.name));
}

Node add_unit_loop_step(const Call& call) {
  require(!call.scope(0).is(Op::Function), "no loop can stand around the root block");
  return loop_handle(add_unit_loop(call.state, call.scope(0)));
}

/// The root block is not a node, so hints given to it are dropped.
void set_annotation(const Call& call, const Node& value) {
  const Node target = call.scope(0);
  const Name key = call.text(1);
  require(key != "buffer_dim_align" || !value, "storage_align sets that annotation");
  require(!value ||
              !any_node(value, [](const Node& n) { return n.is(Op::Lambda) || n.is(Op::Var); }),
          "an annotation must be a constant");
  const auto change = [&](Nodes& attrs) {
    require(value || find_attr(attrs, key), "there is no annotation " + key.string());
    set_attr(attrs, key, value);
  };
  if (target.is(Op::For)) {
    Loop loop = Loop::of(target);
    change(loop.attrs);
    replace_loop(call.state, loop.variable.name(), loop.node());
  } else if (target.is(Op::Block)) {
    Block block = Block::of(target);
    change(block.attrs);
    replace_block(call.state, block.name, block.node());
  }
}

template <LoopKind kind> void loop_kind_step(const Call& call) {
  set_loop_kind(call.state, call.loop(0), kind);
}

struct Primitive {
  std::string_view name;
  std::vector<std::string_view> parameters;
  std::function<Node(const Call&)> apply;
};

/// For a step that returns nothing.
std::function<Node(const Call&)> action(void (*apply)(const Call&)) {
  return [apply](const Call& call) {
    apply(call);
    return none();
  };
}

const std::vector<Primitive>& primitives() {
  static const std::vector<Primitive> table = {
      {"get_sblock", {"name", "func_name"}, get_sblock},
      {"get_loops", {"block"}, get_loops},
      {"get_child_blocks", {"block_or_loop"}, get_child_blocks},
      {"get_producers", {"block"}, get_producers},
      {"get_consumers", {"block"}, get_consumers},
      {"get_output_blocks", {"scope_block"}, get_output_blocks},
      {"sample_categorical", {"candidates", "probs", "decision"}, sample_categorical},
      {"sample_perfect_tile",
       {"loop", "n", "max_innermost_factor", "decision"},
       sample_perfect_tile},
      {"sample_partitioned_tile",
       {"loop", "n", "partition_pos", "innerpart_factor", "decision"},
       sample_partitioned_tile},
      {"sample_compute_location", {"block", "decision"}, sample_compute_location},
      {"work_on", {"func_name"}, action([](const Call&) {})},
      {"enter_postproc", {}, action([](const Call&) {})},
      {"split", {"loop", "factors", "preserve_unit_iters", "disable_predication"}, split_step},
      {"fuse",
       {"*loops", "preserve_unit_iters"},
       [](const Call& call) { return loop_handle(fuse(call.state, call.loops(0))); }},
      {"reorder", {"*ordered_loops"}, action([](const Call& call) {
         reorder(call.state, call.loops(0));
       })},
      {"add_unit_loop", {"block_or_loop"}, add_unit_loop_step},
      {"parallel", {"loop"}, action(loop_kind_step<LoopKind::Parallel>)},
      {"vectorize", {"loop"}, action(loop_kind_step<LoopKind::Vectorized>)},
      {"unroll", {"loop"}, action(loop_kind_step<LoopKind::Unrolled>)},
      {"cache_read",
       {"block", "read_buffer_index", "storage_scope", "consumer_blocks"},
       [](const Call& call) {
         return block_handle(
             cache_read(call.state, call.buffer(1, false).name, call.text(2), call.blocks(3)));
       }},
      {"cache_write",
       {"block", "write_buffer_index", "storage_scope", "consumer_blocks"},
       [](const Call& call) {
         return block_handle(cache_write(call.state, call.block(0), call.buffer(1, true).name,
                                         call.text(2), call.blocks(3)));
       }},
      {"reindex", {"block", "buffer"}, reindex_step},
      {"compute_at", {"block", "loop", "preserve_unit_loops", "index"}, action(compute_at_step)},
      {"reverse_compute_at",
       {"block", "loop", "preserve_unit_loops", "index"},
       action([](const Call& call) {
         reverse_compute_at(call.state, call.block(0), destination_of(call));
       })},
      {"compute_inline", {"block"}, action([](const Call& call) {
         compute_inline(call.state, call.block(0));
       })},
      {"reverse_compute_inline", {"block"}, action([](const Call& call) {
         reverse_compute_inline(call.state, call.block(0));
       })},
      {"decompose_reduction",
       {"block", "loop"},
       [](const Call& call) {
         return block_handle(decompose_reduction(call.state, call.block(0), call.loop(1)));
       }},
      {"rfactor",
       {"loop", "factor_axis"},
       [](const Call& call) {
         return block_handle(rfactor(call.state, call.loop(0), call.integer(1)));
       }},
      {"storage_align",
       {"block", "buffer_index", "axis", "factor", "offset"},
       action([](const Call& call) {
         const Call::BufferUse buffer = call.buffer(1, true);
         storage_align(call.state, call.block(0), buffer.name,
                       {buffer.index, call.integer(2), call.integer(3), call.integer(4)});
       })},
      {"set_scope", {"block", "buffer_index", "storage_scope"}, action([](const Call& call) {
         set_buffer_scope(call.state, call.buffer(1, true).name, call.text(2));
       })},
      // Nothing reads a temporary's padding, so its value does not matter.
      {"transform_layout",
       {"block", "buffer", "index_map", "pad_value", "assume_injective_transform"},
       action([](const Call& call) {
         transform_layout(call.state, call.buffer(1).name, call.value(2));
       })},
      {"annotate", {"block_or_loop", "ann_key", "ann_val"}, action([](const Call& call) {
         set_annotation(call, call.value(2));
       })},
      {"unannotate", {"block_or_loop", "ann_key"}, action([](const Call& call) {
         set_annotation(call, {});
       })},
  };
  return table;
}

State initial_state(const Node& function) {
  const Node unique = unique_names(function);
  State state{.function = unique, .names = NameSupply(unique)};
  state.function = rewrite_statements(unique, [&](const Node& node) {
    if (node.is(Op::Block)) {
      // An empty name would stand for the root block.
      const std::string title = node.name().string();
      const Name name = state.add_block_name(title.empty() ? "block" : title);
      state.titles[name] = title;
      return node.with_payload(name);
    }
    if (node.is(Op::For) && node.payload() != Payload(LoopKind::Serial)) {
      state.independent_loops.insert(node);
    }
    return node;
  });
  return state;
}

/// Fills in the results of earlier steps.
Nodes resolved_values(const Nodes& values, const Substitution& results) {
  return rewrite(list(values),
                 [&](const Node& node) {
                   if (node.is(Op::Var) && node.type() == kHandle) {
                     require(results.contains(node.name()),
                             fmt::format("no earlier step gives {}", node.name().text()));
                     return results.at(node.name());
                   }
                   if (!node.is(Op::Item)) {
                     return arith::fold(node);
                   }
                   const int64_t count = node[0].is(Op::List) ? std::ssize(node[0].operands()) : 0;
                   require(-count <= node.integer() && node.integer() < count,
                           fmt::format("there is no item {} among {}", node.integer(), count));
                   return node[0][(node.integer() + count) % count];
                 })
      .operands();
}

} // namespace

Schedule::Schedule(const Node& function)
    : state_(std::make_unique<State>(initial_state(function))), function_(unique_names(function)) {}
Schedule::~Schedule() = default;

void Schedule::apply(const Step& step) {
  const auto primitive = std::ranges::find(primitives(), step.name.text(), &Primitive::name);
  try {
    require(primitive != primitives().end(), "the built-in compiler does not have this primitive");
    State next = *state_;
    const Node result = primitive->apply(Call(next, primitive->parameters,
                                              resolved_values(step.arguments, results_),
                                              resolved_values(step.keywords, results_)));
    if (!next.function.same(state_->function) || next.layouts != state_->layouts) {
      function_ = rewrite_statements(
          with_layouts(next, with_independent_loops(next)), [&](const Node& node) {
            return node.is(Op::Block) ? node.with_payload(next.titles.at(node.name())) : node;
          });
    }
    *state_ = std::move(next);
    results_[step.result] = result;
  } catch (const Unsupported& refusal) {
    throw Unsupported(fmt::format("sch.{}: {}", step.name.text(), refusal.what()), step.span);
  }
}

void Schedule::inspect(const Step& step, std::span<const std::string_view> parameters,
                       void (*visit)(const Call&)) const {
  visit(Call(*state_, parameters, resolved_values(step.arguments, results_),
             resolved_values(step.keywords, results_)));
}

Node apply_schedule(const Node& function, std::span<const Step> steps,
                    const std::function<void(const Step&, const Node&)>& after_step) {
  if (steps.empty()) {
    return function;
  }
  Schedule schedule(function);
  for (const Step& step : steps) {
    schedule.apply(step);
    if (after_step) {
      after_step(step, schedule.function());
    }
  }
  return schedule.function();
}

} // namespace tirade::schedule
