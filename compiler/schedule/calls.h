#pragma once

#include "compiler/schedule/state.h"

namespace tirade::schedule {

/// What steps pass to one another: an `Attr` that names a loop or a block. The function's root
/// block has an empty name.
ir::Node loop_handle(ir::Name loop);
ir::Node block_handle(ir::Name block);

/// The arguments of one step, by parameter. Each reader refuses a value of the wrong kind.
class Call {
public:
  /// `values` are the arguments and then the keywords (`Attr`s), with earlier results filled in.
  /// A first parameter that starts with `*` takes all positional arguments, as a list.
  Call(State& state, std::span<const std::string_view> parameters, const ir::Nodes& arguments,
       const ir::Nodes& keywords);

  State& state;

  /// Null if it was left out, or is `None`.
  ir::Node optional(size_t parameter) const;
  ir::Node value(size_t parameter) const;
  int64_t integer(size_t parameter) const;
  int64_t integer_or(size_t parameter, int64_t otherwise) const;
  ir::Name text(size_t parameter) const;
  ir::Nodes items(size_t parameter) const;

  ir::Name loop(size_t parameter) const;
  Names loops(size_t parameter) const;
  /// A handle or a name. Only `scope` takes the root block.
  ir::Name block(size_t parameter) const;
  Names blocks(size_t parameter) const;
  /// The loop or block itself; for the root block, the function.
  ir::Node scope(size_t parameter) const;

  struct BufferUse {
    ir::Name name;
    bool is_write = false;
    int64_t index = 0;
  };
  /// A buffer of the block in parameter 0: by name, by `("read", 0)`, or by a bare number where
  /// `is_write` says among which.
  BufferUse buffer(size_t parameter, std::optional<bool> is_write = {}) const;

private:
  [[noreturn]] void expected(size_t parameter, std::string_view what) const;
  ir::Name block_from(const ir::Node& value, size_t parameter) const;

  std::span<const std::string_view> parameters_;
  ir::Nodes values_;
};

} // namespace tirade::schedule
