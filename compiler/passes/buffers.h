#pragma once

#include "compiler/passes/statements.h"

namespace tirade::passes {

inline bool is_access(const Node& node) { return node.is(Op::Load) || node.is(Op::Store); }

/// Row-major, from the start of its storage.
inline bool is_dense(const Buffer& buffer) {
  return buffer.strides.empty() && is_constant(buffer.offset, 0);
}

inline bool is_flat(const Buffer& buffer) { return is_dense(buffer) && buffer.shape.size() == 1; }

/// Which buffers of a function share their storage, through views and matches.
class Aliases {
public:
  explicit Aliases(const Node& function);

  /// The parameter or allocation whose storage the buffer uses.
  Name owner(Name buffer) const;
  /// Whether another buffer is defined over this one's storage.
  bool is_shared(Name owner) const { return shared_.contains(owner); }

private:
  std::unordered_map<Name, Name> owners_;
  NameSet shared_;
};

/// The buffers that the function allocates, in statements and in blocks.
std::vector<Buffer> allocated_buffers(const Node& function);

} // namespace tirade::passes
