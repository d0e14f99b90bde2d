#pragma once

#include "oracles/reference/interpreter.h"
#include "oracles/reference/value.h"

namespace tirade::reference {

/// Makes the `Outcome` of a tensor that the program wrote, from the elements that it wrote.
class OutcomeRecorder {
public:
  explicit OutcomeRecorder(ir::Tensor before)
      : outcome_{.value = std::move(before), .written = true} {}

  void record(size_t index, const Value& value);
  Outcome finish() &&;

private:
  Outcome outcome_;
  double scale_ = 0;
};

} // namespace tirade::reference
