#include "compiler/ir/verify.h"

#include "compiler/ir/graph/types.h"
#include "compiler/ir/scopes.h"
#include "compiler/ir/walk.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::ir {
namespace {

bool is_list_of(const Node& node, const auto& accepts) {
  return node.is(Op::List) &&
         std::ranges::all_of(node.operands(), [&](const Node& item) { return accepts(item.op()); });
}

bool is_list_of(const Node& node, Op op) {
  return is_list_of(node, [op](Op item) { return item == op; });
}

bool is_binding(Op op) { return op == Op::Define || op == Op::MatchCast; }

bool fills(const Node& operand, Slot slot, Op parent) {
  const Op op = operand.op();
  switch (slot) {
  case Slot::End: return false;
  case Slot::Expr: return is_expression(op);
  case Slot::Statement: return is_statement(op) && op != Op::Seq;
  case Slot::Body: return op == Op::Seq;
  case Slot::OptionalBody: return op == Op::Seq || op == Op::None;
  case Slot::Definition: return op == (parent == Op::Buffer ? Op::BufferRef : Op::Var);
  case Slot::Definitions: return is_list_of(operand, Op::Var);
  case Slot::BufferUse: return op == Op::BufferRef;
  case Slot::Buffer: return op == Op::Buffer;
  case Slot::Range: return op == Op::Range;
  case Slot::RangeOrExpr: return op == Op::Range || is_expression(op);
  case Slot::Region: return op == Op::Region;
  case Slot::Exprs: return is_list_of(operand, is_expression);
  case Slot::Attrs: return is_list_of(operand, Op::Attr);
  case Slot::Axes: return is_list_of(operand, Op::Axis);
  case Slot::Buffers: return is_list_of(operand, Op::Buffer);
  case Slot::Matches: return is_list_of(operand, Op::Match);
  case Slot::OptionalRegions: return op == Op::None || is_list_of(operand, Op::Region);
  case Slot::Params:
    return parent == Op::Graph
               ? is_list_of(operand, Op::Param)
               : is_list_of(operand, [](Op item) { return item == Op::Var || item == Op::Buffer; });
  case Slot::Callable: return op == Op::Graph || op == Op::Function;
  case Slot::Scope: return op == Op::Scope;
  case Slot::Binding: return is_binding(op);
  case Slot::Bindings:
    return is_list_of(operand, [](Op item) { return is_binding(item) || item == Op::Dataflow; });
  case Slot::Value:
    return is_expression(op) || (op >= Op::Apply && op <= Op::Constant) || op == Op::Item ||
           op == Op::Graph;
  case Slot::ValueType: return is_value_type(op) || op == Op::None;
  case Slot::Pattern: return is_value_type(op);
  case Slot::Anything: return true;
  }
  return false;
}

bool is_index(const Node& node) { return node.type().is_integer() && !node.type().is_vector(); }

/// Checks all that needs no scope. It keeps the first problem, at the nearest known place.
class NodeChecker {
public:
  std::optional<Problem> problem;

  void check(const Node& node, Span outer) {
    const Span here = node.span().line != 0 ? node.span() : outer;
    const OpInfo& row = info(node.op());
    const int parallel = node.is(Op::For) && node.payload() == Payload(LoopKind::Parallel) ? 1 : 0;
    span_ = here;
    require(parallel + parallel_depth_ <= 1, "bad loop", "parallel loops cannot nest");
    parallel_depth_ += parallel;
    for (size_t index = 0; index < node.operands().size() && !problem; ++index) {
      span_ = here;
      if (!fills(node[index], row.slot(index), node.op())) {
        fail("malformed node", fmt::format("{} cannot be operand {} of {}",
                                           info(node[index].op()).name, index + 1, row.name));
      }
      check(node[index], here);
    }
    parallel_depth_ -= parallel;
    span_ = here;
    if (!problem) {
      check_type_rule(node, row);
      check_particulars(node);
    }
  }

private:
  void fail(const char* kind, std::string detail) {
    if (!problem) {
      problem = Problem{kind, std::move(detail), span_};
    }
  }

  void require(bool holds, const char* kind, const char* detail) {
    if (!holds) {
      fail(kind, detail);
    }
  }

