#pragma once

#include "compiler/ir/type.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace tirade::script {

/// The TVM releases whose spelling of scripts we write. The reader takes all of them.
enum class Dialect : uint8_t { Tvm19, Tvm25, Tvm26, Tvm27 };

inline constexpr Dialect kDialects[] = {Dialect::Tvm19, Dialect::Tvm25, Dialect::Tvm26,
                                        Dialect::Tvm27};
inline constexpr Dialect kNewestDialect = Dialect::Tvm27;

/// What differs between the releases.
struct Spelling {
  std::string_view release;
  int minor; ///< The number after the point.
  /// The package of the loop-level IR, and that of blocks and schedules. They also prefix the names
  /// of attributes, passes and options.
  std::string_view package, schedule_package;
  std::string_view decorator;
  /// The element type in that of a vector of bools.
  std::string_view vector_bool;
  /// Calls in `T`.
  std::string_view block, block_attr, block_allocation, allocation;
  /// Whether a binding is `x: T.let[T.int32] = e`, rather than `x: T.int32 = e`.
  bool has_let;
  bool has_loop_steps;
  /// Whether `T.bfloat16` and `T.fma` exist.
  bool has_new_functions;
  /// Whether bit operators and literals past int64 are nodes, not intrinsics.
  bool has_bit_nodes;
  /// Functions in `tvm`: to compile a module, and to make a tensor new, as a copy or as a view.
  std::string_view compile, empty, tensor, from_dlpack;
  /// In Relax: the keyword for a packed call's result, and whether `call_tir` takes scalars.
  std::string_view result_types;
  bool has_tir_vars;
};

const Spelling& spelling(Dialect dialect);

/// Such as `float32x4`.
std::string type_name(ir::Type type, Dialect dialect);

/// Such as "0.27".
std::string_view release_name(Dialect dialect);

/// The dialect for a version such as "0.19" or "0.27.0.post1": the newest that is no newer, and
/// the oldest for anything before it. Empty if the text is not a version.
std::optional<Dialect> dialect_for(std::string_view version);

} // namespace tirade::script
