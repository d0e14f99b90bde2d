#include "corpus/files.h"
#include "fuzz/libfuzzer/subjects.h"
#include "tests/support/support.h"

#include <gtest/gtest.h>

namespace tirade::fuzz {
namespace {

FuzzerInput as_input(const std::string& text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

std::string random_input(uint64_t seed) {
  Choices choices(seed);
  std::string bytes(512, '\0');
  for (char& byte : bytes) {
    byte = static_cast<char>(choices.below(256));
  }
  return bytes;
}

TEST(Libfuzzer, CompilerSubjectsRunOnChoicesAndOnMutatedScripts) {
  constexpr int kInputs = 20;
  for (const char* name : {"simplifier", "passes", "schedules"}) {
    const Subject& subject = subject_named(name);
    int generated = 0;
    int mutated = 0;
    for (int seed = 0; seed < kInputs; ++seed) {
      SCOPED_TRACE(std::string(name) + " " + std::to_string(seed));
      const std::string bytes = random_input(seed);
      generated += subject.run(subject, as_input(bytes)) ? 1 : 0;
      const std::string script = mutated_script(*decode_case(subject, as_input(bytes)), seed);
      mutated += is_script(as_input(script)) && subject.run(subject, as_input(script)) ? 1 : 0;
    }
    EXPECT_GT(generated, kInputs / 2) << name;
    EXPECT_GT(mutated, kInputs / 2) << name;
  }
}

TEST(Libfuzzer, ParsersTakeTheirSeedsAndSurviveTheirBeginnings) {
  const std::pair<const char*, std::vector<std::string>> seeds[] = {
      {"scripts", testing::files_in("corpus/tvm", ".py")},
      {"scripts", {testing::source_path("tests/data/examples/bugs/reshape_view_reused.py")}},
      {"npz", testing::files_in("fuzz/libfuzzer/seeds/npz", ".txt")}};
  for (const auto& [name, files] : seeds) {
    const Subject& subject = subject_named(name);
    ASSERT_FALSE(files.empty());
    for (const std::string& file : files) {
      SCOPED_TRACE(file);
      const std::string text = corpus::read_file(file);
      EXPECT_TRUE(subject.run(subject, as_input(text)));
      for (size_t length = 0; length < text.size(); length += text.size() / 7 + 1) {
        EXPECT_NO_THROW(subject.run(subject, as_input(text.substr(0, length))));
      }
    }
    EXPECT_FALSE(subject.run(subject, as_input(random_input(1))));
  }
}

} // namespace
} // namespace tirade::fuzz
