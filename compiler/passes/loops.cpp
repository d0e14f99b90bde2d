#include "compiler/passes/loops.h"

#include "compiler/passes/indices.h"

namespace tirade::passes {

std::optional<int64_t> constant_trips(const Loop& loop) {
  const std::optional<int64_t> step = as_integer(loop.step);
  const std::optional<int64_t> extent = as_integer(loop.extent());
  // `start + 4` is not four past `start` where it wraps.
  const bool exact = loop.start.is(Op::IntConst) ? as_integer(loop.start) && as_integer(loop.stop)
                                                 : loop.variable.type().bits >= 32;
  if (step.value_or(0) <= 0 || !extent || !exact) {
    return std::nullopt;
  }
  return *extent <= 0 ? 0 : (*extent - 1) / *step + 1;
}

Node value_in_iteration(const Loop& loop, const Node& number) {
  return lanewise(Op::Add, loop.start, lanewise(Op::Mul, number, loop.step));
}

Loop counted_from_zero(const Loop& loop, const Node& trips) {
  Loop counted = loop;
  counted.start = constant(trips.type(), 0);
  counted.stop = trips;
  counted.step = constant(trips.type(), 1);
  counted.body =
      substitute(loop.body, {{loop.variable.name(), value_in_iteration(loop, loop.variable)}});
  return counted;
}

} // namespace tirade::passes
