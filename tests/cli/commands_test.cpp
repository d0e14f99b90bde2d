#include "corpus/files.h"
#include "corpus/npz.h"
#include "tests/support/json_lines.h"
#include "tests/support/support.h"

#include <gmock/gmock.h>

namespace tirade::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* kScale = R"(from tvm.script import tirx as T

@T.prim_func(s_tir=True)
def main(a: T.handle, b: T.handle, factor: T.int32):
    n = T.int32()
    A = T.match_buffer(a, (n,), "int32")
    B = T.match_buffer(b, (n,), "int32")
    for i in range(n):
        B[i] = A[i] % 100 * factor
)";

std::string example(const std::string& name) {
  return source_path("tests/data/examples/" + name + ".py");
}

std::string written(const std::string& path, const std::string& text) {
  corpus::write_file(path, text);
  return path;
}

TEST(Check, AMalformedFileIsLocatedAndTheOthersAreStillJudged) {
  const ScratchFolder scratch;
  const std::string broken = written(scratch / "broken.py", "@T.prim_func\ndef main(:\n");
  const JsonRun run = check_files(
      {broken, scratch / "missing.py", written(scratch / "scale.py", kScale)}, "builtin");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, HasSubstr(broken + ":2:"));
  ASSERT_EQ(run.lines.size(), 3);
  EXPECT_TRUE(run.lines[1]["verdict"].is_null());
  EXPECT_EQ(run.lines[2]["verdict"], "pass");
}

TEST(Check, AProgramThatNeverEndsIsInconclusive) {
  const ScratchFolder scratch;
  const std::string endless = written(
      scratch / "endless.py", "@T.prim_func\ndef main(A: T.Buffer((1,), \"int32\")):\n"
                              "    A[0] = 0\n    while A[0] < 2:\n        A[0] = 1 - A[0]\n");
  const JsonRun run = check_files({endless}, "builtin");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.lines.at(0)["verdict"], "inconclusive");
}

TEST(Check, SaysWhereAScriptAssertsAWrongValue) {
  const ScratchFolder scratch;
  std::string text = corpus::read_file(example("bugs/index_nested_modulo"));
  text.replace(text.find("[-9, 5"), 3, "[-8");
  const nlohmann::json result =
      check_files({written(scratch / "wrong.py", text)}, "builtin").lines.at(0);
  EXPECT_EQ(result["verdict"], "pass");
  EXPECT_THAT(result["notes"].at(0).get<std::string>(), HasSubstr("expects -8 as element 0 of B"));
}

TEST(Usage, MistakesExitWithTwoAndAMissingTargetWithThree) {
  const std::string file = example("bugs/bool_equality");
  for (const std::vector<std::string>& arguments : std::vector<std::vector<std::string>>{
           {},
           {"check"},
           {"check", file, "--target", "tvm@0.19"},
           {"check", file, "--target", "gcc"},
           {"fuzz", "--time", "soon"},
           {"fuzz", "--shard", "2/2"},
           {"fuzz", "--gen", "nothing"},
           {"convert", file, "-o", file},
           {"convert", file, "--dialect", "0.3", "-o", "/dev/null"},
           {"reduce", file}}) {
    EXPECT_EQ(exit_status(run_tirade(arguments)), 2) << ::testing::PrintToString(arguments);
  }
  EXPECT_EQ(exit_status(run_tirade({"check", file, "--target", "tvm:/no/such/python"})), 3);
}

TEST(Run, EveryTargetGivesTheSameBuffersForAnArchive) {
  const ScratchFolder scratch;
  ir::Tensor values(ir::kInt32, {3});
  values.set_integer(2, -1);
  ir::Tensor factor(ir::kInt32, {});
  factor.set_integer(0, 3);
  corpus::write_npz(scratch / "in.npz", {{"A", values}, {"factor", factor}});
  const std::string file = written(scratch / "scale.py", kScale);
  for (const char* target : {"reference", "builtin", "tvm@0.27"}) {
    const JsonRun run = run_json({"run", file, "--target", target, "--inputs", scratch / "in.npz",
                                  "-o", scratch / "out.npz"});
    ASSERT_EQ(run.status, 0) << run.errors;
    const std::vector<corpus::NamedTensor> buffers = corpus::read_npz(scratch / "out.npz");
    ASSERT_EQ(buffers.size(), 2);
    EXPECT_EQ(buffers[0].value, values);
    EXPECT_EQ(buffers[1].name, "B");
    EXPECT_EQ(buffers[1].value.integer(2), 297);
    std::filesystem::remove(scratch / "out.npz");
  }
}

