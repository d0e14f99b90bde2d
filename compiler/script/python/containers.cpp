#include "compiler/script/python/interpreter.h"
#include "compiler/script/python/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace tirade::script {

int64_t position_within(const Site& site, const Value& index, int64_t length) {
  const int64_t position = site.integer(index);
  if (position < -length || position >= length) {
    site.fail(fmt::format("the index {} is outside {} items", position, length));
  }
  return position < 0 ? position + length : position;
}

Slice::Positions Slice::within(const Site& site, int64_t length) const {
  const int64_t stride =
      is_none(step) ? 1 : std::clamp(site.integer(step), -length - 1, length + 1);
  if (stride == 0) {
    site.fail("a slice's step cannot be zero");
  }
  const int64_t low = stride > 0 ? 0 : -1;
  const int64_t high = length + low;
  const auto bound = [&](const Value& value, int64_t omitted) {
    if (is_none(value)) {
      return omitted;
    }
    const int64_t position = site.integer(value);
    return std::clamp(position < 0 ? position + length : position, low, high);
  };
  const int64_t first = bound(start, stride > 0 ? low : high);
  const int64_t last = bound(stop, stride > 0 ? high : low);
  const int64_t count = (last - first + stride - (stride > 0 ? 1 : -1)) / stride;
  return {first, stride, std::max<int64_t>(count, 0)};
}

Value Sequence::method(const Call& call) {
  const std::string_view name = call.callee.text();
  if (name == "copy") {
    return call.list(items(call));
  }
  if (name == "reverse") {
    call.interpreter.spend(values.size(), call.span);
    std::ranges::reverse(values);
  } else if (name == "pop") {
    const Value index = call.positional.empty() ? Integer{-1} : call.positional.front();
    const auto taken = values.begin() + position_within(call, index, std::ssize(values));
    Value item = *taken;
    call.interpreter.spend(values.end() - taken, call.span);
    values.erase(taken);
    return item;
  } else if (name == "append" || name == "extend") {
    const Values added = name == "append" ? call.positional : call.items(call.get(0));
    values.insert(values.end(), added.begin(), added.end());
  } else {
    // Whatever the method does, the items are no longer known.
    Unknown* cause = call.make<Unknown>(fmt::format("the method {} of a list", name), call.span);
    if (!is_tuple && !among(name, "index count")) {
      call.interpreter.spend(values.size(), call.span);
      std::ranges::fill(values, cause);
    }
    return cause;
  }
  return {};
}

Value Sequence::item(const Site& site, const Value& index) {
  const Slice* slice = as<Slice>(index);
  if (!slice) {
    return values[position_within(site, index, std::ssize(values))];
  }
  const auto [first, step, count] = slice->within(site, std::ssize(values));
  site.interpreter.spend(count, site.span);
  Values chosen;
  for (int64_t taken = 0; taken < count; ++taken) {
    chosen.push_back(values[first + taken * step]);
  }
  return site.make<Sequence>(std::move(chosen), is_tuple);
}

void Sequence::set_item(const Site& site, const Value& index, const Value& value) {
  values[position_within(site, index, std::ssize(values))] = value;
}

Values Sequence::items(const Site& site) {
  site.interpreter.spend(values.size(), site.span);
  return values;
}

Value Sequence::operate(const Site& site, std::string_view symbol, const Value& left,
                        const Value* right) {
  if (!right || (symbol != "+" && symbol != "*")) {
    return Object::operate(site, symbol, left, right);
  }
  Values result;
  const auto append = [&](const Values& more) {
    result.insert(result.end(), more.begin(), more.end());
  };
  if (symbol == "+") {
    append(site.items(left));
    append(site.items(*right));
  } else {
    const int64_t times = site.integer(as<Sequence>(left) == this ? *right : left);
    for (int64_t time = 0; time < times && !values.empty(); ++time) {
      append(items(site));
    }
  }
  return site.make<Sequence>(std::move(result), is_tuple);
}

void Sequence::escape(const Site& site, const Unknown& cause) {
  for (const Value& value : values) {
    site.interpreter.escape(site, value, cause);
  }
}

Value* Dictionary::find(const Site& site, const Value& key) {
  site.interpreter.spend(entries.size() / 8, site.span);
  for (auto& [candidate, value] : entries) {
    if (candidate == key) {
      return &value;
    }
  }
  return nullptr;
}

Value Dictionary::method(const Call& call) {
  const std::string_view name = call.callee.text();
  if (name == "get") {
    const Value* found = find(call, call.get(0));
    return found ? *found : call.positional.size() > 1 ? call.positional[1] : Value();
  }
  if (name == "update") {
    for (const auto& [key, value] :
         std::vector(call.object<Dictionary>(call.get(0), "a dictionary").entries)) {
      set_item(call, key, value);
    }
    return {};
  }
  if (!among(name, "keys values items")) {
    return Object::method(call);
  }
  call.interpreter.spend(entries.size(), call.span);
  Values result;
  for (const auto& [key, value] : entries) {
    result.push_back(name == "keys" ? key : name == "values" ? value : call.tuple({key, value}));
  }
  return call.list(std::move(result));
}

Value Dictionary::item(const Site& site, const Value& key) {
  const Value* found = find(site, key);
  if (!found) {
    site.mismatch("a key of the dictionary", key);
  }
  return *found;
}

void Dictionary::set_item(const Site& site, const Value& key, const Value& value) {
  if (Value* found = find(site, key)) {
    *found = value;
  } else {
    entries.emplace_back(key, value);
  }
}

Values Dictionary::items(const Site& site) { return site.items(method({site, "keys"})); }

bool equal(const Site& site, const Value& left, const Value& right) {
  const Interpreter::Descent descent(site.interpreter, site.span);
  const Sequence* first = as<Sequence>(left);
  const Sequence* second = as<Sequence>(right);
  if (first && second) {
    return std::ranges::equal(first->values, second->values,
                              [&](const Value& a, const Value& b) { return equal(site, a, b); });
  }
  if (as_real(left) && as_real(right)) {
    return as_integer(left) && as_integer(right) ? as_integer(left) == as_integer(right)
                                                 : as_real(left) == as_real(right);
  }
  for (const Value* operand : {&left, &right}) {
    if (left != right && (as<Unknown>(*operand) || std::holds_alternative<Path>(*operand))) {
      site.mismatch("a value", *operand);
    }
  }
  return left == right;
}

std::string to_text(const Site& site, const Value& value) {
  const Interpreter::Descent descent(site.interpreter, site.span);
  if (const Sequence* sequence = as<Sequence>(value)) {
    std::vector<std::string> items;
    for (const Value& item : sequence->values) {
      const bool is_text = std::holds_alternative<ir::Name>(item);
      items.push_back(is_text ? quote(to_text(site, item)) : to_text(site, item));
    }
    return sequence->is_tuple ? tuple_literal(items) : "[" + join(items) + "]";
  }
  if (const double* real = std::get_if<double>(&value)) {
    return std::isfinite(*real) ? real_literal(*real) : fmt::format("{}", *real);
  }
  if (const Integer* integer = std::get_if<Integer>(&value)) {
    return fmt::format("{}", *integer);
  }
  if (const bool* flag = std::get_if<bool>(&value)) {
    return *flag ? "True" : "False";
  }
  site.interpreter.spend(text_of(value).size() / 8, site.span);
  return is_none(value) ? "None" : site.text(value).string();
}

} // namespace tirade::script
