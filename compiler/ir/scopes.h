#pragma once

#include "compiler/ir/views.h"

#include <functional>
#include <unordered_map>
#include <unordered_set>

namespace tirade::ir {

/// Hands out names that differ from all that it has seen.
class NameSupply {
public:
  NameSupply() = default;
  /// Avoids every variable and buffer name in the node.
  explicit NameSupply(const Node& taken);

  /// `hint` itself if it is free, else `hint_1`, `hint_2` and so on.
  Name fresh(Name hint);
  /// Marks the name as taken, and says whether it was free.
  bool reserve(Name name) { return taken_.insert(name).second; }

private:
  std::unordered_set<Name> taken_;
  std::unordered_map<Name, int> last_suffix_;
};

/// What `resolve_names` reports. Each callback gets a `Var` or a `BufferRef`.
struct NameResolver {
  /// Returns the leaf that replaces the definition. `owner` is the node that holds it (for a
  /// `BufferRef` its `Buffer`); `hides` says that the name is already visible.
  std::function<Node(const Node& leaf, const Node& owner, bool hides)> define;
  /// Returns what replaces the use. `definition` is what `define` returned; it and `owner` are null
  /// for a free name. `user` is the node that holds the use.
  std::function<Node(const Node& leaf, const Node& user, const Node& definition, const Node& owner)>
      use;
};

/// The one statement of the scope rules: visits definitions and uses in evaluation order.
Node resolve_names(const Node& node, const NameResolver& resolver);

/// The variables and buffers that the node uses and does not define, in order of first use.
Nodes free_names(const Node& node);

/// Renames so that no name is defined twice anywhere. Passes and schedules start from this form.
Node unique_names(const Node& node);

/// Renames only the definitions that hide a visible name.
Node without_shadowing(const Node& node);

/// Gives every definition in the node a fresh name, as a second copy of a statement needs.
Node with_fresh_names(const Node& node, NameSupply& names);

/// Every buffer that the node defines, by name. Names must be unique.
std::unordered_map<Name, Buffer> buffers_in(const Node& node);

} // namespace tirade::ir
