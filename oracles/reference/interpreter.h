#pragma once

#include "compiler/ir/node.h"
#include "compiler/ir/tensor.h"
#include "compiler/ir/verify.h"

#include <functional>

// The reference says what a program must compute, or that it has no meaning. It shares the IR with
// the compiler and nothing else: its arithmetic is a deliberate second copy, so that one mistake
// cannot appear on both sides of a comparison.
namespace tirade::reference {

/// Whose promises decide what is defined, disputed or undefined.
enum class Semantics : uint8_t { Builtin, Tvm };

struct Options {
  Semantics semantics = Semantics::Tvm;
  /// For IR that a pass produced. Compilers may speculate, so overflow and uninitialised reads are
  /// poison, a problem only on reaching an output, an address, a guard or a divisor.
  bool speculative = false;
  /// Steps, about one for each lane of each operation, before the run is given up.
  int64_t fuel = 2'000'000'000;
  /// Hears each exactly known value of each scalar expression, as a constant. It slows the run.
  std::function<void(const ir::Node& expression, const ir::Node& value)> observer = {};
};

enum class Status : uint8_t {
  Finished,
  Undefined,       ///< `problem` says how and where.
  AssertionFailed, ///< The program is valid, and compiled code must fail the assertion too.
  OutOfFuel,
  Unstable, ///< A guard or an address depends on rounding, or on a disputed value.
  Unknown,  ///< The program has an operation whose meaning we do not know.
};

enum class Certainty : uint8_t {
  Promised,   ///< The element is within `radius` of `center`; with no radius, exactly `value`.
  Disputed,   ///< `value` is the natural result, but the target does not promise it.
  Uncompared, ///< Rounding could make it almost anything.
};

/// A parameter after the run, or a result of a graph.
struct Outcome {
  ir::Tensor value;
  std::vector<Certainty> certainty = {}; ///< Empty if all are `Promised`.
  /// Empty if all are exact.
  std::vector<double> center = {}, radius = {};
  bool written = false;
};

struct Execution {
  Status status = Status::Finished;
  std::optional<ir::Problem> problem = {}; ///< For every status but `Finished`.
  ir::Node culprit = {};                   ///< What `problem` is about; for a race, the loop.
  /// The first event whose result the target does not promise, such as a narrow wrap.
  std::optional<ir::Problem> dispute = {};
  /// If it reached the end. After an `Unstable` run they hold the natural results, which must not
  /// be compared.
  std::vector<Outcome> parameters = {};
  int64_t fuel_used = 0;
  /// What a graph returns, in order, with tuples flattened and a shape as a vector of int64.
  std::vector<Outcome> results = {};
};

/// Runs a verified function or module. Throws `ir::InputError` if the arguments do not suit its
/// parameters.
Execution execute(const ir::Node& function, const ir::Arguments& arguments,
                  const Options& options = {});

/// The constant that a scalar expression without free names must give; null if there is none.
ir::Node evaluate(const ir::Node& expression, Semantics semantics = Semantics::Tvm);

} // namespace tirade::reference
