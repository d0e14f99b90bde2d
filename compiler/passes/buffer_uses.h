#pragma once

#include "compiler/passes/statements.h"

#include <deque>

namespace tirade::passes {

/// A loop or a guard around some statements: a step on the way down from a function's body.
struct Enclosure {
  enum class Kind : uint8_t { Root, Loop, While, Guard };
  Kind kind = Kind::Root;
  Node node = {}; ///< The `For`, or the condition that holds inside.
  const Enclosure* outer = nullptr;
  size_t depth = 0;
};

using Enclosures = std::vector<const Enclosure*>;

/// The enclosures below `outer` down to `inner`, outermost first.
Enclosures path_between(const Enclosure* outer, const Enclosure* inner);

struct BufferUse {
  /// A `Load` or a `Store` with simplified indices, or else a bare mention of the buffer.
  Node node;
  const Enclosure* place = nullptr;
};

/// A buffer's definition, and its uses through all the names that it has.
struct BufferLife {
  Buffer buffer;
  const Enclosure* home = nullptr;
  std::vector<BufferUse> uses = {};

  /// The innermost enclosure that holds every use.
  const Enclosure* common_place() const;
};

/// Where the chosen buffers of a function are used. Its blocks must be opaque.
class BufferUses {
public:
  BufferUses(const Node& function, const NameSet& chosen);
  BufferUses(const BufferUses&) = delete;
  BufferUses& operator=(const BufferUses&) = delete;

  /// In the order of their definitions.
  const std::vector<BufferLife>& lives() const { return lives_; }

private:
  class Collector;
  std::deque<Enclosure> enclosures_;
  std::vector<BufferLife> lives_;
};

} // namespace tirade::passes
