#include "compiler/script/python/interpreter.h"

#include <fmt/core.h>

namespace tirade::script {
namespace {

class BoundMethod : public Object {
public:
  BoundMethod(Object& owner, ir::Name name) : owner_(owner), name_(name) {}
  std::string describe() const override {
    return fmt::format("the attribute {} of {}", name_.text(), owner_.describe());
  }
  Value call(const Call& call) override {
    Call named = call;
    named.callee = name_;
    return owner_.method(named);
  }

private:
  Object& owner_;
  ir::Name name_;
};

} // namespace

Value Object::attribute(const Site& site, ir::Name name) {
  return site.make<BoundMethod>(*this, name);
}

Value Object::method(const Call& call) {
  call.decline(fmt::format("the method {} of {}", call.callee.text(), describe()));
}

Value Object::call(const Call& call) { call.decline("a call of " + describe()); }

Value Object::item(const Site& site, const Value&) { site.decline("indexing " + describe()); }

void Object::set_item(const Site& site, const Value&, const Value&) {
  site.decline("assigning into " + describe());
}

Values Object::items(const Site& site) { site.mismatch("a list", this); }

Values Object::unpack(const Site& site, size_t) { return items(site); }

Value Object::operate(const Site& site, std::string_view symbol, const Value&, const Value*) {
  site.mismatch(fmt::format("an operand of {}", symbol), this);
}

std::optional<Integer> as_integer(const Value& value) {
  if (const bool* flag = std::get_if<bool>(&value)) {
    return *flag ? 1 : 0;
  }
  const Integer* integer = std::get_if<Integer>(&value);
  return integer ? std::optional(*integer) : std::nullopt;
}

std::optional<double> as_real(const Value& value) {
  if (const std::optional<Integer> integer = as_integer(value)) {
    return static_cast<double>(*integer);
  }
  const double* real = std::get_if<double>(&value);
  return real ? std::optional(*real) : std::nullopt;
}

std::string_view text_of(const Value& value) {
  if (const Path* path = std::get_if<Path>(&value)) {
    return path->name.text();
  }
  const ir::Name* text = std::get_if<ir::Name>(&value);
  return text ? text->text() : std::string_view();
}

std::string describe(const Value& value) {
  if (const Object* object = as<Object>(value)) {
    return object->describe();
  }
  constexpr std::string_view kKinds[] = {"None",     "a bool", "an integer",   "a float",
                                         "a string", "",       "an expression"};
  return std::string(std::holds_alternative<Path>(value) ? text_of(value) : kKinds[value.index()]);
}

void Site::fail(const std::string& message) const {
  if (interpreter.strict) {
    throw ir::InputError(message, span);
  }
  decline(message);
}

void Site::decline(const std::string& what) const { throw ir::Unsupported(what, span); }

void Site::mismatch(std::string_view wanted, const Value& found) const {
  if (const Unknown* unknown = as<Unknown>(found)) {
    const Site origin{interpreter, unknown->span};
    unknown->is_undefined_name ? origin.fail(unknown->reason) : origin.decline(unknown->reason);
  }
  // These may be right in ways that we do not know.
  const ir::Node* node = std::get_if<ir::Node>(&found);
  if (node && node->is(ir::Op::Opaque)) {
    decline("T." + node->name().string());
  }
  if (std::holds_alternative<Path>(found) || as<BoundMethod>(found)) {
    decline(describe(found));
  }
  fail(fmt::format("expected {}, found {}", wanted, describe(found)));
}

int64_t Site::integer(const Value& value) const {
  const ir::Node* node = std::get_if<ir::Node>(&value);
  if (node && node->is(ir::Op::IntConst)) {
    return node->integer();
  }
  const std::optional<Integer> integer = as_integer(value);
  if (!integer || *integer != static_cast<int64_t>(*integer)) {
    mismatch("a constant integer of 64 bits", value);
  }
  return static_cast<int64_t>(*integer);
}

double Site::real(const Value& value) const {
  if (const ir::Node* node = std::get_if<ir::Node>(&value)) {
    return node->is(ir::Op::FloatConst) ? node->real() : static_cast<double>(integer(value));
  }
  const std::optional<double> real = as_real(value);
  if (!real) {
    mismatch("a number", value);
  }
  return *real;
}

ir::Name Site::text(const Value& value) const {
  if (!std::holds_alternative<ir::Name>(value)) {
    mismatch("a string", value);
  }
  return std::get<ir::Name>(value);
}

bool Site::truth(const Value& value) const {
  if (std::holds_alternative<ir::Node>(value)) {
    return real(value) != 0;
  }
  if (as<Unknown>(value) || std::holds_alternative<Path>(value)) {
    mismatch("a condition", value);
  }
  Object* object = as<Object>(value);
  return object ? object->truth(*this) : as_real(value).value_or(0) != 0 || !text_of(value).empty();
}

Values Site::items(const Value& value) const {
  if (const ir::Name* text = std::get_if<ir::Name>(&value)) {
    interpreter.spend(text->text().size(), span);
    Values characters;
    for (const char& character : text->text()) {
      characters.emplace_back(ir::Name(std::string_view(&character, 1)));
    }
    return characters;
  }
  return object<Object>(value, "a list").items(*this);
}

Values Site::one_or_many(const Value& value) const {
  return as<Sequence>(value) ? items(value) : Values{value};
}

Value Site::list(Values items) const { return make<Sequence>(std::move(items), false); }

Value Site::tuple(Values items) const { return make<Sequence>(std::move(items), true); }

Object* Site::adopt(std::unique_ptr<Object> object) const {
  return interpreter.adopt(std::move(object));
}

const Value* Call::find(size_t position, std::string_view keyword) const {
  const Value* found = position < positional.size() ? &positional[position] : nullptr;
  for (const auto& [name, value] : keywords) {
    found = name.text() == keyword ? &value : found;
  }
  return found && !is_none(*found) ? found : nullptr;
}

const Value& Call::get(size_t position, std::string_view keyword) const {
  const Value* found = find(position, keyword);
  if (!found) {
    fail(fmt::format("{} lacks its argument {}", callee.text(),
                     keyword.empty() ? std::to_string(position + 1) : std::string(keyword)));
  }
  return *found;
}

void Call::allow_keywords(std::string_view allowed) const {
  for (const auto& [name, value] : keywords) {
    if (!is_none(value) && !among(name.text(), allowed)) {
      decline(fmt::format("the argument {} of {}", name.text(), callee.text()));
    }
  }
}

std::string_view Call::last_name() const {
  return callee.text().substr(callee.text().rfind('.') + 1);
}

bool among(std::string_view word, std::string_view words) {
  for (size_t start = 0, stop = 0; stop != std::string_view::npos; start = stop + 1) {
    stop = words.find(' ', start);
    if (!word.empty() && words.substr(start, stop - start) == word) {
      return true;
    }
  }
  return false;
}

} // namespace tirade::script