  void require_type(const Node& node, Type wanted, std::string_view what) {
    if (node.type() != wanted) {
      fail("type mismatch",
           fmt::format("{}: expected {}, got {}", what, to_string(wanted), to_string(node.type())));
    }
  }

  void require_indices(const Nodes& nodes, const char* detail) {
    require(std::ranges::all_of(nodes, is_index), "type mismatch", detail);
  }

  void check_type_rule(const Node& node, const OpInfo& row) {
    const TypeRule rule = row.type_rule;
    const bool uniform =
        rule == TypeRule::Same || rule == TypeRule::Predicate || rule == TypeRule::Widen;
    if (!uniform && rule != TypeRule::Count) {
      return;
    }
    for (const Node& operand : node.operands()) {
      if (!in_domain(operand.type(), row.domain)) {
        fail("type mismatch",
             fmt::format("{} does not take {}", row.name, to_string(operand.type())));
      }
      const Type first = node[0].type();
      require_type(operand, uniform ? first : operand.type().with_lanes(first.lanes), row.name);
    }
  }

  void check_access(const Node& node) {
    Access access = Access::of(node);
    int64_t lanes = access.buffer.type().lanes;
    if (!access.indices.empty()) {
      const Type last = access.indices.back().type();
      require(last.is_integer(), "type mismatch", "an index must be an integer");
      lanes *= last.lanes;
      access.indices.pop_back();
    }
    require(lanes <= kMaxLanes, "bad vector", "the access has too many lanes");
    require_indices(access.indices, "indices must be integers, and only the last may be a vector");
    if (access.value) {
      require_type(access.value, access.buffer.type().with_lanes(lanes), "stored value");
    }
  }

  void check_shuffle(const Node& node) {
    const Nodes& vectors = node[0].operands();
    const Nodes& indices = node[1].operands();
    require(!vectors.empty() && !indices.empty() && std::ssize(indices) <= kMaxLanes, "bad vector",
            "a shuffle needs vectors and indices");
    int64_t lanes = 0;
    for (const Node& vector : vectors) {
      require_type(vector, vectors.front().type().with_lanes(vector.type().lanes), "Shuffle");
      lanes += vector.type().lanes;
    }
    for (const Node& index : indices) {
      const std::optional<int64_t> lane = as_integer(index);
      if (!lane) {
        fail("bad shuffle lane", "a shuffle index must be an integer literal");
      } else if (*lane < 0 || *lane >= lanes) {
        fail("bad shuffle lane", fmt::format("lane {} of {} lanes", *lane, lanes));
      }
    }
  }

  void check_loop(const Loop& loop) {
    require_indices({loop.variable}, "a loop variable must be a scalar integer");
    for (const Node& bound : {loop.start, loop.stop, loop.step}) {
      require_type(bound, loop.variable.type(), "loop bound");
    }
    require(as_integer(loop.step).value_or(1) > 0, "bad loop", "the step must be positive");
    if (loop.kind == LoopKind::Vectorized || loop.kind == LoopKind::Unrolled) {
      require(loop.extent().is(Op::IntConst), "bad loop",
              "a vectorized or unrolled loop needs a constant extent");
    }
  }

  void check_buffer(const Buffer& buffer) {
    require(buffer.element_type().is_number(), "type mismatch", "a buffer must hold numbers");
    require_indices(buffer.shape, "a buffer's extents must be scalar integers");
    require_indices(buffer.strides, "a buffer's strides must be scalar integers");
    require_indices({buffer.offset}, "a buffer's offset must be a scalar integer");
    require(buffer.strides.empty() || buffer.strides.size() == buffer.shape.size(), "rank mismatch",
            "a buffer needs one stride for each dimension");
    for (const Node& extent : buffer.shape) {
      require(as_integer(extent).value_or(0) >= 0, "bad buffer", "an extent is negative");
    }
  }

  void check_branch(const Branch& branch) {
    const Type type = branch.when_true.type();
    const bool by_lane = branch.op != Op::If && branch.condition.type().is_vector();
    require_type(branch.condition, kBool.with_lanes(by_lane ? type.lanes : 1), "condition");
    require_type(branch.when_false, type, "second arm");
  }

