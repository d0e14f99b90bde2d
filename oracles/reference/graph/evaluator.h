#pragma once

#include "oracles/reference/graph/meaning.h"

#include <unordered_map>

namespace tirade::reference::graph {

/// The visible names: values, and symbolic extents as scalars.
using Frame = std::unordered_map<ir::Name, Datum>;

struct Closure {
  ir::Node graph;
  Frame frame;
};

/// Computes the values of a module's graphs. What ends a run early is thrown as a `Stop`.
class Evaluator {
public:
  Evaluator(ir::Nodes functions, const Options& options)
      : module{std::move(functions)}, run{options} {}

  ir::graph::Module module;
  Run run;
  Frame frame;

  /// Gives the `Param`s their arrays, in order. Throws `ir::InputError` if they do not suit.
  Data bind_inputs(const ir::Nodes& params, std::span<const ir::Tensor> arrays);
  Datum define(const ir::Node& binding);
  Datum value_of(const ir::Node& value);
  /// Starts afresh, and reports how `work` ends and what it gives.
  Execution report(const std::function<Datum()>& work);

private:
  Datum compute_value(const ir::Node& value);
  Data values_of(const ir::Nodes& values);
  Datum scalar(const ir::Node& expression);
  int64_t integer(const ir::Node& expression);
  ir::Node with_constants(const ir::Node& attribute);
  Datum scope(const ir::graph::Scope& scope);
  Datum apply(const ir::Node& node);
  Datum expanded(Use use, const ir::Nodes& types);
  Datum call(const ir::graph::Call& call);
  Datum call_tir(const ir::graph::CallTir& call);
  Array blank(const ir::Node& type);
  /// Defines the types' symbols, and names a value that has not its type, if there is one.
  std::optional<std::string> match(const Data& values, const ir::Nodes& types);
  void reserve(const ir::Node& type);

  int depth_ = 0;
  int64_t elements_left_ = 0;
};

ir::Node concrete_type(const Datum& datum);

/// `reference::execute` for a `Module`.
Execution execute_module(const ir::Node& module, const ir::Arguments& arguments,
                         const Options& options);

} // namespace tirade::reference::graph
