#pragma once

#include "oracles/reference/interpreter.h"
#include "oracles/reference/value.h"

namespace tirade::reference {

enum class Ruling : uint8_t {
  Defined,
  Wrapped, ///< See `Trust::Wrapped`.
  Disputed,
  Poison, ///< Undefined, but harmless where a compiler speculates it and drops the result.
  Undefined,
};

Ruling ruling(Event event, Semantics semantics);

/// The fixed phrase for an event in an operation on this type, such as "int32 overflow".
std::string event_phrase(Event event, ir::Type type);

} // namespace tirade::reference
