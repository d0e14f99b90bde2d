#include "compiler/schedule/regions.h"

#include "compiler/arith/effects.h"
#include "compiler/ir/walk.h"

#include <algorithm>

namespace tirade::schedule {
using namespace ir;
using arith::Analyzer;
using arith::reads_memory;

namespace {

/// A larger bound value stays a variable, or a chain of bindings would grow exponentially.
constexpr uint32_t kLargestSubstitutedValue = 200;

/// Gives the variable the value's constant bounds, and says whether it has any.
bool bind_to_bounds(const Node& variable, const Node& value, Analyzer& analyzer) {
  const Type type = variable.type();
  if (!type.is_integer() || type.is_vector()) {
    return false;
  }
  const auto [lower, upper] = analyzer.bounds(value);
  const bool is_bounded = lower != arith::Bounds::kNoLower && upper != arith::Bounds::kNoUpper &&
                          fits(type, lower) && fits(type, upper + 1);
  if (is_bounded) {
    analyzer.bind(variable, Range{constant(type, lower), constant(type, upper + 1)});
  }
  return is_bounded;
}

/// An uneven split of an inner loop leaves `outer + (a * 4 + b)` under `a * 4 + b < 10`. Relaxing
/// `a` and `b` one by one would lose the guard, so such a sum becomes one more relaxed variable.
Node with_guarded_sums_named(Node indices, std::span<const Node> guards, std::vector<Name>& relaxed,
                             Analyzer& analyzer) {
  const auto is_fixed = [&](const Node& node) {
    return node.is(Op::Var) && std::ranges::find(relaxed, node.name()) == relaxed.end();
  };
  for (const Node& guard : guards) {
    if (!guard.is(Op::Lt) || !guard[0].is(Op::Add) || !guard[1].is(Op::IntConst) ||
        any_node(guard, is_fixed)) {
      continue;
    }
    const Node sum = variable("<" + std::to_string(relaxed.size()), guard[0].type());
    if (bind_to_bounds(sum, guard[0], analyzer)) {
      relaxed.push_back(sum.name());
      indices = rewrite(indices, [&](const Node& node) { return node == guard[0] ? sum : node; });
    }
  }
  return indices;
}

class TouchWalker {
public:
  TouchWalker(Analyzer& analyzer, const std::function<void(const Touch&)>& report)
      : analyzer_(analyzer), report_(report) {}

  void visit(const Node& node) {
    switch (node.op()) {
    case Op::Load:
    case Op::Store: return visit_access(Access::of(node));
    case Op::BufferRef: touch(node, {}, false); return touch(node, {}, true);
    case Op::Seq: return scoped([&] { visit_all(node.operands()); });
    case Op::For: return visit_loop(Loop::of(node));
    case Op::If:
    case Op::IfThenElse: return visit_branch(Branch::of(node));
    case Op::Bind: return define(Binding::of(node).variable, Binding::of(node).value);
    case Op::Let:
      return scoped([&] {
        define(Binding::of(node).variable, Binding::of(node).value);
        visit(Binding::of(node).body);
      });
    case Op::Allocate: return define_buffer(Buffer::of(node), {});
    case Op::View: return define_buffer(Buffer::of(node), {.source = View::of(node).source});
    case Op::Annotate: return visit(Annotation::of(node).body);
    case Op::Block: return visit_block(Block::of(node));
    default: return visit_all(node.operands());
    }
  }

private:
  /// What a buffer defined inside stands for: nothing outside, all of `source`, or its part from
  /// `origin` on.
  struct Alias {
    Node source = {};
    Nodes origin = {};
  };

  void scoped(const auto& action) {
    const Analyzer::Scope scope(analyzer_);
    const size_t guards = guards_.size();
    const size_t inner = inner_.size();
    action();
    guards_.resize(guards);
    inner_.resize(inner);
  }

  void visit_all(const Nodes& nodes) {
    for (const Node& node : nodes) {
      visit(node);
    }
  }

  Node resolved(const Node& expression) const { return substitute(expression, values_); }

  void guard(const Node& condition) {
    for (const Node& part : conjuncts(resolved(condition))) {
      if (part.type() == kBool && !reads_memory(part)) {
        analyzer_.assume(part);
        guards_.push_back(part);
      }
    }
  }

