#pragma once

#include "compiler/script/dialect.h"
#include "corpus/case.h"
#include "oracles/reference/interpreter.h"

#include <stdexcept>

namespace tirade::oracles {

/// The target cannot run at all. The message says how to mend that.
class TargetUnavailable : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

struct TargetInfo {
  std::string spec;     ///< As the user named it.
  std::string compiler; ///< `builtin` or `tvm`.
  std::string version;
  script::Dialect dialect = script::kNewestDialect;
  reference::Semantics semantics = reference::Semantics::Builtin;
  /// The interpreter that hosts the compiler, and its version; empty for `builtin`.
  std::string python = {}, python_version = {};
  /// Pinned requirements that install the same compiler, as far as an index has them.
  std::vector<std::string> requirements = {};
};

enum class Route : uint8_t {
  /// Many cases to a compile, from nodes, at LLVM level 0 unless a recipe says otherwise.
  Batch,
  /// `Batch` at the default LLVM level.
  OptimizedBatch,
  /// One case to a compile, from its text, with the settings that a user's script would have.
  Alone,
};

struct Job {
  const corpus::Case* test_case = nullptr;
  /// False for a case that is only compiled.
  bool runs = true;
  /// CPU seconds for each part, and the memory that the worker may hold.
  double compile_seconds = 30;
  double run_seconds = 30;
  int64_t memory_bytes = int64_t{4} << 30;
};

/// How far a job had come.
enum class Phase : uint8_t { Start, Parse, Schedule, Pass, Codegen, Link, Jit, Run };

enum class Ending : uint8_t {
  Done,
  Raised, ///< An exception of type `error_type`.
  Died,   ///< `message` names the signal.
  Killed, ///< From outside, so it says nothing about the compiler.
  OutOfTime,
  OutOfMemory,
};

/// What happened to a job, before anyone has judged it.
struct Outcome {
  Ending ending = Ending::Done;
  Phase phase = Phase::Run;
  std::string pass = {};
  std::string error_type = {};
  std::string message = {};
  std::string log = {};
  /// The arguments after each run.
  std::vector<ir::Arguments> outputs = {};
  /// The parameter next to which the compiled code wrote, if there is one.
  std::optional<size_t> stray_write = {};
};

/// The function after a schedule step or a pass that changed it; null if it cannot be read.
struct Stage {
  std::string pass;
  ir::Node function;
};

/// A compiler under test. Neither it nor the code that it makes ever runs in this process. One
/// thread at a time may use a target.
class Target {
public:
  virtual ~Target() = default;

  virtual const TargetInfo& info() const = 0;
  /// An outcome for each job, in order.
  virtual std::vector<Outcome> execute(std::span<const Job> jobs, Route route) = 0;
  /// The stages of lowering, as far as the compiler gets; no machine code is made.
  virtual std::vector<Stage> trace(const Job& job, Route route) = 0;
  /// Whether a reproducer that Tirade wrote for this target exits with a failure.
  virtual bool script_fails(const std::string& script, double seconds) = 0;
  /// Makes the next job run in a process that has seen no other.
  virtual void forget() = 0;
};

/// Takes `builtin`, `tvm`, `tvm:PYTHON` or `tvm@RELEASE`, installing the last on first use. Throws
/// `ir::InputError` for any other name, and `TargetUnavailable` if it fails its self-test.
/// `program` is the `tirade` executable, which hosts the `builtin` worker.
std::unique_ptr<Target> open_target(const std::string& spec,
                                    const std::string& program = "/proc/self/exe");

} // namespace tirade::oracles
