#include "compiler/schedule/regions.h"
#include "compiler/script/printer.h"
#include "compiler/script/reader.h"

#include <gtest/gtest.h>

namespace tirade {
namespace {

std::string described(const std::vector<schedule::BufferRegion>& regions) {
  std::string text;
  for (const auto& [buffer, box] : regions) {
    text += buffer.name().string();
    for (const auto& [lower, upper] : box) {
      text += "[" + (lower ? script::print(lower) : "?") + " .. " +
              (upper ? script::print(upper) : "?") + "]";
    }
  }
  return text;
}

/// "reads -> writes" of one iteration of a loop over `i` with this body.
std::string footprint_of(const std::string& body) {
  const ir::Node function = script::read_function(
      "@T.prim_func(s_tir=True)\n"
      "def main(A: T.Buffer((64,), \"int32\"), B: T.Buffer((8, 8), \"int32\")):\n"
      "  for i in range(4):\n" +
      body);
  const ir::Loop loop = ir::Loop::of(ir::Function::of(function).body[0]);
  arith::Analyzer analyzer;
  analyzer.bind(loop.variable, ir::Range{loop.start, loop.stop});
  const schedule::Footprint footprint = schedule::footprint(loop.body, analyzer);
  return described(footprint.reads) + " -> " + described(footprint.writes);
}

TEST(Regions, RelaxInnerLoopsAndJoinAccesses) {
  EXPECT_EQ(footprint_of("    for j in range(4):\n"
                         "      x: T.let[T.int32] = i * 4 + j\n"
                         "      B[i, j] = A[x] + A[x + 2]\n"),
            "A[i * 4 .. i * 4 + 5] -> B[i .. i][0 .. 3]");
}

TEST(Regions, NarrowUnderGuardsAndStayFreeOfLoads) {
  EXPECT_EQ(footprint_of("    for j in range(8):\n"
                         "      if j < 5:\n"
                         "        B[A[i] % 3, j] = 0\n"),
            "A[i .. i] -> B[0 .. 2][0 .. 4]");
}

TEST(Regions, CountMatchesForTheirSourceAndLeaveOutLocalBuffers) {
  EXPECT_EQ(footprint_of("    with T.sblock(\"B\"):\n"
                         "      vi = T.axis.spatial(4, i)\n"
                         "      M = T.match_buffer(B[vi, 2:6], (4,), \"int32\")\n"
                         "      L = T.sblock_alloc_buffer((1,), \"int32\")\n"
                         "      L[0] = 1\n"
                         "      M[1] = L[0]\n"),
            " -> B[i .. i][T.int64(3) .. T.int64(3)]");
}

} // namespace
} // namespace tirade
