#pragma once

#include "corpus/case.h"

#include <unordered_map>

namespace tirade::fuzz {

/// Learns which traits of a case go with bugs that are already known, so that a campaign stops
/// paying for them: a failing case costs many passing ones, and a shallow bug masks deeper ones.
class Feedback {
public:
  /// Hashes of a case's typed operators, their nesting, its kinds of loop, and its recipe's steps.
  using Traits = std::vector<uint64_t>;
  static Traits traits_of(const corpus::Case& test_case);

  /// The chance, never zero, with which such a case should be run.
  double worth(const Traits& traits) const;
  void learn(const Traits& traits, bool was_repeat);

private:
  struct Record {
    int uses = 0;
    int repeats = 0;
    double share() const;
  };
  Record all_;
  std::unordered_map<uint64_t, Record> records_;
};

} // namespace tirade::fuzz
