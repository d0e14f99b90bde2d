#include "compiler/script/tir/module.h"

#include "compiler/ir/graph/views.h"
#include "compiler/script/tir/builder.h"

#include <algorithm>

namespace tirade::script {
namespace {

/// Whether the script is for 0.25 or later. The decorator tells, or else the import, or else the
/// words of a text that came without imports.
bool is_modern(const Call& decorator) {
  const Interpreter& interpreter = decorator.interpreter;
  if (decorator.find(Call::kByKeyword, "s_tir") || interpreter.used_alias("tvm.script.tirx")) {
    return true;
  }
  if (interpreter.used_alias("tvm.script.tir")) {
    return false;
  }
  std::optional<bool>& has_clue = decorator.interpreter.state<TirState>().has_modern_words;
  if (!has_clue) {
    constexpr std::string_view kClues[] = {
        "import tirx", "tvm.tirx", "tvm.s_tir", "tvm.runtime.tensor",
        "T.sblock",    "T.let[",   "T.let ",    "T.bind("};
    has_clue = std::ranges::any_of(
        kClues, [&](std::string_view clue) { return interpreter.source().contains(clue); });
  }
  return *has_clue;
}

Value call_prim_func(const Call& call) {
  return decorate(call, false, [](const Call& decorator, const UserFunction& definition) {
    return read_prim_func(decorator, definition, is_modern(decorator));
  });
}

/// A module with graphs stands, among what the script defines, in place of its functions.
Module* link(const Site& site, Module* module) {
  if (std::ranges::none_of(module->members, &Member::is_graph)) {
    return module;
  }
  std::vector<Module*>& defined = site.interpreter.state<TirState>().functions;
  site.interpreter.spend(defined.size() * module->members.size() / 16, site.span);
  std::erase_if(defined, [&](const Module* one) {
    return std::ranges::count(module->members, one->members.front().function, &Member::function) !=
           0;
  });
  module->members = linked(std::move(module->members));
  return defined.emplace_back(make_module(site, module->members)), module;
}

Value call_ir_module(const Call& call) {
  if (call.positional.empty()) {
    return partial(call);
  }
  Module* module = call.make<Module>(std::vector<Member>());
  for (const auto& [name, value] : call.object<UserClass>(call.get(0), "a class").members) {
    if (as<Module>(value) || as<Unknown>(value)) {
      module->set_item(call, name, value);
    }
  }
  return link(call, module);
}

Value call_module_constructor(const Call& call) {
  Module* module = call.make<Module>(std::vector<Member>());
  const Value* functions = call.find(0, call.last_name() == "from_expr" ? "expr" : "functions");
  if (functions && as<Dictionary>(*functions)) {
    for (const auto& [name, value] : as<Dictionary>(*functions)->entries) {
      module->set_item(call, name, value);
    }
  } else if (functions) {
    module = make_module(call, call.object<Module>(*functions, "a function").members);
  }
  return link(call, module);
}

/// Gives the text's last function or module.
Value call_from_source(const Call& call) {
  if (as<Module>(call.get(0, "program"))) {
    return call.get(0, "program");
  }
  const Interpreter::Descent descent(call.interpreter, call.span, 16);
  const ir::Name text = call.text(call.get(0, "program"));
  Scope* extra = &call.interpreter.new_scope(nullptr);
  if (const Value* variables = call.find(1, "extra_vars")) {
    for (const auto& [name, value] : call.object<Dictionary>(*variables, "a dictionary").entries) {
      extra->names[call.text(name)] = value;
    }
  }
  const Scope& scope = call.interpreter.run(text.text(), call.interpreter.line_of(text), extra);
  const auto line = [](const Value& value) -> int64_t {
    const Module* module = as<Module>(value);
    const bool has_function = module && !module->members.empty() && module->members[0].function;
    return has_function ? module->members[0].function.span().line : module ? 0 : int64_t{-1};
  };
  const auto last = std::ranges::max_element(scope.names, {},
                                             [&](const auto& entry) { return line(entry.second); });
  if (!as<Module>(last->second)) {
    call.decline("a text with no TVMScript function");
  }
  return last->second;
}

Library make_tir_library() {
  Library library{
      .callees = {{"T.prim_func", call_prim_func},
                  {"I.ir_module", call_ir_module},
                  {"tvm.IRModule", call_module_constructor},
                  {"tvm.IRModule.from_expr", call_module_constructor},
                  {"tvm.script.from_source", call_from_source},
                  {"T.meta_var", [](const Call& call) { return call.get(0); }}},
      .aliases = {{"T", "T"},
                  {"I", "I"},
                  {"R", "R"},
                  {"te", "te"},
                  {"tvm", "tvm"},
                  {"tir", "tvm.tir"},
                  {"tirx", "tvm.tir"},
                  {"tvm.tirx", "tvm.tir"},
                  {"tvm.te", "te"},
                  {"typing.TypeVar", "TypeVar"},
                  {"tvm.script.tir", "T"},
                  {"tvm.script.tirx", "T"},
                  {"tvm.tir.script", "T"},
                  {"tvm.script.ir", "I"},
                  {"tvm.script.relax", "R"},
                  {"tvm.script.parser", "tvm.script"},
                  {"tvm.script.parse", "tvm.script.from_source"},
                  {"tvm.script.ir_module", "I.ir_module"},
                  {"I.meta_var", "T.meta_var"},
                  {"tvm.ir.module", "tvm.ir"},
                  {"tvm.ir.IRModule", "tvm.IRModule"},
                  {"tvm.tir.Var", "te.var"},
                  {"tvm.tir.SizeVar", "te.var"}},
  };
  add_expression_calls(library);
  add_buffer_calls(library);
  add_statement_calls(library);
  // Outside TVMScript, as in index maps, the same constructors go by these names.
  for (const char* name :
       {"const", "IntImm", "FloatImm", "Cast", "Select", "if_then_else", "min", "max", "floordiv",
        "floormod", "truncdiv", "truncmod", "indexdiv", "indexmod", "ceildiv", "all", "any"}) {
    library.aliases[std::string("tvm.tir.") + name] = std::string("T.") + name;
  }
  return library;
}

} // namespace

const Library& tir_library() {
  static const Library library = make_tir_library();
  return library;
}

Value decorate(const Call& call, bool is_graph,
               ir::Node (*read)(const Call&, const UserFunction&)) {
  if (call.positional.empty()) {
    return partial(call);
  }
  const UserFunction& definition = call.object<UserFunction>(call.get(0), "a function");
  if (!definition.syntax.is(Form::Def)) {
    call.fail("a lambda cannot be a TVMScript function");
  }
  // Relax alone is spelled alike in all releases, but for the way that it is built.
  const bool is_old =
      !is_modern(call) && (!is_graph || call.interpreter.source().contains(".nd.array"));
  Member member{.key = definition.syntax.name,
                .dialect = is_old ? Dialect::Tvm19 : kNewestDialect,
                .is_graph = is_graph};
  try {
    member.function = read(call, definition);
  } catch (const ir::Unsupported& error) {
    member.doubts.push_back(error);
  }
  return call.interpreter.state<TirState>().functions.emplace_back(
      call.make<Module>(std::vector{member}));
}

std::vector<Member> linked(std::vector<Member> members) {
  const auto rank = [](const Member& member) {
    const bool is_public = member.function && member.function.is(ir::Op::Graph) &&
                           !ir::find_attr(ir::graph::Graph::of(member.function).attrs, "private");
    return std::tuple(member.is_graph, member.key.text() == "main", is_public);
  };
  const auto entry = std::ranges::max_element(members, {}, rank);
  if (members.empty() || !entry->is_graph) {
    return members;
  }
  Member whole = *entry;
  ir::graph::Module module{.entry = entry->key};
  for (const Member& member : members) {
    if (!member.function) {
      return {member};
    }
    if (member.function.is(ir::Op::Module) || member.recipe != ir::Recipe()) {
      whole = member;
      if (members.size() > 1) {
        whole.doubts.emplace_back("a module that is put together from transformed parts");
      }
      return {whole};
    }
    module.functions.push_back(member.function.with_payload(member.key));
  }
  whole.function = module.node().with_span(whole.function.span());
  return {whole};
}

Member* Module::find(ir::Name name) {
  auto found = std::ranges::find(members, name, &Member::key);
  if (found == members.end()) {
    found = std::ranges::find_if(members, [&](const Member& member) {
      return member.function && member.function.name() == name;
    });
  }
  return found == members.end() ? nullptr : &*found;
}

Module* make_module(const Site& site, std::vector<Member> members) {
  for (const Member& member : members) {
    const ir::Recipe& recipe = member.recipe;
    site.interpreter.spend(2 + recipe.schedule.size() + recipe.passes.size() +
                               recipe.config.size() + recipe.disabled_passes.size() +
                               recipe.mattr.size() + member.doubts.size(),
                           site.span);
  }
  return site.make<Module>(std::move(members));
}

Value Module::attribute(const Site& site, ir::Name name) {
  return find(name) ? item(site, name) : Object::attribute(site, name);
}

Value Module::method(const Call& call) {
  const std::string_view name = call.callee.text();
  if (among(name, "show script clone")) {
    return name == "show" ? Value() : this;
  }
  if (name != "with_attr" || members.size() != 1 || !members[0].function || members[0].is_graph) {
    return Object::method(call);
  }
  Member changed = members[0];
  ir::Function function = ir::Function::of(changed.function);
  const Value given =
      call.positional.size() == 1
          ? call.get(0)
          : call.interpreter.call(Path{"dict"}, {call.list({call.tuple(call.positional)})},
                                  call.span);
  if (const Value* symbol =
          call.object<Dictionary>(given, "a dictionary").find(call, ir::Name("global_symbol"))) {
    changed.key = function.name = call.text(*symbol);
  }
  add_function_attrs(call, given, function);
  changed.function = function.node();
  return make_module(call, {changed});
}

Value Module::call(const Call& call) { call.decline("a call from one function to another"); }

Value Module::item(const Site& site, const Value& key) {
  site.interpreter.spend(members.size() / 16, site.span);
  const Member* member = find(site.text(key));
  if (!member) {
    site.fail("the module has no function " + site.text(key).string());
  }
  Module* function = make_module(site, {*member});
  function->origin = origin;
  return function;
}

void Module::set_item(const Site& site, const Value& key, const Value& value) {
  site.interpreter.spend(members.size() / 16, site.span);
  const Module* function = as<Module>(value);
  Member member = function && !function->members.empty()
                      ? make_module(site, {function->members.front()})->members.front()
                      : Member{.doubts = {site.object<Unknown>(value, "a function").error()}};
  member.key = site.text(key);
  std::erase_if(members, [&](const Member& old) { return old.key == member.key; });
  members.push_back(std::move(member));
}

std::vector<Member> defined_functions(Interpreter& interpreter) {
  std::vector<Member> members;
  for (const Module* function : interpreter.state<TirState>().functions) {
    members.push_back(linked({function->members.front()}).front());
  }
  return members;
}

void decline_other_levels(const Interpreter& interpreter) {
  constexpr std::pair<std::string_view, std::string_view> kLevels[] = {
      {"R.", "Relax"},
      {"tvm.relax.", "Relax built by calls"},
      {"tvm.relay.", "Relay"},
      {"tvm.topi.", "TOPI"},
      {"te.", "a tensor expression"}};
  for (const auto& [path, span] : interpreter.missed_calls()) {
    for (const auto& [prefix, level] : kLevels) {
      if (path.text().starts_with(prefix)) {
        throw ir::Unsupported(std::string(level) + " (" + path.string() + ")", span);
      }
    }
  }
}

void report_no_function() {
  throw ir::InputError("the script defines no TVMScript function", {1, 1});
}

} // namespace tirade::script
