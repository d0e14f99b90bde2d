#include "compiler/arith/effects.h"
#include "compiler/passes/buffers.h"

#include <algorithm>

// Statements are taken last to first, so that a definition is reached after all of its uses.
namespace tirade::passes {
namespace {

bool same_place(const Access& a, const Access& b) {
  return a.buffer == b.buffer && a.indices == b.indices;
}

/// Whether `next`, which follows directly, replaces all that the store wrote without looking at it.
bool is_overwritten(const Access& first, const Node& next) {
  return next && next.is(Op::Store) && same_place(first, Access::of(next)) &&
         !arith::reads_memory(next);
}

class NoOpRemover {
public:
  explicit NoOpRemover(const Node& function) : aliases_(function) {
    for (const Node& param : Function::of(function).params) {
      observed_.insert(defined_name(param));
    }
    walk(function, [&](const Node& node) {
      if (node.is(Op::Load)) {
        observed_.insert(aliases_.owner(node[0].name()));
      }
    });
  }

  Node clean_body(const Node& body) {
    Nodes kept;
    for (size_t position = body.operands().size(); position-- > 0;) {
      if (Node statement = clean(body[position], kept.empty() ? Node() : kept.back())) {
        kept.push_back(std::move(statement));
      }
    }
    std::ranges::reverse(kept);
    return body.with_operands(std::move(kept));
  }

private:
  /// Null if the statement has no effect.
  Node clean(const Node& original, const Node& next) {
    const Node statement = map_operands(original, [&](const Node& operand) {
      return operand.is(Op::Seq) ? clean_body(operand) : operand;
    });
    if (!has_effect(statement, next)) {
      return {};
    }
    walk(statement, [&](const Node& node) {
      if (is_name(node)) {
        used_.insert(node.name());
      }
      return !node.is(Op::Seq);
    });
    return statement;
  }

  bool has_effect(const Node& statement, const Node& next) const {
    switch (statement.op()) {
    case Op::Evaluate: return arith::has_side_effects(statement);
    case Op::Bind: return used_.contains(Binding::of(statement).variable.name());
    case Op::Allocate:
    case Op::View: return used_.contains(defined_name(statement));
    case Op::Store: return is_visible(Access::of(statement), next);
    case Op::Assert:
    case Op::Assume: return !is_constant(statement[0], 1);
    default:
      return std::ranges::any_of(statement.operands(), [](const Node& operand) {
        return operand.is(Op::Seq) && !is_empty(operand);
      });
    }
  }

  bool is_visible(const Access& store, const Node& next) const {
    const bool copies_itself =
        store.value.is(Op::Load) && same_place(store, Access::of(store.value));
    return observed_.contains(aliases_.owner(store.buffer.name())) && !copies_itself &&
           !is_overwritten(store, next);
  }

  Aliases aliases_;
  /// The storage that the caller, or some load, can see.
  NameSet observed_;
  NameSet used_;
};

} // namespace

Node remove_no_ops(const Node& function) {
  return map_body(function,
                  [&](const Node& body) { return NoOpRemover(function).clean_body(body); });
}

} // namespace tirade::passes
