#pragma once

#include "compiler/passes/passes.h"

namespace tirade::passes {

/// The integer or boolean under that key, or `fallback` if there is none.
inline int64_t setting(const Nodes& attrs, Name key, int64_t fallback = 0) {
  const Node value = find_attr(attrs, key);
  return value ? as_integer(value).value_or(fallback) : fallback;
}

/// The dictionary of the recipe's configuration that belongs to one pass.
inline Nodes settings_of(const Recipe& recipe, Name pass) {
  const Node group = find_attr(recipe.config, pass);
  Nodes entries = group ? group.operands() : Nodes();
  std::erase_if(entries, [](const Node& entry) { return !entry.is(Op::Attr); });
  return entries;
}

/// The hints that a loop or an annotation gives about its body, as `Attr`s.
inline Nodes hints_of(const Node& statement) {
  if (statement.is(Op::Annotate)) {
    const Annotation annotation = Annotation::of(statement);
    return {attr(annotation.key, annotation.value)};
  }
  return statement.is(Op::For) ? Loop::of(statement).attrs : Nodes();
}

} // namespace tirade::passes