  void check_particulars(const Node& node) {
    const Type type = node.type();
    switch (node.op()) {
    case Op::IntConst:
      return require(in_domain(type, kBits) && !type.is_vector() && fits(type, node.integer()),
                     "bad literal", "the literal does not fit its type");
    case Op::FloatConst:
      return require(type.is_float() && !type.is_vector(), "bad literal", "not a float type");
    case Op::Cast:
      require(type.is_number() && node[0].type().is_number(), "type mismatch",
              "Cast takes numbers");
      return require(type.lanes == node[0].type().lanes, "type mismatch", "Cast keeps the lanes");
    case Op::Reinterpret:
      return require(type.bits * type.lanes == node[0].type().bits * node[0].type().lanes,
                     "type mismatch", "reinterpret keeps the number of bits");
    case Op::Select:
    case Op::IfThenElse:
    case Op::If: return check_branch(Branch::of(node));
    case Op::Let:
    case Op::Bind:
      return require_type(Binding::of(node).value, Binding::of(node).variable.type(),
                          "bound value");
    case Op::Load:
    case Op::Store: return check_access(node);
    case Op::Ramp:
    case Op::Broadcast:
      return require(!node[0].type().is_vector() && node.integer() >= 2 &&
                         node.integer() <= kMaxLanes,
                     "bad vector", "a ramp or broadcast makes two or more lanes from scalars");
    case Op::Shuffle: return check_shuffle(node);
    case Op::For: return check_loop(Loop::of(node));
    case Op::While:
    case Op::Assert:
    case Op::Assume:
    case Op::Block: return require_type(node[0], kBool, "condition");
    case Op::Range:
      require_indices(node.operands(), "a range's bounds must be scalar integers");
      return require_type(node[1], node[0].type(), "end of range");
    case Op::Region:
      for (const Node& range : Region::of(node).ranges) {
        require(range.is(Op::Range) || is_index(range), "type mismatch",
                "an index must be an integer");
      }
      return;
    case Op::Buffer: return check_buffer(Buffer::of(node));
    case Op::Axis:
      return require_indices({Axis::of(node).variable, Axis::of(node).value},
                             "a block axis must be a scalar integer");
    case Op::Match: {
      const Region region = Region::of(Match::of(node).region);
      require_type(Buffer::of(node).ref, region.buffer.type(), "matched buffer");
      return require(Buffer::of(node).shape.size() <= region.ranges.size(), "rank mismatch",
                     "a matched buffer has more dimensions than its source");
    }
    default: return;
    }
  }

  Span span_;
  int parallel_depth_ = 0;
};

std::optional<Problem> check_use(const Node& leaf, const Node& user, const Node& definition,
                                 const Node& owner) {
  const Span span = leaf.span().line != 0 && !user.is(Op::Load) ? leaf.span() : user.span();
  const std::string_view name = leaf.name().text();
  if (!definition) {
    return Problem{"undefined name", fmt::format("{} is not defined here", name), span};
  }
  if (leaf.op() != definition.op() || leaf.type() != definition.type()) {
    return Problem{"type mismatch", fmt::format("{} is defined with another type", name), span};
  }
  const bool indexes = user.is(Op::Load) || user.is(Op::Store) || user.is(Op::Region);
  if (leaf.is(Op::BufferRef) && indexes) {
    const size_t indices = user.operands().size() - (info(user.op()).arity() - 1);
    const size_t rank = Buffer::of(owner).shape.size();
    if (indices != rank) {
      return Problem{"rank mismatch",
                     fmt::format("{} has {} dimensions, but {} indices", name, rank, indices),
                     span};
    }
  }
  return std::nullopt;
}

} // namespace

bool in_domain(Type type, Domain domain) {
  return (type.is_bool() && (domain & kBools) != 0) ||
         (type.is_integer() && (domain & kIntegers) != 0) ||
         (type.is_float() && (domain & kFloats) != 0);
}

std::optional<Problem> verify(const Node& function) {
  NodeChecker checker;
  checker.check(function, {});
  std::optional<Problem> problem = std::move(checker.problem);
  if (problem) {
    return problem;
  }
  resolve_names(function, {.define = [](const Node& leaf, const Node&, bool) { return leaf; },
                           .use =
                               [&](const Node& leaf, const Node& user, const Node& definition,
                                   const Node& owner) {
                                 if (!problem) {
                                   problem = check_use(leaf, user, definition, owner);
                                 }
                                 return leaf;
                               }});
  return !problem && function.is(Op::Module) ? graph::check_types(function) : problem;
}

} // namespace tirade::ir
