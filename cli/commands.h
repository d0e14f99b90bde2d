#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Each command takes its parsed arguments and returns the exit status. `main` turns exceptions into
// messages and statuses.
namespace tirade::cli {

enum ExitStatus : int { kNothingFound = 0, kFinding = 1, kBadInput = 2, kTargetUnavailable = 3 };

struct FuzzArguments {
  std::vector<std::string> targets = {"builtin"};
  std::vector<std::string> generators;
  std::string time;
  std::optional<uint64_t> runs, seed;
  int jobs = 1;
  std::string shard = "0/1";
  std::vector<std::string> known;
  bool no_adapt = false;
  std::string output = "tirade-out";
};
int run_fuzz(const FuzzArguments& arguments, bool json);

struct CheckArguments {
  std::vector<std::string> files;
  std::string target = "builtin";
};
int run_check(const CheckArguments& arguments, bool json);

struct ReduceArguments {
  std::string file;
  std::string target = "builtin";
  std::string test;
  std::string output;
};
int run_reduce(const ReduceArguments& arguments, bool json);

struct GenArguments {
  std::vector<std::string> generators;
  uint64_t seed = 0;
  uint64_t count = 1;
  int size = 0;
  std::string dialect;
  std::string format = "py";
  std::string output;
};
int run_gen(const GenArguments& arguments, bool json);

struct RunArguments {
  std::string file;
  std::string target = "reference";
  std::string inputs;
  std::string output;
};
int run_run(const RunArguments& arguments, bool json);

struct CompileArguments {
  std::string file;
  std::string emit = "script";
  std::vector<std::string> passes;
  bool print_after_all = false;
  std::string mcpu;
  std::string output;
};
int run_compile(const CompileArguments& arguments, bool json);

struct ConvertArguments {
  std::string file;
  std::string dialect;
  std::string output;
};
int run_convert(const ConvertArguments& arguments, bool json);

struct DoctorArguments {
  std::string target = "builtin";
};
int run_doctor(const DoctorArguments& arguments, bool json);

} // namespace tirade::cli
