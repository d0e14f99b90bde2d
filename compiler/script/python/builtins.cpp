#include "compiler/script/python/interpreter.h"
#include "compiler/script/tir/expressions.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

namespace tirade::script {
namespace {

Value ignore(const Call&) { return {}; }

Value first_argument(const Call& call) { return call.get(0); }

Value python_range(const Call& call) {
  const bool has_start = call.positional.size() > 1;
  const Integer stop = call.integer(call.get(has_start ? 1 : 0));
  const Integer step = call.find(2, {}) ? call.integer(call.get(2)) : 1;
  Values values;
  for (Integer at = has_start ? call.integer(call.get(0)) : 0; step > 0 ? at < stop : at > stop;
       at += step) {
    call.interpreter.spend(1, call.span);
    values.emplace_back(at);
  }
  return call.list(std::move(values));
}

Value python_sequence(const Call& call) {
  Values items = call.positional.empty() ? Values() : call.items(call.get(0));
  if (call.callee.text() == "reversed") {
    std::ranges::reverse(items);
  }
  return call.make<Sequence>(std::move(items), call.callee.text() == "tuple");
}

/// A dictionary among the pairs stands for its entries, as `**other` does in a display.
Value python_dict(const Call& call) {
  Dictionary* result = call.make<Dictionary>();
  for (const Value& entry : call.positional.empty() ? Values() : call.one_or_many(call.get(0))) {
    if (as<Dictionary>(entry)) {
      result->method({call, "update", {entry}});
    } else if (const Values pair = call.items(entry); pair.size() == 2) {
      result->set_item(call, pair[0], pair[1]);
    } else {
      call.mismatch("a key and a value", entry);
    }
  }
  for (const auto& [key, value] : call.keywords) {
    result->set_item(call, key, value);
  }
  return result;
}

Value python_zip(const Call& call) {
  std::vector<Values> columns;
  size_t rows = call.positional.empty() ? 0 : ~size_t{0};
  for (const Value& column : call.positional) {
    rows = std::min(rows, columns.emplace_back(call.items(column)).size());
  }
  Values result;
  for (size_t row = 0; row < rows; ++row) {
    Values items;
    for (const Values& column : columns) {
      items.push_back(column[row]);
    }
    result.push_back(call.tuple(std::move(items)));
  }
  return call.list(std::move(result));
}

Value python_enumerate(const Call& call) {
  Integer position = call.find(1, "start") ? call.integer(call.get(1, "start")) : 0;
  Values items = call.items(call.get(0));
  for (Value& item : items) {
    item = call.tuple({position++, item});
  }
  return call.list(std::move(items));
}

Value python_map(const Call& call) {
  Values rows = call.items(
      python_zip({call,
                  "zip",
                  {call.positional.begin() + (call.find(0, {}) ? 1 : 0), call.positional.end()}}));
  for (Value& row : rows) {
    row = call.interpreter.call(call.get(0), call.items(row), call.span);
  }
  return call.list(std::move(rows));
}

Value python_float(const Call& call) {
  if (!std::holds_alternative<ir::Name>(call.get(0))) {
    return call.real(call.get(0));
  }
  const std::string text = to_text(call, call.get(0));
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') {
    call.fail("the string is not a number");
  }
  return value;
}

/// `int`, and the functions of `math` that round to one.
Value python_int(const Call& call) {
  if (const std::optional<Integer> integer = as_integer(call.get(0))) {
    return *integer;
  }
  const double real = std::get<double>(python_float(call));
  if (!(std::abs(real) < 0x1p126) || call.positional.size() > 1) {
    call.fail("the number cannot be made an integer");
  }
  const std::string_view name = call.last_name();
  return static_cast<Integer>(name == "ceil"    ? std::ceil(real)
                              : name == "floor" ? std::floor(real)
                              : name == "round" ? std::nearbyint(real)
                                                : real);
}

Value python_extremum(const Call& call) {
  call.allow_keywords("");
  const Values values = call.positional.size() == 1 ? call.items(call.get(0)) : call.positional;
  if (values.empty()) {
    call.fail("there is nothing to choose from");
  }
  Value best = values.front();
  for (const Value& value : values) {
    best = call.truth(operate(call, call.last_name() == "min" ? "<" : ">", value, &best)) ? value
                                                                                          : best;
  }
  return best;
}

/// `sum` and `math.prod`.
Value python_total(const Call& call) {
  const bool adds = call.last_name() == "sum";
  Value total = call.find(1, "start") ? call.get(1, "start") : Integer{adds ? 0 : 1};
  const Values values = call.items(call.get(0));
  for (const Value& value : values) {
    total = operate(call, adds ? "+" : "*", total, &value);
    if (values.size() > kMaxDepth && is_expression(call, total)) {
      call.decline("a sum of so many expressions");
    }
  }
  return total;
}

Value python_abs(const Call& call) {
  const Value zero = Integer{0};
  const bool negative = call.truth(operate(call, "<", call.get(0), &zero));
  return negative ? operate(call, "-", call.get(0), nullptr) : call.get(0);
}

Value python_math(const Call& call) {
  using Function = double (*)(double);
  constexpr std::pair<std::string_view, Function> kFunctions[] = {
      {"sqrt", std::sqrt}, {"exp", std::exp}, {"log", std::log},  {"log2", std::log2},
      {"sin", std::sin},   {"cos", std::cos}, {"tanh", std::tanh}};
  for (const auto& [name, function] : kFunctions) {
    if (name == call.last_name() && call.positional.size() == 1) {
      return function(call.real(call.get(0)));
    }
  }
  call.decline("the call of " + call.callee.string());
}

Value python_replace(const Call& call) {
  const std::string_view text = call.text(call.get(0)).text();
  const std::string_view from = call.text(call.get(1)).text();
  if (from.empty() || call.positional.size() != 3) {
    call.decline("this form of replace");
  }
  std::string result;
  size_t start = 0;
  call.interpreter.spend(text.size() / 8, call.span);
  for (size_t at = 0; (at = text.find(from, start)) != std::string::npos;
       start = at + from.size()) {
    result.append(text.substr(start, at - start)).append(to_text(call, call.get(2)));
  }
  return ir::Name(result.append(text.substr(start)));
}

Value python_setitem(const Call& call) {
  if (const Unknown* doubt = call.interpreter.doubt()) {
    throw doubt->error();
  }
  call.object<Object>(call.get(0), "a list").set_item(call, call.positional[1], call.positional[2]);
  return {};
}

/// Keeps the first set of values, since one failing case is enough to read.
Value pytest_parametrize(const Call& call) {
  if (!call.find(2, {})) {
    return partial(call);
  }
  std::vector<ir::Name> names;
  for (const Value& group : call.one_or_many(call.get(0))) {
    std::string text = to_text(call, group) + ",";
    std::erase(text, ' ');
    for (size_t start = 0, stop = 0; start < text.size(); start = stop + 1) {
      stop = text.find(',', start);
      names.emplace_back(text.substr(start, stop - start));
    }
  }
  const Value first = call.interpreter.item(call, call.get(1), Integer{0});
  const Values values = names.size() == 1 ? Values{first} : call.items(first);
  for (size_t index = 0; index < std::min(names.size(), values.size()); ++index) {
    call.object<UserFunction>(call.get(2), "a test")
        .presets.emplace_back(names[index], values[index]);
  }
  return call.get(2);
}

} // namespace

