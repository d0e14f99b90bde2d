#pragma once

#include "compiler/passes/buffer_uses.h"

namespace tirade::passes {

/// Whether every execution of the loop's body reads from the buffer only what it wrote itself, so
/// that an allocation at `home` may move into it. The loop must hold all uses.
///
/// The first execution finds the buffer uninitialised, so in a defined program it is
/// self-contained. It is enough to show that each later one is a shifted copy of it: all indices
/// move by one offset, and no guard lets it write less or read more.
bool is_self_contained(const BufferLife& life, const Enclosure* home, const Enclosure* loop,
                       const std::unordered_map<Name, size_t>& definition_order);

} // namespace tirade::passes
