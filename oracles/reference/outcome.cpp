#include "oracles/reference/outcome.h"

#include "oracles/reference/conversions.h"
#include "oracles/reference/reals.h"

#include <cmath>

namespace tirade::reference {

void OutcomeRecorder::record(size_t index, const Value& value) {
  ir::Tensor& tensor = outcome_.value;
  const ir::Type type = tensor.type();
  if (value.trust > Trust::Wrapped) {
    outcome_.certainty.resize(tensor.size());
    outcome_.certainty[index] =
        value.trust == Trust::Disputed ? Certainty::Disputed : Certainty::Uncompared;
  }
  tensor.set_integer(index, static_cast<int64_t>(encode(type, value)));
  if (const double spread = type.is_float() ? radius(format_of(type), value) : 0; spread != 0) {
    outcome_.center.resize(tensor.size());
    outcome_.radius.resize(tensor.size());
    outcome_.center[index] = value.center;
    outcome_.radius[index] = spread;
  }
  if (type.is_float() && value.trust <= Trust::Disputed && std::isfinite(value.center)) {
    scale_ = std::max(scale_, std::abs(value.center));
  }
}

Outcome OutcomeRecorder::finish() && {
  // An element is uncompared if its radius is above this share of the tensor's largest element.
  constexpr double kWidestShare = 0.1;
  for (size_t index = 0; index < outcome_.radius.size(); ++index) {
    if (outcome_.radius[index] == 0) {
      outcome_.center[index] = outcome_.value.real(index);
    } else if (!(outcome_.radius[index] <= kWidestShare * scale_)) {
      outcome_.certainty.resize(outcome_.value.size());
      outcome_.certainty[index] = Certainty::Uncompared;
    }
  }
  return std::move(outcome_);
}

} // namespace tirade::reference
