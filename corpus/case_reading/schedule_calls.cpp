#include "compiler/ir/walk.h"
#include "compiler/script/recipe_names.h"
#include "compiler/script/tir/expressions.h"
#include "corpus/case_reading/reading.h"

#include <algorithm>

namespace tirade::corpus {

using script::among;
using script::as;
using script::Call;
using script::Integer;
using script::Member;
using script::Module;
using script::Site;
using script::Value;
using script::Values;

namespace {

/// What a step gives: a block, a loop, a sampled number, or a list of them.
class StepResult : public script::Object {
public:
  StepResult(ir::Node reference, ir::Name owner, std::optional<int64_t> count)
      : node(std::move(reference)), block(owner), length(count) {}
  std::string describe() const override { return "the result of a schedule step"; }

  Value item(const Site& site, const Value& index) override {
    const auto* slice = as<script::Slice>(index);
    if (!slice) {
      return at(site, site.integer(index));
    }
    // Where both ends count from the same side, the list's length does not matter.
    const int64_t start = script::is_none(slice->start) ? 0 : site.integer(slice->start);
    const bool is_open = script::is_none(slice->stop);
    const int64_t stop = is_open ? 0 : site.integer(slice->stop);
    if (length || !script::is_none(slice->step) || (start < 0) != (stop < 0 || is_open)) {
      return site.interpreter.item(site, site.list(items(site)), index);
    }
    return site.list(between(site, start, stop));
  }

  Values items(const Site& site) override {
    if (!length) {
      site.decline("a list from the schedule whose length the script does not give");
    }
    return between(site, 0, *length);
  }

  Values unpack(const Site& site, size_t count) override {
    return between(site, 0, static_cast<int64_t>(count));
  }

  ir::Node node;
  /// The block that it is, or whose loops it is among, where that is known.
  ir::Name block;
  std::optional<int64_t> length;

private:
  Value at(const Site& site, int64_t position) const {
    if (node.is(ir::Op::Item)) {
      site.decline("indexing a loop or a block");
    }
    return site.make<StepResult>(ir::Node(ir::Op::Item, {node}, position), block, std::nullopt);
  }

  Values between(const Site& site, int64_t start, int64_t stop) const {
    Values values;
    for (int64_t position = start; position < stop; ++position) {
      site.interpreter.spend(2, site.span);
      values.push_back(at(site, position));
    }
    return values;
  }
};

/// How many loops stand around each block, for as long as the steps make that plain. A script that
/// says `*sch.get_loops(block)` needs it.
class LoopCounts {
public:
  explicit LoopCounts(const ir::Node& function) { count(function, 0, 0); }

  std::optional<int64_t> of(ir::Name block) const {
    const auto found = nests_.find(block);
    return found == nests_.end() ? std::nullopt : std::optional(found->second.loops);
  }

  /// The step adds `change` loops around `block`.
  void follow(std::string_view step, ir::Name block, int64_t change) {
    if (among(step, "split fuse") && nests_.contains(block)) {
      nests_[block].loops += change;
      const int outermost = nests_[block].outermost;
      std::erase_if(nests_, [&](const auto& entry) {
        return entry.first != block && entry.second.outermost == outermost;
      });
    } else if (!step.starts_with("get_") && !step.starts_with("sample_") &&
               !among(step, "reorder parallel vectorize unroll annotate unannotate cache_read "
                            "cache_write set_scope storage_align compute_inline")) {
      nests_.clear();
    }
  }

private:
  struct Nest {
    int64_t loops;
    int outermost;
  };

  void count(const ir::Node& node, int64_t loops, int outermost) {
    if (node.is(ir::Op::Block)) {
      nests_[node.name()] = {std::exchange(loops, 0), outermost};
    }
    outermost = node.is(ir::Op::For) && loops++ == 0 ? ++nests_seen_ : outermost;
    for (const ir::Node& operand : node.operands()) {
      if (ir::is_statement(operand.op())) {
        count(operand, loops, outermost);
      }
    }
  }

  std::unordered_map<ir::Name, Nest> nests_;
  int nests_seen_ = 0;
};

/// It is also the module that it has made so far.
class Schedule : public Module {
public:
  Schedule(const Site& site, std::vector<Member> functions) : Module(std::move(functions)) {
    work_on(site, members.size() == 1 ? members.front().key : "main");
  }
  std::string describe() const override { return "a schedule"; }

  Value attribute(const Site& site, ir::Name name) override {
    if (name.text() != "mod") {
      // NOLINTNEXTLINE(bugprone-parent-virtual-call): a module's answer would be wrong here.
      return Object::attribute(site, name);
    }
    Module* module = make_module(site, members);
    module->origin = this;
    if (members.size() == 1) {
      module->members.front().key = "main";
    }
    return module;
  }

  void escape(const Site&, const script::Unknown& cause) override { doubt(cause.error()); }

