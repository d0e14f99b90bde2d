#pragma once

#include "fuzz/generators/generator.h"

namespace tirade::fuzz {

using FuzzerInput = std::span<const uint8_t>;

/// A part of Tirade that libFuzzer drives.
struct Subject {
  std::string_view name;
  /// Throws at a fault of ours. Returns whether the input got past the subject's refusals.
  bool (*run)(const Subject& subject, FuzzerInput input);
  /// Null for a parser, whose input is only bytes.
  corpus::Case (*generate)(Choices& choices, const Profile& profile) = nullptr;
};

/// `simplifier`, `passes`, `schedules`, `scripts` or `npz`.
const Subject& subject_named(std::string_view name);

/// The input of a subject that has a generator is either the generator's choices, or a script such
/// as `mutated_script` returns. Empty for a script that is not a defined case.
std::optional<corpus::Case> decode_case(const Subject& subject, FuzzerInput input);
bool is_script(FuzzerInput input);
std::string mutated_script(const corpus::Case& test_case, uint64_t seed);

/// Each applies a part of the compiler, and holds every step of it to the reference.
bool check_simplifier(const Subject& subject, FuzzerInput input);
bool check_lowering(const Subject& subject, FuzzerInput input);

/// Each may refuse its input, but only with a diagnostic.
bool check_script_reader(const Subject& subject, FuzzerInput input);
bool check_npz_reader(const Subject& subject, FuzzerInput input);

inline std::string_view as_text(FuzzerInput input) {
  return {reinterpret_cast<const char*>(input.data()), input.size()};
}

} // namespace tirade::fuzz
