#include "corpus/case_writing/graph_writer.h"

#include "compiler/ir/graph/types.h"
#include "compiler/script/python/text.h"

#include <utility>

namespace tirade::corpus {
namespace {

std::string nested_argument(const ir::Node& type, std::span<const std::string>& arrays) {
  if (type.is(ir::Op::TupleType)) {
    std::vector<std::string> fields;
    for (const ir::Node& field : type.operands()) {
      fields.push_back(nested_argument(field, arrays));
    }
    return script::tuple_literal(fields);
  }
  if (!type.is(ir::Op::TensorType)) {
    throw ir::Unsupported("a run of a graph that takes a shape", type.span());
  }
  return std::exchange(arrays, arrays.subspan(1)).front();
}

void add_results(const ir::Node& type, const std::string& path, std::vector<std::string>& results) {
  if (!type.is(ir::Op::TupleType)) {
    results.push_back(type.is(ir::Op::TensorType) ? path : "");
    return;
  }
  for (size_t index = 0; index < type.operands().size(); ++index) {
    add_results(type[index], path + "[" + std::to_string(index) + "]", results);
  }
}

} // namespace

ir::Node result_type_of(const ir::Node& module) {
  if (ir::verify(module)) {
    return ir::none();
  }
  const ir::graph::Module parts = ir::graph::Module::of(module);
  return ir::graph::Types(parts.functions).type_of(parts.find(parts.entry)).value_or(ir::none());
}

std::string graph_arguments(const ir::Node& module, std::span<const std::string> arrays) {
  std::vector<std::string> arguments;
  for (const ir::Node& param : ir::graph::Module::of(module).entry_graph().params) {
    arguments.push_back(nested_argument(ir::graph::Param::of(param).type, arrays));
  }
  return script::join(arguments);
}

std::vector<std::string> graph_results(const ir::Node& module) {
  std::vector<std::string> results;
  add_results(result_type_of(module), "out", results);
  return results;
}

} // namespace tirade::corpus
