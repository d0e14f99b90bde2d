#pragma once

#include "oracles/reference/interpreter.h"

namespace tirade::reference {

struct Mismatch {
  size_t parameter = 0;
  size_t element = 0;
  std::string description; ///< Such as "B[2, 1] is 7, and must be 5".
};

struct Comparison {
  std::optional<Mismatch> wrong;    ///< The first promised element that differs.
  std::optional<Mismatch> disputed; ///< The first disputed one.
  size_t wrong_count = 0;
  /// Elements of the buffers that the program writes.
  size_t compared = 0;
  size_t uncompared = 0;
};

/// Holds what compiled code left in all parameters, inputs too, to a finished execution. For a
/// module, its results follow the parameters in `actual`.
Comparison compare(const ir::Node& function, const Execution& expected,
                   const ir::Arguments& actual);

} // namespace tirade::reference