TEST(Run, RefusesAnUndefinedProgram) {
  const JsonRun run = run_json({"run", example("invalid/write_past_end"), "--target", "builtin"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, HasSubstr("write_past_end.py:9:"));
}

TEST(Gen, IsSeededAndItsCasesPassOnBuiltin) {
  const ScratchFolder scratch;
  const auto generate = [&](const char* folder) -> std::vector<std::string> {
    return run_json({"gen", "--seed", "9", "--count", "30", "-o", scratch / folder})
        .lines.at(0)["files"];
  };
  const std::vector<std::string> files = generate("first");
  const std::vector<std::string> again = generate("again");
  ASSERT_EQ(files.size(), 30);
  EXPECT_EQ(corpus::read_file(files.back()), corpus::read_file(again.back()));
  const JsonRun run = check_files(files, "builtin");
  EXPECT_EQ(run.status, 0) << nlohmann::json(run.lines);
}

TEST(Compile, EmitsEachFormAndPrintsAfterEachPass) {
  const ScratchFolder scratch;
  const std::string file = written(scratch / "scale.py", kScale);
  EXPECT_THAT(run_tirade({"compile", file}).output, HasSubstr("@T.prim_func"));
  EXPECT_THAT(run_tirade({"compile", file, "--emit", "llvm"}).output, HasSubstr("define "));
  EXPECT_THAT(run_tirade({"compile", file, "--emit", "asm", "--mcpu", "haswell"}).output,
              HasSubstr("%ymm"));
  ASSERT_EQ(run_json({"compile", file, "--emit", "so", "-o", scratch / "scale.so"}).status, 0);
  EXPECT_THAT(corpus::read_file(scratch / "scale.so"), ::testing::StartsWith("\177ELF"));
  const oracles::Completed traced =
      run_tirade({"compile", file, "--passes", "StmtSimplify,LowerIntrin", "--print-after-all"});
  EXPECT_THAT(traced.output + traced.errors, HasSubstr("LowerIntrin"));
  EXPECT_EQ(exit_status(run_tirade({"compile", file, "--passes", "Nothing"})), 2);
  EXPECT_EQ(exit_status(run_tirade({"compile", file, "--emit", "asm", "--mcpu", "abacus"})), 2);
}

TEST(Convert, AScriptFailsOnTheFaultyReleaseAndPassesOnTheFixedOne) {
  const ScratchFolder scratch;
  for (const std::string release : {"0.19", "0.27"}) {
    const std::string ported = scratch / (release + ".py");
    ASSERT_EQ(exit_status(run_tirade({"convert", example("bugs/accumulator_inside_reduction"),
                                      "--dialect", release, "-o", ported})),
              0);
    const oracles::Completed run = run_tvm_python(release, {ported});
    EXPECT_EQ(run.errors.contains("AssertionError"), release == "0.19") << run.errors;
    EXPECT_EQ(run.succeeded(), release == "0.27");
  }
}

TEST(Convert, DeclinesAGraphWhoseNameCannotBePrinted) {
  const ScratchFolder scratch;
  const std::string file = written(
      scratch / "graph.py", "@I.ir_module\nclass Module:\n    @R.function\n"
                            "    def \x92(x: R.Tensor((2,), \"int32\")):\n        return x\n");
  const JsonRun run = run_json({"convert", file, "-o", scratch / "out.py"});
  EXPECT_THAT(run.errors, HasSubstr("whose name cannot be printed"));
}

TEST(Reduce, KeepsTheBugOfALargeProgramOnTvm) {
  const ScratchFolder scratch;
  const JsonRun run = run_json({"reduce", example("big/loop_start_dependent_inner"), "--target",
                                "tvm@0.27", "-o", scratch / "small.py"});
  ASSERT_EQ(run.status, 0) << run.errors;
  EXPECT_THAT(run.lines.at(0)["signature"].get<std::string>(),
              HasSubstr("miscompile: CanonicalizeLoop"));
  EXPECT_LT(run.lines[0]["nodes_after"], 60);
  EXPECT_FALSE(run_tvm_python("0.27", {scratch / "small.py"}).succeeded());
}

TEST(Reduce, FollowsAnOutsideCommand) {
  const ScratchFolder scratch;
  const std::string awkward = written(scratch / "it's $(big).py",
                                      corpus::read_file(example("big/loop_start_dependent_inner")));
  const JsonRun run =
      run_json({"reduce", awkward, "--test", "grep -q T.truncmod", "-o", scratch / "small.py"});
  ASSERT_EQ(run.status, 0) << run.errors;
  EXPECT_LT(run.lines.at(0)["nodes_after"], 40);
  EXPECT_THAT(corpus::read_file(scratch / "small.py"), HasSubstr("T.truncmod"));
}

TEST(Doctor, NamesTheMendForAMismatchedPairAndNoCampaignStarts) {
  const ScratchFolder scratch;
  const oracles::Completed installed =
      run_tvm_python("0.27", {"-m", "pip", "install", "--quiet", "--no-deps", "--target",
                              scratch / "newer", "apache-tvm-ffi==0.1.16"});
  ASSERT_TRUE(installed.succeeded()) << installed.errors;
  const auto with_newer_ffi = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), build_path("tirade"));
    arguments.insert(arguments.end(), {"--target", "tvm:" + tvm_python("0.27")});
    return oracles::run_command({arguments, {"PYTHONPATH=" + scratch / "newer"}});
  };
  const oracles::Completed doctor = with_newer_ffi({"doctor"});
  EXPECT_EQ(exit_status(doctor), 3);
  EXPECT_THAT(doctor.output, HasSubstr("pip install apache-tvm-ffi==0.1.14.post1"));
  EXPECT_EQ(exit_status(with_newer_ffi({"fuzz", "--runs", "10", "-o", scratch / "out"})), 3);
  EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

} // namespace
} // namespace tirade::testing
