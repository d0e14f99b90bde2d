#include "compiler/script/tir/spelling.h"

#include "compiler/script/python/text.h"
#include "compiler/script/python/value.h"

namespace tirade::script {
namespace {

bool takes_prefix(std::string_view key) {
  return among(key, "noalias is_entry_func is_global_func is_host_func is_scheduled");
}

} // namespace

bool is_opaque_name(std::string_view name) {
  return to_identifier(name) == name && !name.starts_with('_') && name != "call_kernel";
}

ir::Type opaque_type(ir::Name name, const ir::Nodes& operands) {
  if (among(name.text(), "address_of tvm_access_ptr access_ptr data")) {
    return ir::kHandle;
  }
  if (among(name.text(), "isnullptr")) {
    return ir::kBool;
  }
  for (const ir::Node& operand : operands) {
    const bool is_keyword = operand.is(ir::Op::Attr) && operand.name().text() == "dtype";
    const ir::Node& named = is_keyword ? operand[0] : operands.front();
    if (named.is(ir::Op::String) && ir::parse_type(named.name().text())) {
      return *ir::parse_type(named.name().text());
    }
  }
  return !operands.empty() && operands.front().type().is_number() ? operands.front().type()
                                                                  : ir::kInt32;
}

bool has_folding_call(ir::Op op) {
  using enum ir::Op;
  return (op >= BitAnd && op <= Shr) || op == IfThenElse || op == Abs ||
         (op >= Floor && op <= Pow) || op == IsNan || op == Likely;
}

ir::Name without_prefix(ir::Name key) {
  const size_t dot = key.text().find('.');
  const std::string_view rest = key.text().substr(dot + 1);
  return among(key.text().substr(0, dot), "tir tirx s_tir") && takes_prefix(rest) ? rest : key;
}

std::string with_prefix(ir::Name key, Dialect dialect) {
  return (takes_prefix(key.text()) ? std::string(spelling(dialect).package) + "." : "") +
         key.string();
}

} // namespace tirade::script