  void define(const Node& variable, const Node& written) {
    visit(written);
    const Node value = as_type(variable.type(), resolved(written));
    if (!reads_memory(value) && value.size() <= kLargestSubstitutedValue) {
      values_[variable.name()] = value;
      return;
    }
    inner_.push_back(variable.name());
    bind_to_bounds(variable, value, analyzer_);
  }

  void define_buffer(const Buffer& buffer, Alias alias) {
    visit_all(buffer.shape);
    visit_all(buffer.strides);
    visit(buffer.offset);
    aliases_[buffer.name()] = std::move(alias);
  }

  void define_match(const Match& match) {
    const Region region = Region::of(match.region);
    const Buffer buffer = Buffer::of(match.buffer);
    Alias alias{.source = region.buffer};
    for (const Node& range : region.ranges) {
      visit(range);
      alias.origin.push_back(resolved(Range::of(range).start));
    }
    // The match may define these symbols.
    for (const Nodes& part : {buffer.shape, buffer.strides, Nodes{buffer.offset}}) {
      for (const Node& symbol : part) {
        if (symbol.is(Op::Var) && !mentions(match.region, symbol.name())) {
          inner_.push_back(symbol.name());
        }
      }
    }
    define_buffer(buffer, std::move(alias));
  }

  void touch(const Node& buffer, Nodes indices, bool writes) {
    const auto found = aliases_.find(buffer.name());
    if (found == aliases_.end()) {
      return report_({buffer, std::move(indices), writes, guards_, inner_});
    }
    const Alias& alias = found->second;
    if (!alias.source) {
      return;
    }
    if (indices.empty() || alias.origin.empty()) {
      return touch(alias.source, {}, writes);
    }
    Nodes outer = alias.origin;
    const size_t dropped = outer.size() - indices.size();
    for (size_t dim = 0; dim < indices.size(); ++dim) {
      Node& start = outer[dropped + dim];
      const Type type = kInt64.with_lanes(indices[dim].type().lanes);
      start = as_type(kInt64, start);
      start =
          (type.is_vector() ? broadcast(start, type.lanes) : start) + as_type(type, indices[dim]);
    }
    touch(alias.source, std::move(outer), writes);
  }

  void visit_access(const Access& access) {
    if (access.value) {
      visit(access.value);
    }
    Nodes indices;
    for (const Node& index : access.indices) {
      indices.push_back(resolved(index));
    }
    touch(access.buffer, std::move(indices), static_cast<bool>(access.value));
    visit_all(access.indices);
  }

  void visit_loop(const Loop& loop) {
    visit_all({loop.start, loop.stop, loop.step});
    scoped([&] {
      analyzer_.bind(loop.variable, Range{resolved(loop.start), resolved(loop.stop)});
      inner_.push_back(loop.variable.name());
      visit(loop.body);
    });
  }

  void visit_branch(const Branch& branch) {
    visit(branch.condition);
    scoped([&] {
      guard(branch.condition);
      visit(branch.when_true);
    });
    scoped([&] {
      guard(logical_not(branch.condition));
      visit(branch.when_false);
    });
  }

  void visit_block(const Block& block) {
    visit(block.predicate);
    scoped([&] {
      guard(block.predicate);
      for (const Node& axis : block.axes) {
        define(Axis::of(axis).variable, Axis::of(axis).value);
      }
      for (const Node& buffer : block.allocations) {
        define_buffer(Buffer::of(buffer), {});
      }
      for (const Node& match : block.matches) {
        define_match(Match::of(match));
      }
      if (block.init) {
        visit(block.init);
      }
      visit(block.body);
    });
  }

