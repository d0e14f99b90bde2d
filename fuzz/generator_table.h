#pragma once

#include "fuzz/generators/generator.h"

namespace tirade::fuzz {

struct Generator {
  std::string_view name;
  corpus::Case (*generate)(Choices& choices, const Profile& profile);
  /// Of a campaign's time, relative to the others.
  int share;
  /// The size past which a campaign draws its cases less often: compile time grows faster than a
  /// program, and most bugs show in small ones.
  double cheap_nodes;
};

/// The generators with these names, or all for none. Throws `ir::InputError` for an unknown name.
std::vector<Generator> generators_named(std::span<const std::string> names);

/// What a seed gives as its case with that number; `gen` and `fuzz` agree on it.
corpus::Case generate_case(const Generator& generator, uint64_t seed, uint64_t number,
                           const Profile& profile);

} // namespace tirade::fuzz
