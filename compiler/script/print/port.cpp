#include "compiler/ir/scopes.h"
#include "compiler/ir/walk.h"
#include "compiler/script/printer.h"
#include "compiler/script/python/text.h"
#include "compiler/script/python/value.h"

#include <utility>

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;

ir::Name printable(ir::Name name, std::string_view reserved) {
  const std::string identifier = to_identifier(name.text());
  return among(identifier, reserved) ? identifier + "_" : identifier;
}

/// The variable of a `Let`, and a symbol in a buffer's shape, are declared at the top of the
/// function, so their names must be the only ones of their kind.
bool is_declared_first(const Node& leaf, const Node& owner) {
  return leaf.is(Op::Var) && (owner.is(Op::Let) || owner.is(Op::Buffer));
}

Node with_printable_names(const Node& function) {
  const char* reserved = function.is(Op::Graph) ? "T R cls Module float" : "T range float";
  std::optional<ir::NameSupply> supply;
  std::unordered_set<ir::Name> defined;
  std::unordered_set<ir::Name> declared;
  const auto define = [&](const Node& leaf, const Node& owner, bool hides) {
    const bool first = is_declared_first(leaf, owner);
    ir::Name name = leaf.name();
    if (hides || printable(name, reserved) != name || (first ? defined : declared).contains(name)) {
      if (!supply) {
        supply.emplace(function);
      }
      name = supply->fresh(printable(name, reserved));
    }
    defined.insert(name);
    if (first) {
      declared.insert(name);
    }
    return leaf.with_payload(name);
  };
  const auto use = [&](const Node& leaf, const Node&, const Node& definition, const Node&) {
    return leaf.with_payload(definition ? definition.name() : printable(leaf.name(), reserved));
  };
  return ir::resolve_names(function, {define, use})
      .with_payload(printable(function.name(), reserved));
}

/// The loop's variable comes to count iterations, and its uses get the value that it had.
Node without_step(ir::Loop loop, ir::NameSupply& names) {
  ir::Nodes statements;
  // The body may change what a bound loads, so that is read once, as the loop reads it.
  for (Node* bound : {&loop.start, &loop.step}) {
    if (ir::contains(*bound, Op::Load)) {
      const Node held = ir::variable(names.fresh("bound"), bound->type());
      loop.stop = ir::rewrite(loop.stop, [&](const Node& n) { return n == *bound ? held : n; });
      statements.push_back(ir::bind_variable(held, std::exchange(*bound, held)));
    }
  }
  const Node offset = loop.variable * loop.step;
  const Node value = ir::is_constant(loop.start, 0) ? offset : loop.start + offset;
  loop.body = ir::substitute(loop.body, {{loop.variable.name(), value}});
  const Node extent = loop.extent();
  const std::optional<int64_t> length = ir::as_integer(extent);
  const int64_t step = ir::as_integer(loop.step).value_or(0);
  const Node zero = ir::constant(loop.variable.type(), 0);
  loop.stop = length && step > 0
                  ? ir::constant(zero.type(), *length <= 0 ? 0 : (*length - 1) / step + 1)
                  : ir::if_then_else(ir::lt(loop.start, loop.stop),
                                     ir::floordiv(extent - 1, loop.step) + 1, zero);
  loop.start = loop.step = {};
  statements.push_back(loop.node());
  return ir::seq(statements);
}

bool has_step(const Node& node) {
  return node.is(Op::For) && !ir::is_constant(ir::Loop::of(node).step, 1);
}

} // namespace

Node ported(const Node& function, Dialect dialect) {
  if (function.is(Op::Module)) {
    return ir::map_operands(function, [&](const Node& member) {
      const Node result = ported(member, dialect);
      // The entry and calls refer to a module's functions by name.
      if (result.name() != member.name()) {
        throw ir::Unsupported("a module's function whose name cannot be printed", member.span());
      }
      return result;
    });
  }
  const Node renamed =
      with_printable_names(function.is(Op::Graph) ? ir::unique_names(function) : function);
  if (spelling(dialect).has_loop_steps || !ir::any_node(renamed, has_step)) {
    return renamed;
  }
  ir::NameSupply names(renamed);
  return with_printable_names(ir::rewrite(renamed, [&](const Node& node) {
    return has_step(node) ? without_step(ir::Loop::of(node), names) : node;
  }));
}

} // namespace tirade::script
