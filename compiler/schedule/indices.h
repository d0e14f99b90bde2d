#pragma once

#include "compiler/arith/analyzer.h"

// Index arithmetic for building loops and bindings. Operands of different types meet in the wider
// one. Only constants and identities fold, so a binding keeps the shape that its splits and fuses
// gave it, which is what the analyses read.
namespace tirade::schedule {

using Names = std::vector<ir::Name>;

ir::Node plus(const ir::Node& a, const ir::Node& b);
ir::Node minus(const ir::Node& a, const ir::Node& b);
ir::Node times(const ir::Node& a, const ir::Node& b);
ir::Node quotient(const ir::Node& a, const ir::Node& b);
ir::Node modulo(const ir::Node& a, const ir::Node& b);
ir::Node is_below(const ir::Node& a, const ir::Node& b);
ir::Node is_at_most(const ir::Node& a, const ir::Node& b);
/// That the extent is above zero.
ir::Node is_positive(const ir::Node& extent);
ir::Node conjunction(const ir::Nodes& conditions);

/// The `extent` values from `start` on.
struct Window {
  ir::Node start, extent;
  static Window of(const ir::Range& range) { return {range.start, range.extent()}; }
  ir::Node stop() const { return plus(start, extent); }
  ir::Range range() const;
  /// The two conditions for lying inside.
  ir::Nodes holds(const ir::Node& value) const;
};

bool can_prove_inside(const Window& inner, const Window& outer, arith::Analyzer& analyzer);

bool has(std::span<const ir::Name> names, ir::Name name);
Names variables_of(std::span<const ir::Node> loops);
/// Those of the names that any of the nodes mentions.
Names mentioned_by(const ir::Nodes& nodes, std::span<const ir::Name> names);
Window domain_of(const ir::Node& axis);

/// An analyzer that knows the parameters' extents not to be negative, and these loops' ranges.
struct Context : arith::Analyzer {
  explicit Context(const ir::Node& function, std::span<const ir::Node> loops = {});
};

} // namespace tirade::schedule