  Analyzer& analyzer_;
  const std::function<void(const Touch&)>& report_;
  Substitution values_;
  std::unordered_map<Name, Alias> aliases_;
  Nodes guards_;
  std::vector<Name> inner_;
};

/// The symbolic end if it can stand outside the statement, and else the constant one. Of two
/// constants it takes the tighter, as guards often narrow only the second.
Node usable_end(const Node& end, int64_t bound, bool is_upper, Type type,
                std::span<const Name> relaxed, Analyzer& analyzer) {
  const bool has_bound =
      bound != arith::Bounds::kNoLower && bound != arith::Bounds::kNoUpper && fits(type, bound);
  const Node fallback = has_bound ? constant(type, bound) : Node();
  if (!end || reads_memory(end) || mentions_any(end, relaxed)) {
    return fallback;
  }
  const Node simple = as_type(type, analyzer.simplify(end));
  const std::optional<int64_t> value = as_integer(simple);
  return value && has_bound && (is_upper ? bound < *value : bound > *value) ? fallback : simple;
}

Node outer_end(Op op, const Node& a, const Node& b, Analyzer& analyzer) {
  if (!a || !b || a == b) {
    return a && b ? a : Node();
  }
  const Type type = a.type() == b.type() ? a.type() : kInt64;
  return analyzer.simplify(binary(op, as_type(type, a), as_type(type, b)));
}

} // namespace

void for_each_touch(const Node& statement, Analyzer& analyzer,
                    const std::function<void(const Touch&)>& visit) {
  const Analyzer::Scope scope(analyzer);
  TouchWalker(analyzer, visit).visit(statement);
}

Box box_of(const Touch& touch, std::span<const Name> relaxed, Analyzer& analyzer) {
  const Analyzer::Scope scope(analyzer);
  std::vector<Name> varying(relaxed.begin(), relaxed.end());
  const Node indices =
      with_guarded_sums_named(list(touch.indices), touch.guards, varying, analyzer);
  Box box;
  for (const Node& index : indices.operands()) {
    const arith::Interval ends = analyzer.interval(index, varying);
    const arith::Bounds bounds = analyzer.bounds(touch.indices[box.size()]);
    const Type type = index.type().element();
    box.push_back({usable_end(ends.lower, bounds.lower, false, type, varying, analyzer),
                   usable_end(ends.upper, bounds.upper, true, type, varying, analyzer)});
  }
  return box;
}

Box hull(const Box& a, const Box& b, Analyzer& analyzer) {
  Box both;
  for (size_t dim = 0; dim < std::min(a.size(), b.size()); ++dim) {
    both.push_back({outer_end(Op::Min, a[dim].lower, b[dim].lower, analyzer),
                    outer_end(Op::Max, a[dim].upper, b[dim].upper, analyzer)});
  }
  return both;
}

namespace {

/// Hulls are taken only after the walk, where no access's own guards are assumed.
std::vector<BufferRegion> merged_by_buffer(const std::vector<BufferRegion>& regions,
                                           Analyzer& analyzer) {
  std::vector<BufferRegion> merged;
  std::unordered_map<Name, size_t> positions;
  for (const BufferRegion& region : regions) {
    const auto [entry, is_new] = positions.emplace(region.buffer.name(), merged.size());
    if (is_new) {
      merged.push_back(region);
    } else {
      merged[entry->second].box = hull(merged[entry->second].box, region.box, analyzer);
    }
  }
  return merged;
}

} // namespace

Footprint footprint(const Node& statement, Analyzer& analyzer) {
  Footprint each;
  for_each_touch(statement, analyzer, [&](const Touch& touch) {
    (touch.writes ? each.writes : each.reads)
        .push_back({touch.buffer, box_of(touch, touch.inner, analyzer)});
  });
  return {merged_by_buffer(each.reads, analyzer), merged_by_buffer(each.writes, analyzer)};
}

std::optional<Box> touched_box(const Node& statement, Name buffer, Analyzer& analyzer) {
  std::vector<BufferRegion> each;
  for_each_touch(statement, analyzer, [&](const Touch& touch) {
    if (touch.buffer.name() == buffer) {
      each.push_back({touch.buffer, box_of(touch, touch.inner, analyzer)});
    }
  });
  return each.empty() ? std::nullopt : std::optional(merged_by_buffer(each, analyzer).front().box);
}

Nodes conjuncts(const Node& condition) {
  Nodes parts;
  walk(condition, [&](const Node& node) {
    const bool is_joint = node.is(Op::And) || node.is(Op::Likely);
    if (!is_joint && !is_constant(node, 1)) {
      parts.push_back(node);
    }
    return is_joint;
  });
  return parts;
}

bool mentions_any(const Node& node, std::span<const Name> names) {
  return any_node(node, [&](const Node& inner) {
    return inner.is(Op::Var) && std::ranges::find(names, inner.name()) != names.end();
  });
}

Node as_type(Type type, const Node& value) {
  if (value.type() == type) {
    return value;
  }
  const std::optional<int64_t> number = as_integer(value);
  const bool keeps_value = number && fits(type, *number) && (type.is_signed() || *number >= 0);
  return keeps_value ? constant(type, *number) : cast(type, value);
}

} // namespace tirade::schedule
