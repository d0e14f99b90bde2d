#pragma once

#include "compiler/ir/graph/operators.h"
#include "compiler/ir/verify.h"

#include <expected>
#include <unordered_map>

// Type inference. A type is a `TensorType`, `ShapeType` or `TupleType`; `None` is the type of what
// an `Opaque` gives, and of all that follows from it. Extents come out in one normal form, so equal
// polynomials are equal nodes. A use is ill-typed only if it is wrong for every value of the
// symbolic extents; the reference checks the rest when it knows them.
namespace tirade::ir::graph {

using Typed = std::expected<Node, Problem>;

/// `types` has the type of each operand that is a value; the other entries are not read.
Typed result_type(const Apply& call, const Nodes& types);

/// For a well-typed use of an operator that has an `expansion`: a nest of `Apply`s on its operands.
Node expand(const Apply& call, const Nodes& types);

/// The types of the names that are visible at one point of a graph.
class Types {
public:
  /// `functions` are those of the module, as far as calls refer to them.
  explicit Types(Nodes functions = {}) : module_{std::move(functions)} {}

  /// Takes in a `Param`, `Define` or `MatchCast`, and gives the type of the name that it defines.
  Typed define(const Node& binding);
  /// Of a value, of a `Scope`, or of what a `Graph` returns.
  Typed type_of(const Node& value) const;
  /// Every name that was defined, those in inner scopes too. Useful where names are unique.
  const std::unordered_map<Name, Node>& seen() const { return seen_; }

private:
  class Inference;

  Module module_;
  std::unordered_map<Name, Node> visible_;
  mutable std::unordered_map<Name, Node> seen_;
  mutable std::unordered_map<Name, Node> results_; ///< Of the module's graphs, once inferred.
};

/// The graph level's part of `verify`, for a module whose structure and scopes are sound.
std::optional<Problem> check_types(const Node& module);

/// Such as `float32[n, 4]`.
std::string type_text(const Node& type);

} // namespace tirade::ir::graph