const Library& builtin_library() {
  static const Library library{
      .callees =
          {
              {"range", python_range},
              {"list", python_sequence},
              {"tuple", python_sequence},
              {"reversed", python_sequence},
              {"dict", python_dict},
              {"zip", python_zip},
              {"enumerate", python_enumerate},
              {"map", python_map},
              {"float", python_float},
              {"int", python_int},
              {"round", python_int},
              {"math.floor", python_int},
              {"math.ceil", python_int},
              {"min", python_extremum},
              {"max", python_extremum},
              {"sum", python_total},
              {"math.prod", python_total},
              {"abs", python_abs},
              {"math.*", python_math},
              {"bool", [](const Call& c) -> Value { return c.find(0, {}) && c.truth(c.get(0)); }},
              {"len", [](const Call& c) -> Value { return Integer(c.items(c.get(0)).size()); }},
              {"str", [](const Call& c) -> Value { return ir::Name(to_text(c, c.get(0))); }},
              {"str.replace", python_replace},
              // The lexer ignores blank lines and a common indentation.
              {"str.strip", first_argument},
              {"textwrap.dedent", first_argument},
              {"staticmethod", first_argument},
              {"pytest.mark.parametrize", pytest_parametrize},
              {"print", ignore},
              {"logging.*", ignore},
              // Statements, under names that no script can write.
              {"<assert>", ignore},
              {"<setitem>", python_setitem},
              {"<update>",
               [](const Call& c) {
                 return operate(c, c.text(c.get(0)).text(), c.get(1), &c.get(2));
               }},
          },
      .constants = {{"math.pi", std::numbers::pi},
                    {"math.e", std::numbers::e},
                    {"math.inf", HUGE_VAL},
                    {"math.nan", std::nan("")}},
  };
  return library;
}

} // namespace tirade::script
