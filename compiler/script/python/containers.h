#pragma once

#include "compiler/script/python/value.h"

namespace tirade::script {

/// A list or a tuple.
class Sequence : public Object {
public:
  Sequence(Values items, bool tuple) : values(std::move(items)), is_tuple(tuple) {}
  std::string describe() const override { return is_tuple ? "a tuple" : "a list"; }
  Value method(const Call& call) override;
  Value item(const Site& site, const Value& index) override;
  void set_item(const Site& site, const Value& index, const Value& value) override;
  Values items(const Site& site) override;
  Value operate(const Site& site, std::string_view symbol, const Value& left,
                const Value* right) override;
  bool truth(const Site&) override { return !values.empty(); }
  void escape(const Site& site, const Unknown& cause) override;

  Values values;
  bool is_tuple;
};

class Dictionary : public Object {
public:
  std::string describe() const override { return "a dictionary"; }
  Value method(const Call& call) override;
  Value item(const Site& site, const Value& key) override;
  void set_item(const Site& site, const Value& key, const Value& value) override;
  Values items(const Site& site) override;
  bool truth(const Site&) override { return !entries.empty(); }
  Value* find(const Site& site, const Value& key);

  std::vector<std::pair<Value, Value>> entries;
};

class Slice : public Object {
public:
  Slice(Value from, Value to, Value by)
      : start(std::move(from)), stop(std::move(to)), step(std::move(by)) {}
  std::string describe() const override { return "a slice"; }

  struct Positions {
    int64_t first, step, count;
  };
  /// What the slice selects from that many items.
  Positions within(const Site& site, int64_t length) const;

  Value start, stop, step;
};

/// The position that an index, perhaps negative, stands for.
int64_t position_within(const Site& site, const Value& index, int64_t length);

/// Python's `==`, for everything but TIR expressions and arrays.
bool equal(const Site& site, const Value& left, const Value& right);

/// Python's `str`, for strings, numbers and tuples of them.
std::string to_text(const Site& site, const Value& value);

} // namespace tirade::script
