#pragma once

#include "compiler/ir/views.h"

#include <limits>
#include <optional>

namespace tirade::arith {

/// Inclusive bounds. The extremes of int64 mean "unbounded", and never take part in arithmetic.
struct Bounds {
  static constexpr int64_t kNoLower = std::numeric_limits<int64_t>::min();
  static constexpr int64_t kNoUpper = std::numeric_limits<int64_t>::max();
  int64_t lower = kNoLower;
  int64_t upper = kNoUpper;
};

/// The values `stride * k + base`; a stride of 0 is the constant `base`.
struct ModularSet {
  int64_t stride = 1;
  int64_t base = 0;
};

/// Inclusive symbolic bounds; a null end is unbounded.
struct Interval {
  ir::Node lower, upper;
};

/// Facts about variables, and what follows from them. Names must be unique (`ir::unique_names`).
///
/// Every answer holds for programs without undefined behaviour: 32- and 64-bit arithmetic is taken
/// not to overflow, while 8- and 16-bit arithmetic and casts wrap.
class Analyzer {
public:
  Analyzer();
  ~Analyzer();

  /// The variable is in `[start, stop)`, or has this value. Both last until the innermost `Scope`
  /// ends.
  void bind(const ir::Node& variable, const ir::Range& range);
  void bind(const ir::Node& variable, const ir::Node& value);
  /// The condition holds until the innermost `Scope` ends. Parts of it that read memory are
  /// ignored, because a store may change them.
  void assume(const ir::Node& condition);

  /// Forgets, when it ends, all that was bound and assumed since it began.
  class Scope {
  public:
    explicit Scope(Analyzer& analyzer);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

  private:
    Analyzer& analyzer_;
    size_t mark_;
  };

  /// An expression that is defined, and equal, wherever the given one is defined.
  /// It never regroups in a way that could overflow where the original does not.
  ir::Node simplify(const ir::Node& expression);
  /// Whether the condition is true, in all lanes, wherever it is defined. Compare `a < b` rather
  /// than `a - b < 0`: an unsigned difference is taken not to be negative.
  bool can_prove(const ir::Node& condition);
  bool can_prove_equal(const ir::Node& a, const ir::Node& b);
  /// `a - b`, if that is a constant.
  std::optional<int64_t> constant_difference(const ir::Node& a, const ir::Node& b);

  /// These hold over all lanes.
  Bounds bounds(const ir::Node& expression);
  ModularSet modular_set(const ir::Node& expression);
  /// Bounds on the expression, over all lanes, as the `relaxed` variables take every value that
  /// they were bound to; the result is free of them. An end holds where it does not overflow.
  Interval interval(const ir::Node& expression, std::span<const ir::Name> relaxed);

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Simplifies with nothing known about the variables.
ir::Node simplify(const ir::Node& expression);

} // namespace tirade::arith
