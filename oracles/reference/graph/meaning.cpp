#include "oracles/reference/graph/meaning.h"

#include <numeric>
#include <unordered_map>

namespace tirade::reference::graph {
namespace {

std::unordered_map<ir::Name, Meaning> all_meanings() {
  std::unordered_map<ir::Name, Meaning> table;
  for (const auto meanings :
       {elementwise_meanings, creation_meanings, layout_meanings, indexing_meanings,
        reduction_meanings, ordering_meanings, contraction_meanings, normalization_meanings,
        window_meanings, sampling_meanings}) {
    for (const Meaning& meaning : meanings()) {
      table.emplace(meaning.name, meaning);
    }
  }
  return table;
}

} // namespace

const Meaning* find_meaning(ir::Name name) {
  static const std::unordered_map<ir::Name, Meaning> table = all_meanings();
  const auto found = table.find(name);
  return found == table.end() ? nullptr : &found->second;
}

Shape Use::shape(size_t position) const {
  Shape extents;
  for (const Value& value : tensor(position).values) {
    run.rely_on(value, "a shape");
    extents.push_back(value.bits);
  }
  return extents;
}

Axes Use::axes(std::string_view parameter, size_t rank) const {
  if ((*this)[parameter].is(ir::Op::IntConst)) {
    return {axis(parameter, rank)};
  }
  Axes found(has(parameter) ? 0 : rank);
  std::iota(found.begin(), found.end(), 0);
  for (const int64_t written : integers(parameter)) {
    found.push_back(modulo(written, static_cast<int64_t>(rank)));
  }
  return found;
}

double Use::scalar(std::string_view parameter) const {
  const ir::Node& node = (*this)[parameter];
  return node.is(ir::Op::FloatConst) ? node.real()
                                     : Number{&run, node.type(), {node.integer()}}.center();
}

Number Use::literal(std::string_view parameter, ir::Type dtype) const {
  const ir::Node& node = (*this)[parameter];
  return node.is(ir::Op::FloatConst) ? Number{&run, dtype}.attribute(node.real())
                                     : Number{&run, node.type(), {node.integer()}}.as(dtype);
}

Numbers numbers_at(const Use& use, const Array& array, const Places& places) {
  Numbers numbers;
  numbers.reserve(places.size());
  for (const size_t place : places) {
    numbers.push_back(use.number(array, place));
  }
  return numbers;
}

Number fold(ir::Op op, const Numbers& numbers) {
  Number result = numbers.front();
  for (const Number& number : std::span(numbers).subspan(1)) {
    result = compute(op, result, number);
  }
  return result;
}

int64_t integer_value(Run& run, const ir::Node& expression,
                      const std::function<int64_t(ir::Name)>& variable) {
  if (expression.is(ir::Op::IntConst) || expression.is(ir::Op::Var)) {
    return expression.is(ir::Op::Var) ? variable(expression.name()) : expression.integer();
  }
  const auto operand = [&](size_t position) {
    if (expression[position].type().is_float()) {
      run.stop(Status::Unknown, "unknown operation", "a float among symbolic extents");
    }
    return Number{
        &run, expression[position].type(), {integer_value(run, expression[position], variable)}};
  };
  const ir::Op op = expression.op();
  if (op == ir::Op::Cast) {
    return operand(0).as(expression.type()).value.bits;
  }
  if (op == ir::Op::Select || op == ir::Op::IfThenElse) {
    return operand(operand(0).value.bits != 0 ? 1 : 2).value.bits;
  }
  if (op < ir::Op::Add || (op > ir::Op::Shr && op != ir::Op::Abs)) {
    run.stop(Status::Unknown, "unknown operation",
             std::string(ir::info(op).name) + " among symbolic extents");
  }
  return compute(op, operand(0), operand(expression.operands().size() - 1)).value.bits;
}

} // namespace tirade::reference::graph
