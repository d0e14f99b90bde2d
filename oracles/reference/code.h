#pragma once

#include "compiler/ir/node.h"
#include "oracles/reference/interpreter.h"
#include "oracles/reference/value.h"

// A function in the form that runs: names are resolved, and each lane of each expression has an
// instruction and a register of its own. The lanes of a vector are consecutive registers.
namespace tirade::reference {

using Register = uint32_t;
/// For a register, or a position in one of the tables of `Code`.
inline constexpr uint32_t kAbsent = UINT32_MAX;

/// A "body" is the instructions from the next one up to `end`.
enum class Kind : uint8_t {
  Ring,          ///< Integer `Add`, `Sub` or `Mul` of `a` and `b`.
  Integer,       ///< Any other operator on `a` and `b`.
  Real,          ///< The operator on `a`, `b` and `c`.
  Convert,       ///< `a`, from `type` to `other_type`.
  Reinterpret,   ///< Lane `b` of the bits from `a` on, which are of `type`, as `other_type`.
  MultiplyShift, ///< Of the registers listed from `a`.
  Select,        ///< `b` if `a`, else `c`.
  Copy,
  Load,     ///< Access `a`.
  Store,    ///< Access `a`, of the value `b`. The `c` elements before it may be the same one.
  Cover,    ///< Access `a` must lie in one of the `c` boxes listed from `b`.
  Branch,   ///< If `a`, the body up to `b`; else the rest of it.
  For,      ///< `result` goes from `a` to `b` in steps of `c`.
  Parallel, ///< The same, with iterations that must not interfere.
  While,    ///< The body up to `b` computes `a`; the rest of it is the loop's.
  Enter,    ///< An instance of block `a`; `result` says whether its `init` is due.
  Skip,     ///< Passes over the body.
  Define,   ///< Buffer `a`.
  Assert,
  Assume,
  Observe,
};

struct Instruction {
  Kind kind;
  ir::Op op = ir::Op::None;
  ir::Type type = {}; ///< Of the operands, one lane.
  ir::Type other_type = {};
  Register result = 0;
  uint32_t a = 0, b = 0, c = 0;
  uint32_t end = 0;
  uint32_t site = 0;
};

/// Where an instruction came from.
struct Site {
  ir::Node node;
  ir::Span span;
};

/// A register that holds an extent, stride or offset. If it `binds`, the argument or the matched
/// region gives it its value.
struct Quantity {
  Register value = kAbsent;
  bool binds = false;
};

struct DimensionCode {
  Quantity extent, stride;
  Register start = kAbsent, stop = kAbsent; ///< Of the region, for a `Match`.
};

enum class BufferKind : uint8_t { Parameter, Allocation, View, Match };

struct BufferCode {
  BufferKind kind;
  ir::Name name;
  ir::Type type;
  uint32_t storage = 0;
  uint32_t first_dimension = 0, rank = 0;
  Quantity offset = {};
  /// For a `Match`: the buffer, and how many of its dimensions are dropped. They have entries just
  /// before `first_dimension`.
  uint32_t source = kAbsent, dropped = 0;
};

struct StorageCode {
  ir::Type type;          ///< Of the buffer that owns it, one lane.
  int64_t unit = 0;       ///< The bytes of the narrowest type that it is seen as.
  bool is_punned = false; ///< It is seen as several types.
  bool is_written = false;
  bool is_block_owned = false; ///< A schedule may inline what is stored there.
  /// The parallel loops, from the outermost, whose iterations each get a copy of their own: a
  /// compiler moves a block's buffer into the innermost loop that holds all its uses.
  uint32_t private_depth = 0;
};

/// One lane of a load or a store.
struct AccessCode {
  uint32_t buffer;
  uint32_t indices;                 ///< Where they are listed.
  uint32_t lane;                    ///< Within the buffer's element.
  uint32_t block;                   ///< The innermost.
  bool continues_reduction = false; ///< The block's `init` stores to the same place.
};

struct AxisCode {
  ir::AxisKind kind;
  ir::Type type;
  Register value, start, stop;
  uint32_t site;
};

struct BlockCode {
  uint32_t parent = 0;
  uint32_t first_axis = 0, axis_count = 0;
  bool is_checked = false; ///< Whether its instances must be independent.
};

struct ParameterCode {
  ir::Name name;
  ir::Type type;
  uint32_t buffer = kAbsent;
  Register scalar = kAbsent;
};

struct Code {
  std::vector<Instruction> instructions;
  std::vector<Value> registers; ///< With the constants in place.
  std::vector<Register> lists;
  std::vector<Site> sites;
  std::vector<ParameterCode> parameters;
  std::vector<BufferCode> buffers;
  std::vector<DimensionCode> dimensions;
  std::vector<StorageCode> storages;
  std::vector<AccessCode> accesses;
  std::vector<AxisCode> axes;
  std::vector<BlockCode> blocks; ///< The first stands for the function.
};

/// Thrown to end a run.
struct Stop {
  Status status;
  ir::Problem problem;
  ir::Node culprit;
};

/// Throws `Stop` for a function that cannot be run at all.
Code translate(const ir::Node& function, const Options& options);

} // namespace tirade::reference
