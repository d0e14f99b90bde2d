#include "fuzz/generator_table.h"

#include "compiler/ir/hash.h"

#include <algorithm>

namespace tirade::fuzz {
namespace {

constexpr Generator kGenerators[] = {
    {"tir", generate_tir_case, 6, 35},
    {"expr", generate_expr_case, 1, 55},
    {"schedule", generate_schedule_case, 1, 130},
};

} // namespace

std::vector<Generator> generators_named(std::span<const std::string> names) {
  if (names.empty()) {
    return {std::begin(kGenerators), std::end(kGenerators)};
  }
  std::vector<Generator> chosen;
  for (const std::string& name : names) {
    const auto* found = std::ranges::find(kGenerators, name, &Generator::name);
    if (found == std::end(kGenerators)) {
      std::string known;
      for (const Generator& generator : kGenerators) {
        known += (known.empty() ? "" : ", ") + std::string(generator.name);
      }
      throw ir::InputError("there is no generator '" + name + "'; this version has " + known);
    }
    chosen.push_back(*found);
  }
  return chosen;
}

corpus::Case generate_case(const Generator& generator, uint64_t seed, uint64_t number,
                           const Profile& profile) {
  Choices choices(ir::mix_hash(ir::mix_hash(0, seed), number));
  return generator.generate(choices, profile);
}

} // namespace tirade::fuzz
