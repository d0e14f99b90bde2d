#include "fuzz/libfuzzer/subjects.h"

#include <algorithm>

namespace tirade::fuzz {

const Subject& subject_named(std::string_view name) {
  static constexpr Subject kSubjects[] = {
      {"simplifier", check_simplifier, generate_expr_case},
      {"passes", check_lowering, generate_tir_case},
      {"schedules", check_lowering, generate_schedule_case},
      {"scripts", check_script_reader},
      {"npz", check_npz_reader},
  };
  const auto* subject = std::ranges::find(kSubjects, name, &Subject::name);
  ir::ensure(subject != std::end(kSubjects), "libfuzzer-unknown-subject");
  return *subject;
}

} // namespace tirade::fuzz
