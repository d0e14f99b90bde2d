#include "corpus/files.h"
#include "tests/support/json_lines.h"
#include "tests/support/processes.h"
#include "tests/support/support.h"

#include <csignal>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <thread>

namespace tirade::testing {
namespace {

using ::testing::HasSubstr;

nlohmann::json campaign_with(std::vector<std::string> arguments, int status = 0) {
  arguments.insert(arguments.begin(), "fuzz");
  const JsonRun run = run_json(arguments);
  EXPECT_EQ(run.status, status) << run.errors;
  return run.lines.at(0);
}

/// Polls, because nothing tells a test when another program has reached a state.
void wait_until(const std::function<bool()>& condition) {
  for (int tries = 0; !condition(); ++tries) {
    ASSERT_LT(tries, 6000);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

TEST(Campaign, ResumesAndShardsRunTheSameCasesAsOneRun) {
  const ScratchFolder scratch;
  const auto run = [&](const char* folder, const char* runs, const char* shard) {
    return campaign_with(
        {"--runs", runs, "--seed", "5", "--no-adapt", "--shard", shard, "-o", scratch / folder});
  };
  const nlohmann::json whole = run("whole", "600", "0/1");
  EXPECT_EQ(whole["cases"], 600);
  EXPECT_GT(whole["verdicts"]["pass"], 450);
  EXPECT_GT(whole["cpu_seconds"], 0);
  EXPECT_TRUE(std::filesystem::exists(scratch / "whole/index.html"));

  run("resumed", "250", "0/1");
  EXPECT_EQ(run("resumed", "350", "0/1")["verdicts"], whole["verdicts"]);

  const nlohmann::json even = run("even", "600", "0/2")["verdicts"];
  const nlohmann::json odd = run("odd", "600", "1/2")["verdicts"];
  for (const auto& [verdict, count] : whole["verdicts"].items()) {
    EXPECT_EQ(even[verdict].get<int>() + odd[verdict].get<int>(), count);
  }
}

TEST(Campaign, GoesOnAfterItsWorkersAreKilledAndEndsCleanlyOnCtrlC) {
  const ScratchFolder scratch;
  const oracles::Descriptor output = oracles::memory_file();
  const pid_t campaign = oracles::spawn({{build_path("tirade"), "fuzz", "--jobs", "1", "--seed",
                                          "1", "--json", "-o", scratch / "out"}},
                                        std::array{output.get(), STDERR_FILENO});
  std::vector<pid_t> workers;
  for (const size_t victim : {1, 1, 0, 1}) {
    const pid_t last_server = workers.empty() ? 0 : workers[1];
    wait_until([&] {
      return (workers = descendants_of(campaign)).size() == 2 && workers[1] != last_server;
    });
    kill(workers[victim], SIGKILL);
  }
  EXPECT_THAT(campaign_with({"--runs", "1", "-o", scratch / "out"}, 2)["error"].get<std::string>(),
              HasSubstr("another campaign"));
  kill(campaign, SIGINT);
  int status = -1;
  waitpid(campaign, &status, 0);
  EXPECT_EQ(status, 0);
  const nlohmann::json result = nlohmann::json::parse(oracles::contents_of(output, 1 << 20));
  EXPECT_GT(result["verdicts"]["pass"], 0);
  EXPECT_EQ(result["findings"].size(), 0);
}

TEST(Campaign, FindsBugsInTvmWhoseReproducersFailUnderPlainPython) {
  const ScratchFolder scratch;
  const std::vector<std::string> common = {
      "--target", "tvm@0.27", "--gen", "tir",        "--runs", "200",          "--seed",
      "1",        "--jobs",   "1",     "--no-adapt", "-o",     scratch / "out"};
  const nlohmann::json findings = campaign_with(common, 1)["findings"];
  ASSERT_GE(findings.size(), 2);
  for (const nlohmann::json& finding : findings) {
    const std::filesystem::path reproducer = finding["reproducer"];
    EXPECT_THAT(corpus::read_file(reproducer), ::testing::StartsWith("# /// script"));
    EXPECT_THAT(corpus::read_file(reproducer.parent_path() / "report.md"),
                HasSubstr("### Steps to reproduce"));
    EXPECT_TRUE(std::filesystem::exists(reproducer.parent_path() / "original.py"));
    EXPECT_TRUE(std::filesystem::exists(reproducer.parent_path() / "log.txt"));
  }
  for (const nlohmann::json& finding : {findings.front(), findings.back()}) {
    const oracles::Completed run = run_tvm_python("0.27", {finding["reproducer"]});
    EXPECT_FALSE(run.succeeded());
    EXPECT_THAT(run.errors,
                ::testing::Not(::testing::ContainsRegex("(Name|Syntax|Import|Attribute)Error")));
  }
  for (const std::string& known : {scratch / "out", scratch / "out/findings"}) {
    EXPECT_EQ(
        campaign_with({"--runs", "0", "--known", known, "-o", scratch / "out"})["findings"].size(),
        findings.size());
  }
}

} // namespace
} // namespace tirade::testing
