#include "oracles/signature.h"

#include "compiler/ir/walk.h"

#include <algorithm>
#include <re2/re2.h>
#include <set>

namespace tirade::oracles {
namespace {

constexpr size_t kMostWords = 9;
constexpr size_t kMostCheckBytes = 80;

/// TVM derives names from the program's: `i_s`, `vi_1`, `A_global`.
bool is_program_word(const std::string& word, const std::set<std::string>& names) {
  return names.contains(word) || word.size() < 2 ||
         word.find_first_of("0123456789_") != std::string::npos;
}

std::set<std::string> names_in(const ir::Node& function) {
  std::set<std::string> names;
  ir::walk(function, [&](const ir::Node& node) {
    if (node.is(ir::Op::Var) || node.is(ir::Op::BufferRef) || node.is(ir::Op::Block)) {
      names.insert(node.name().string());
    }
  });
  return names;
}

/// Equal but for names and the spelling of operators, which any pass may change.
bool same_shape(const ir::Node& a, const ir::Node& b) {
  const bool is_constant = a.is(ir::Op::IntConst) || a.is(ir::Op::FloatConst);
  return a.op() == b.op() && (!is_constant || a.payload() == b.payload()) &&
         std::ranges::equal(a.operands(), b.operands(), same_shape);
}

ir::Node smallest_change(const ir::Node& before, const ir::Node& after) {
  if (before.op() != after.op() || before.operands().size() != after.operands().size()) {
    return before;
  }
  std::optional<size_t> changed;
  for (size_t index = 0; index < before.operands().size(); ++index) {
    if (!same_shape(before[index], after[index])) {
      if (changed) {
        return before;
      }
      changed = index;
    }
  }
  return changed ? smallest_change(before[*changed], after[*changed]) : before;
}

/// Operators that one faulty rule tends to cover together share a label.
std::string label_of(const ir::Node& node) {
  using enum ir::Op;
  switch (node.op()) {
  case Add:
  case Sub:
  case Load:
  case Store:
  case Seq:
  case Bind:
  case Allocate: return "";
  case Apply: return node.name().string();
  case Lt:
  case Le:
  case Gt:
  case Ge: return "compare";
  case Eq:
  case Ne: return "equal";
  case Min:
  case Max: return "minmax";
  case Select:
  case IfThenElse:
  case If: return "branch";
  case Ramp:
  case Broadcast: return "vector";
  case For: return ir::Loop::of(node).kind == ir::LoopKind::Vectorized ? "vector" : "";
  case Cast: return node.type().is_bool() ? "CastToBool" : "Cast";
  default: break;
  }
  const ir::OpInfo& row = ir::info(node.op());
  const bool is_plain = row.category == ir::Category::Leaf || row.category >= ir::Category::Part;
  return is_plain ? "" : std::string(row.name);
}

} // namespace

std::string message_key(const std::string& message, const ir::Node& function) {
  // The text of a failed check is the compiler's own; only the values after it vary.
  static const RE2 check(R"(Check failed: (.*?)(?: \([^()]* vs\. .*| is false.*|: .*)?$)",
                         RE2::Latin1);
  // Prose ends where a printed expression, an LLVM value or a second sentence begins.
  static const RE2 prose(R"(^((?s).*?)(?:[\w.]*[\[(]|[{%@"'`]|\bT\.|\. |$))", RE2::Latin1);
  static const RE2 number(R"(\b\d+\b)", RE2::Latin1);
  static const RE2 word(R"(([\w.-]+))", RE2::Latin1);
  std::string key;
  if (RE2::PartialMatch(message.substr(0, message.find('\n')), check, &key)) {
    // Newer releases put the condition in parentheses.
    const bool is_wrapped =
        message.contains(key + " is false") && key.starts_with('(') && key.ends_with(')');
    key = is_wrapped ? key.substr(1, key.size() - 2) : key;
    RE2::GlobalReplace(&key, number, "N");
    return key.substr(0, kMostCheckBytes);
  }
  std::string sentence;
  RE2::PartialMatch(message, prose, &sentence);
  const std::set<std::string> names = names_in(function);
  re2::StringPiece rest(sentence);
  size_t count = 0;
  for (std::string found; count < kMostWords && RE2::FindAndConsume(&rest, word, &found);) {
    if (!is_program_word(found, names)) {
      key += (count++ == 0 ? "" : " ") + found;
    }
  }
  return key;
}

std::string operator_key(const ir::Node& node) {
  std::set<std::string> labels;
  ir::walk(node, [&](const ir::Node& inner) { labels.insert(label_of(inner)); });
  labels.erase("");
  std::string key;
  for (const std::string& label : labels) {
    key += (key.empty() ? "" : ",") + label;
  }
  return key;
}

std::string block_key(const ir::Node& function) {
  bool has_init = false;
  bool has_predicate = false;
  ir::walk(function, [&](const ir::Node& node) {
    if (node.is(ir::Op::Block)) {
      const ir::Block block = ir::Block::of(node);
      has_init = has_init || block.init;
      has_predicate = has_predicate || !ir::is_constant(block.predicate, 1);
    }
  });
  return std::string(has_init ? ", init" : "") + (has_predicate ? ", predicate" : "");
}

std::string change_key(const ir::Node& before, const ir::Node& after) {
  return operator_key(smallest_change(ir::Function::of(before).body, ir::Function::of(after).body));
}

} // namespace tirade::oracles
