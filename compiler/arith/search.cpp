#include "compiler/arith/search.h"

#include "compiler/ir/walk.h"

#include <algorithm>
#include <unordered_set>

namespace tirade::arith {

using ir::Node;

bool any_distinct_node(const Node& node, const std::function<bool(const Node&)>& holds) {
  // Walking a small tree again is cheaper than remembering it.
  constexpr uint32_t kSmallTree = 64;
  std::unordered_set<Node> seen;
  bool found = false;
  ir::walk(node, [&](const Node& inner) {
    if (found || (inner.size() > kSmallTree && !seen.insert(inner).second)) {
      return false;
    }
    found = holds(inner);
    return !found;
  });
  return found;
}

bool uses_variable(const Node& node, std::span<const ir::Name> names) {
  return any_distinct_node(node, [&](const Node& inner) {
    return inner.is(ir::Op::Var) && std::ranges::find(names, inner.name()) != names.end();
  });
}

} // namespace tirade::arith
