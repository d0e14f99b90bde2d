#pragma once

#include "corpus/case.h"

namespace tirade::minimizer {

/// The order in which reduction descends: field by field, so that it must end.
struct Size {
  int64_t lines = 0; ///< Statements, block axes and steps.
  int64_t nodes = 0;
  /// What makes a case unusual without making it longer: a rare type, a parallel loop, a variable
  /// where a constant would do.
  int64_t oddities = 0;
  int64_t iterations = 0;
  uint64_t constants = 0;
  int64_t input_elements = 0;
  int64_t input_oddities = 0;

  auto operator<=>(const Size&) const = default;
};

Size size_of(const corpus::Case& test_case);

/// Equal for equal cases.
uint64_t fingerprint(const corpus::Case& test_case);

/// Whether a commutative operator has its simpler operand first.
bool is_out_of_order(const ir::Node& node);

/// How inputs are filled, from the plainest.
enum class Filling : uint8_t { Zeros, Counting, CountingDown, Small, Anything };
Filling filling_of(const ir::Tensor& tensor);
/// A tensor like this one, filled in that way; `Small` keeps the signs and the small values.
ir::Tensor refilled(const ir::Tensor& tensor, Filling filling);

} // namespace tirade::minimizer
