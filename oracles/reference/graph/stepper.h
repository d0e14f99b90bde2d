#pragma once

#include "oracles/reference/interpreter.h"

#include <memory>

namespace tirade::reference {

/// Runs a graph one binding at a time, for a generator that chooses each node by the values so far,
/// or a minimizer that replaces a node by its value.
class GraphStepper {
public:
  /// `functions` are those of the module, as far as calls refer to them.
  explicit GraphStepper(ir::Nodes functions = {}, const Options& options = {});
  GraphStepper(GraphStepper&&) noexcept;
  GraphStepper& operator=(GraphStepper&&) noexcept;
  ~GraphStepper();

  void add_function(const ir::Node& function);
  /// Gives a `Param` its arrays: one, unless it is a tuple. Also defines its symbolic extents.
  void bind(const ir::Node& param, std::span<const ir::Tensor> arrays);
  /// Runs a `Define` or a `MatchCast`; `results` is the value that it names. If the status is not
  /// `Finished`, nothing was defined. A name may be defined again.
  Execution run(const ir::Node& binding);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace tirade::reference
