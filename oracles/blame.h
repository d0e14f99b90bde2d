#pragma once

#include "oracles/expectation.h"
#include "oracles/target.h"

namespace tirade::oracles {

inline constexpr std::string_view kCodegenPass = "LLVM codegen";
inline constexpr std::string_view kOptimizerPass = "LLVM optimizer";

/// How a stage fails to mean what its source means.
enum class Fault : uint8_t { None, WrongResult, Undefined, IllFormed };

struct Blame {
  /// Empty if unknown. `kCodegenPass` if the function still had its meaning after the last pass.
  std::string pass;
  /// The function on both sides of a guilty pass.
  ir::Node before = {}, after = {};
  /// What is wrong with `after`.
  Fault fault = Fault::None;
  std::string detail = {};
};

/// Interprets each stage, and names the first that no longer means what the valid case means.
Blame blame_stages(const corpus::Case& test_case, const Expectation& expectation,
                   std::span<const Stage> stages, reference::Options options);

} // namespace tirade::oracles
