#pragma once

#include "compiler/ir/tensor.h"

#include <string>

namespace tirade::script {

/// How an infinity or a NaN is written: `np.inf`, or `float("inf")`.
enum class Infinities : uint8_t { NumPy, Plain };

/// One element as a Python number, with the fewest digits that give it back.
std::string number_literal(const ir::Tensor& tensor, size_t index,
                           Infinities infinities = Infinities::NumPy);

/// A tensor that is not empty as nested lists, in lines that continue at an indentation of five.
std::string nested_lists(const ir::Tensor& tensor, Infinities infinities = Infinities::NumPy);

/// The bits that the float type has for this value.
int64_t bits_of(ir::Type type, double value);

} // namespace tirade::script
