// How fast the reference is on small and on large programs, and how much of generated programs'
// results it can vouch for.
// Usage: bench_reference [CASES [CHANNELS]]

#include "bench/compile_stages.h"
#include "compiler/script/reader.h"
#include "fuzz/generators/generator.h"
#include "oracles/reference/inputs.h"

#include <algorithm>
#include <fmt/core.h>

namespace {

using namespace tirade;

double cpu_seconds() { return bench::cpu_milliseconds() / 1e3; }

void measure_generated(int count) {
  std::vector<corpus::Case> cases;
  for (int seed = 0; seed < count; ++seed) {
    fuzz::Choices choices(seed);
    cases.push_back(fuzz::generate_tir_case(choices, {}));
  }
  double elements = 0;
  double uncompared = 0;
  double disputed = 0;
  const double start = cpu_seconds();
  for (const corpus::Case& test_case : cases) {
    const reference::Execution run = reference::execute(test_case.function, test_case.inputs[0]);
    for (const reference::Outcome& outcome : run.parameters) {
      elements += outcome.written ? outcome.value.size() : 0;
      uncompared += std::ranges::count(outcome.certainty, reference::Certainty::Uncompared);
      disputed += std::ranges::count(outcome.certainty, reference::Certainty::Disputed);
    }
  }
  fmt::print(
      "generated: {:.1f} us a case; {:.2f}% of output elements uncompared, {:.2f}% disputed\n",
      1e6 * (cpu_seconds() - start) / count, 100 * uncompared / elements,
      100 * disputed / elements);
}

void measure_convolution(int64_t channels) {
  const ir::Node function = script::read_function(fmt::format(R"(
@T.prim_func(s_tir=True)
def main(X: T.Buffer((1, {0}, 58, 58), "float32"), W: T.Buffer(({0}, {0}, 3, 3), "float32"),
         Y: T.Buffer((1, {0}, 56, 56), "float32")):
    for n, f, y, x, c, r, s in T.grid(1, {0}, 56, 56, {0}, 3, 3):
        with T.sblock("Y"):
            vn, vf, vy, vx, vc, vr, vs = T.axis.remap("SSSSRRR", [n, f, y, x, c, r, s])
            T.reads(X[vn, vc, vy + vr, vx + vs], W[vf, vc, vr, vs])
            T.writes(Y[vn, vf, vy, vx])
            with T.init():
                Y[vn, vf, vy, vx] = T.float32(0)
            Y[vn, vf, vy, vx] = Y[vn, vf, vy, vx] + X[vn, vc, vy + vr, vx + vs] * W[vf, vc, vr, vs]
)",
                                                              channels));
  const ir::Arguments arguments = reference::invent_inputs(function, 0, {.fuel = 0})[0];
  const double start = cpu_seconds();
  const reference::Execution run = reference::execute(function, arguments);
  const double seconds = cpu_seconds() - start;
  ir::ensure(run.status == reference::Status::Finished, "convolution-finishes");
  const auto iterations = static_cast<double>(channels * channels * 56 * 56 * 9);
  fmt::print(
      "convolution: {:.1f} million iterations in {:.2f} s, {:.0f} ns and {:.1f} steps each\n",
      iterations / 1e6, seconds, 1e9 * seconds / iterations, run.fuel_used / iterations);
}

} // namespace

int main(int argc, char** argv) try {
  measure_generated(argc > 1 ? std::stoi(argv[1]) : 10000);
  measure_convolution(argc > 2 ? std::stoi(argv[2]) : 64);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
