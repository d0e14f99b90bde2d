#pragma once

#include "compiler/arith/facts.h"

namespace tirade::arith {

/// Writes sums as expressions that can stand in for `origin`, or for a part of it. An operation is
/// written only if it cannot overflow: by its own limits, or because it is bounded by a value that
/// `origin` computes anyway.
class SafeWriter {
public:
  SafeWriter(Facts& facts, ir::Node origin, ir::Type type)
      : facts_(facts), origin_(std::move(origin)), type_(type) {}

  Facts& facts() const { return facts_; }
  ir::Type type() const { return type_; }

  /// A sum that has the value of `origin` is known to fit, though its parts are not.
  enum class Role : uint8_t { Part, Whole };
  /// Null where that cannot be shown.
  ir::Node write(const Sum& sum, Role role = Role::Part);
  /// Prefers an expression for the sum that `origin` already holds, so that equal dividends stay
  /// equal nodes.
  ir::Node reuse_or_write(const Sum& sum);

private:
  const ir::Nodes& evaluated();
  bool cannot_overflow(const Sum& sum);
  bool is_at_least(const Sum& sum, Wide least);

  Facts& facts_;
  ir::Node origin_;
  ir::Type type_;
  ir::Nodes evaluated_;
};

} // namespace tirade::arith
