// libFuzzer's entry points, compiled once for each subject.
#include "corpus/case_writer.h"
#include "fuzz/libfuzzer/subjects.h"

#include <algorithm>
#include <fmt/core.h>

using namespace tirade;

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace {

/// A generator seldom makes more choices; a script needs more room.
constexpr size_t kMaxChoiceBytes = 1024;

const fuzz::Subject& this_subject() { return fuzz::subject_named(TIRADE_SUBJECT); }

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const fuzz::Subject& subject = this_subject();
  try {
    subject.run(subject, {data, size});
  } catch (const std::exception& fault) {
    fmt::print(stderr, "{}\n", fault.what());
    if (subject.generate != nullptr) {
      fmt::print(stderr, "The case:\n{}",
                 corpus::write_case(*fuzz::decode_case(subject, {data, size})));
    }
    std::abort();
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  const fuzz::Subject& subject = this_subject();
  if (subject.generate == nullptr) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  fuzz::Choices choices(seed);
  const size_t room = std::min(max_size, kMaxChoiceBytes);
  const bool script = fuzz::is_script({data, size});
  // Changing a few bytes at a time, libFuzzer would take long to reach a program of any size.
  if (choices.percent(script ? 50 : 20)) {
    std::generate_n(data, room, [&] { return choices.below(256); });
    return room;
  }
  if (!script && !choices.percent(15)) {
    return LLVMFuzzerMutate(data, std::min(size, room), room);
  }
  const std::optional<corpus::Case> test_case = fuzz::decode_case(subject, {data, size});
  const std::string mutant = test_case ? fuzz::mutated_script(*test_case, seed) : "";
  if (mutant.empty() || mutant.size() > max_size) {
    return size;
  }
  std::ranges::copy(mutant, data);
  return mutant.size();
}
