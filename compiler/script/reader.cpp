#include "compiler/script/reader.h"

#include "compiler/script/tir/builder.h"
#include "compiler/script/tir/expressions.h"
#include "compiler/script/tir/module.h"

namespace tirade::script {

ir::Node read_function(std::string_view text) {
  Interpreter interpreter({&tir_library()});
  Scope& module = interpreter.run(text);
  if (defined_functions(interpreter).empty()) {
    interpreter.run_tests(module);
  }
  const std::vector<Member> functions = defined_functions(interpreter);
  if (functions.empty()) {
    decline_other_levels(interpreter);
    report_no_function();
  }
  if (!functions.front().function) {
    throw ir::Unsupported(functions.front().doubts.front());
  }
  return functions.front().function;
}

ir::Node read_expression(std::string_view text, const ir::Nodes& scope) {
  Interpreter interpreter({&tir_library()});
  interpreter.strict = true;
  const Site site{interpreter, {1, 1}};
  Scope& names = interpreter.new_scope(nullptr);
  for (const ir::Node& definition : scope) {
    names.names[ir::defined_name(definition)] =
        definition.is(ir::Op::Var) ? Value(definition)
                                   : site.make<BufferValue>(ir::Buffer::of(definition));
  }
  return to_expression(site, interpreter.evaluate(text, names, site.span));
}

} // namespace tirade::script
