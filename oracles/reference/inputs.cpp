#include "oracles/reference/inputs.h"

#include "compiler/ir/graph/views.h"
#include "compiler/ir/hash.h"
#include "compiler/ir/walk.h"
#include "oracles/reference/arguments.h"
#include "oracles/reference/integers.h"

#include <cmath>

namespace tirade::reference {
namespace {

using ir::Op;

/// A kind of input. Floats are multiples of `step`, so that most arithmetic on them is exact.
struct Palette {
  int64_t low, high;
  double step;
  bool has_edges = false;
  int64_t least_extent = 1, most_extent = 9;
};

// From the most searching to the tamest, which suit divisors, indices, shift counts and logarithms.
constexpr Palette kPalettes[] = {
    {-9, 9, 0.25, false, 4, 9}, {-3, 3, 1, true, 1, 17},   {-100, 100, 0.125, false, 2, 7},
    {1, 7, 0.5, false, 8, 8},   {0, 3, 0.25, false, 4, 4}, {1, 2, 0.25, false, 16, 16},
    {0, 1, 0.5, false, 2, 2},   {1, 1, 1, false, 1, 1},    {0, 0, 1, false, 1, 1},
};

constexpr size_t kWantedSets = 3;
/// Further runs are not worth their time once this much fuel is spent.
constexpr int64_t kSearchFuel = 20'000'000;
/// How much more may go into finding any run that finishes.
constexpr int64_t kDesperateFuel = 80'000'000;

class Inventor {
public:
  Inventor(const ir::Node& function, uint64_t seed)
      : params_(ir::graph::parameters_of(function)), state_(seed) {}

  /// Nothing if the extents that it drew give no shape.
  std::optional<ir::Arguments> draw(const Palette& palette) {
    const ir::Substitution symbols = draw_symbols(palette);
    ir::Arguments arguments;
    for (const ir::Node& param : params_) {
      std::optional<ir::Tensor> blank = blank_argument(param, symbols);
      if (!blank) {
        return std::nullopt;
      }
      ir::Tensor& tensor = arguments.emplace_back(std::move(*blank));
      if (param.is(Op::Var) && symbols.contains(param.name())) {
        tensor.set_integer(0, symbols.at(param.name()).integer());
      } else {
        fill(tensor, palette);
      }
    }
    return arguments;
  }

private:
  int64_t between(int64_t low, int64_t high) {
    state_ = ir::mix_hash(state_, ++draws_);
    return low + static_cast<int64_t>(state_ % static_cast<uint64_t>(high - low + 1));
  }

  /// Values for the variables in the parameters' shapes.
  ir::Substitution draw_symbols(const Palette& palette) {
    ir::Substitution symbols;
    for (const ir::Node& param : params_) {
      for (const ir::Node& extent : argument_shape(param)) {
        ir::walk(extent, [&](const ir::Node& node) {
          if (node.is(Op::Var) && node.type().is_integer()) {
            symbols.emplace(node.name(), ir::constant(node.type(), between(palette.least_extent,
                                                                           palette.most_extent)));
          }
        });
      }
    }
    return symbols;
  }

  int64_t edge_of(ir::Type type) {
    const Wide largest = (Wide{1} << (type.bits - (type.is_signed() ? 1 : 0))) - 1;
    const Wide edges[] = {largest, largest + 1, largest - 1, largest / 2 + 1};
    return narrow(type, edges[between(0, 3)], Event::None).bits;
  }

  void fill(ir::Tensor& tensor, const Palette& palette) {
    const ir::Type type = tensor.type();
    for (size_t index = 0; index < tensor.size(); ++index) {
      const int64_t value = between(palette.low, palette.high);
      if (type.is_float()) {
        tensor.set_real(index, static_cast<double>(value) * palette.step);
      } else if (type.is_bool()) {
        tensor.set_integer(index, value & 1);
      } else if (palette.has_edges && between(0, 3) == 0) {
        tensor.set_integer(index, edge_of(type));
      } else {
        tensor.set_integer(index, type.is_signed() ? value : std::abs(value));
      }
    }
  }

  ir::Nodes params_;
  uint64_t state_;
  uint64_t draws_ = 0;
};

/// Lower is better. A run without a dispute is compared in full.
int rank_of(const Execution& run) {
  switch (run.status) {
  case Status::Finished: return run.dispute ? 1 : 0;
  case Status::AssertionFailed: return 2;
  case Status::Unstable: return 3;
  case Status::OutOfFuel:
  case Status::Unknown: return 4;
  case Status::Undefined: break;
  }
  return 5;
}

} // namespace

std::vector<ir::Arguments> invent_inputs(const ir::Node& function, uint64_t seed,
                                         const Options& options) {
  Inventor inventor(function, seed);
  std::vector<ir::Arguments> clean;
  std::optional<ir::Arguments> best_other;
  int best_rank = 0;
  int64_t fuel = kSearchFuel;
  for (size_t attempt = 0; attempt < 2 * std::size(kPalettes) && clean.size() < kWantedSets;
       ++attempt) {
    std::optional<ir::Arguments> arguments =
        inventor.draw(kPalettes[attempt % std::size(kPalettes)]);
    if (!arguments) {
      continue;
    }
    const Execution run = execute(function, *arguments, options);
    const int rank = rank_of(run);
    if (rank == 0 && std::ranges::find(clean, *arguments) == clean.end()) {
      clean.push_back(std::move(*arguments));
    } else if (rank != 0 && (!best_other || rank < best_rank)) {
      best_other = std::move(arguments);
      best_rank = rank;
    }
    fuel -= run.fuel_used;
    if (run.status == Status::Unknown || (fuel < 0 && (rank <= 1 || fuel < -kDesperateFuel))) {
      break;
    }
  }
  // A finished run with a dispute still promises its other elements.
  if (best_other && (clean.empty() || best_rank == 1)) {
    clean.push_back(std::move(*best_other));
  }
  if (clean.empty()) {
    throw ir::InputError("found no values for the symbols that give every parameter a shape",
                         function.span());
  }
  return clean;
}

} // namespace tirade::reference
