#pragma once

#include "compiler/ir/graph/views.h"
#include "compiler/ir/scopes.h"
#include "compiler/script/python/interpreter.h"

namespace tirade::script {

/// Relax's TVMScript, `R.*`. `R.const` takes arrays, so it is left to whoever reads NumPy.
const Library& relax_library();

/// A value or a type of the graph level.
class GraphValue : public Object {
public:
  explicit GraphValue(ir::Node value) : node(std::move(value)) {}
  std::string describe() const override { return "a Relax value"; }
  Value method(const Call& call) override;
  Value item(const Site& site, const Value& index) override;
  Values unpack(const Site& site, size_t count) override;
  Value operate(const Site& site, std::string_view symbol, const Value& left,
                const Value* right) override;

  ir::Node node;
};

/// The Relax function being read.
struct GraphBuilder {
  static GraphBuilder& current(const Site& site);

  ir::graph::Graph graph;
  Scope* signature = nullptr;
  /// Every value gets a name of its own, since Python may still hold one whose name is taken over.
  ir::NameSupply names;
  /// Those that `R.output` has listed.
  std::unordered_set<ir::Name> outputs;
};

Value graph_value(const Site& site, const ir::Node& node);

/// A Python tuple of values becomes a `Tuple`.
ir::Node to_graph_value(const Site& site, const Value& value);
ir::Node to_value_type(const Site& site, const Value& value);

Value call_relax_function(const Call& call);

} // namespace tirade::script
