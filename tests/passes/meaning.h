#pragma once

#include "corpus/case.h"
#include "oracles/reference/interpreter.h"

namespace tirade::testing {

/// Holds rewritten functions to what the reference makes of the original.
class Meaning {
public:
  Meaning(const ir::Node& function, const std::vector<ir::Arguments>& inputs);

  /// Whether the original is defined on some of the inputs.
  bool is_known() const { return !runs_.empty(); }
  /// How the function differs from the original; empty if it does not.
  std::string difference(const ir::Node& function) const;

private:
  ir::Node original_;
  std::vector<std::pair<ir::Arguments, reference::Execution>> runs_;
};

/// What in the function code generation does not take; empty if there is nothing.
std::string unlowered_part(const ir::Node& function);

} // namespace tirade::testing