  Value method(const Call& call) override {
    const std::string_view name = call.callee.text();
    if (among(name, "show seed enter_postproc remove_rv")) {
      return {};
    }
    if (among(name, "get get_sref fork_seed can_decompose_padding")) {
      // NOLINTNEXTLINE(bugprone-parent-virtual-call): a module's answer would be wrong here.
      return Object::method(call);
    }
    if (name == "copy") {
      Schedule* twin = call.make<Schedule>(*this);
      return reading(call).unbuilt.emplace_back(twin);
    }
    try {
      return name == "work_on" ? (work_on(call, call.text(call.get(0, "func_name"))), Value())
                               : add_step(call);
    } catch (const ir::Unsupported& error) {
      doubt(error);
      throw;
    }
  }

private:
  void work_on(const Site& site, ir::Name name) {
    const Member* member = find(name);
    const size_t chosen = member ? member - members.data() : 0;
    if ((!counts_ || chosen != current_) && member && member->function && !member->is_graph) {
      site.interpreter.spend(member->function.size() / 16, site.span);
      counts_.emplace(member->recipe.schedule.empty() ? member->function : ir::none());
    }
    current_ = chosen;
  }

  /// The steps so far remain a case; those that follow would mean something else.
  void doubt(const ir::Unsupported& error) {
    if (!is_lost_ && !members.empty()) {
      members[current_].doubts.push_back(error);
    }
    is_lost_ = true;
  }

  Value add_step(Call call) {
    const ir::Name primitive = script::primitive_named(call.callee.text());
    if (primitive.empty()) {
      call.decline("the schedule primitive " + call.callee.string());
    }
    if (primitive.text() == "get_sblock") {
      if (const Value* function = call.find(1, "func_name")) {
        work_on(call, call.text(*function));
      }
      call.positional = {call.get(0, "name")};
      call.keywords.clear();
    }
    if (call.interpreter.doubt()) {
      throw call.interpreter.doubt()->error();
    }
    if (is_lost_ || !counts_ || !members[current_].recipe.passes.empty()) {
      call.decline("a schedule step on a graph, after a pass, or after one that is not known");
    }
    std::vector<ir::Step>& steps = members[current_].recipe.schedule;
    steps.push_back(make_step(call, primitive));
    steps.back().result = "v" + std::to_string(steps.size() - 1);
    return result_of(call, steps.back());
  }

  Value result_of(const Call& call, const ir::Step& step) {
    const std::string_view name = step.name.text();
    const Value* subject = call.find(0, name == "get_loops" ? "block" : "loop");
    const StepResult* earlier = subject ? as<StepResult>(*subject) : nullptr;
    const ir::Name block = !among(name, "get_sblock get_loops split fuse") || !subject ? ir::Name()
                           : earlier ? earlier->block
                                     : script::text_of(*subject);
    std::optional<int64_t> length = name == "get_loops" ? counts_->of(block) : std::nullopt;
    if (name == "split") {
      length = std::ssize(call.items(call.get(1, "factors")));
    } else if (among(name, "sample_perfect_tile sample_partitioned_tile")) {
      length = call.integer(call.get(1, "n"));
    }
    counts_->follow(name, block, name == "split" ? *length - 1 : 1 - std::ssize(call.positional));
    return call.make<StepResult>(ir::variable(step.result, ir::kHandle), block, length);
  }

  size_t current_ = 0;
  std::optional<LoopCounts> counts_;
  bool is_lost_ = false;
};

ir::Node index_map(const Site& site, script::UserFunction& function, ir::Type type) {
  ir::Nodes variables;
  for (const script::Syntax& parameter : function.parameters()) {
    if (!parameter.is(script::Form::Parameter)) {
      site.decline("an index map over any number of indices");
    }
    variables.push_back(ir::variable(parameter.name, type));
  }
  const Value result =
      site.interpreter.call(&function, {variables.begin(), variables.end()}, site.span);
  const ir::Node map(ir::Op::Lambda, {ir::list(variables), script::to_data(site, result)});
  // TVM chooses the indices' type; a trace shows it only in the literals.
  const bool widens = type == ir::kInt32 && ir::any_node(map, [](const ir::Node& node) {
                        return node.is(ir::Op::IntConst) && node.type() == ir::kInt64;
                      });
  return widens ? index_map(site, function, ir::kInt64) : map;
}

Value call_schedule(const Call& call) {
  Schedule* schedule = call.make<Schedule>(call, take_members(call, call.get(0, "mod")));
  return reading(call).unbuilt.emplace_back(schedule);
}

} // namespace

ir::Node step_argument(const Site& site, const Value& value) {
  const script::Interpreter::Descent descent(site.interpreter, site.span, 8);
  if (const StepResult* result = as<StepResult>(value)) {
    return result->node;
  }
  if (auto* function = as<script::UserFunction>(value)) {
    return index_map(site, *function, ir::kInt32);
  }
  if (!as<script::Sequence>(value)) {
    return script::to_data(site, value);
  }
  ir::Nodes items;
  for (const Value& item : site.items(value)) {
    items.push_back(step_argument(site, item));
  }
  return ir::list(std::move(items));
}

ir::Step make_step(const Call& call, ir::Name name) {
  ir::Step step{
      name, step_argument(call, call.list(call.positional)).operands(), {}, {}, call.span};
  for (const auto& [keyword, value] : call.keywords) {
    step.keywords.push_back(ir::attr(keyword, step_argument(call, value)));
  }
  return step;
}

void add_schedule_calls(script::Library& library) {
  const script::Handler first = [](const Call& call) { return call.get(0, "mapping_function"); };
  library.aliases.insert(
      {{"tvm.s_tir", "tvm.tir"}, {"s_tir", "tvm.tir"}, {"tvm.tir.schedule", "tvm.tir"}});
  library.callees.insert({
      {"tvm.tir.Schedule", call_schedule},
      {"tvm.tir.IndexMap.from_func", first},
      {"T.index_map", first},
  });
}

} // namespace tirade::corpus
