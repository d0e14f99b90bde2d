#include "corpus/case_reading/array.h"

#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <utility>

// NumPy's random streams, bit for bit, so that a seeded report gets the inputs that its author had.
namespace tirade::corpus {

using script::among;
using script::Call;
using script::Integer;
using script::Value;

namespace {

using Wide = unsigned __int128;

/// The generator of `np.random.default_rng`: PCG64, seeded through a `SeedSequence`.
class Pcg64 {
public:
  explicit Pcg64(uint64_t seed) {
    uint32_t multiplier = 0x43b0d7e5;
    const auto hash = [&multiplier](uint32_t value, uint32_t step) {
      value ^= multiplier;
      value *= multiplier *= step;
      return value ^ value >> 16;
    };
    std::array<uint32_t, 4> pool = {static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)};
    for (uint32_t& word : pool) {
      word = hash(word, 0x931e8875);
    }
    for (const uint32_t& source : pool) {
      for (uint32_t& word : pool) {
        if (&word != &source) {
          word = 0xca01f9dd * word - 0x4973f715 * hash(source, 0x931e8875);
          word ^= word >> 16;
        }
      }
    }
    multiplier = 0x8b51f9dd;
    std::array<Wide, 2> halves = {};
    for (size_t word = 0; word < 8; ++word) {
      halves[word / 4] |= Wide{hash(pool[word % 4], 0x58f38ded)} << (32 * (word % 4 ^ 2));
    }
    increment_ = halves[1] << 1 | 1;
    state_ = increment_ + halves[0];
    next();
  }

  uint64_t next() {
    state_ = state_ * (Wide{0x2360ED051FC65DA4} << 64 | 0x4385DF649FCCF645) + increment_;
    return std::rotr(static_cast<uint64_t>(state_ >> 64 ^ state_), static_cast<int>(state_ >> 122));
  }

private:
  Wide state_, increment_;
};

/// A `RandomState`, or with `modern` a `Generator`. One that the script does not seed may give any
/// values, so it gets a fixed seed.
class RandomStream : public script::Object {
public:
  RandomStream() = default;
  RandomStream(const Call& call, bool modern) {
    const Value* given = call.find(0, "seed");
    const int64_t seed = given ? call.integer(*given) : 0;
    is_seeded_ = given != nullptr;
    twister_.seed(static_cast<uint32_t>(seed));
    if (modern) {
      modern_.emplace(seed);
    }
  }

  std::string describe() const override { return "a random generator"; }

  Value method(const Call& call) override {
    if (call.last_name() == "seed") {
      doubt_.emplace("this seed", call.span);
      *this = RandomStream(call, false);
      return {};
    }
    if (doubt_) {
      throw ir::Unsupported(*doubt_);
    }
    try {
      return draw(call);
    } catch (const ir::Unsupported& error) {
      // We have lost our place in the stream.
      doubt_ = is_seeded_ ? std::optional(error) : std::nullopt;
      throw;
    }
  }

private:
  uint32_t next32() {
    if (!modern_) {
      return twister_();
    }
    const uint64_t bits = spare_half_ ? *spare_half_ : modern_->next();
    spare_half_ = spare_half_ ? std::nullopt : std::optional<uint32_t>(bits >> 32);
    return static_cast<uint32_t>(bits);
  }

  uint64_t next64() {
    if (modern_) {
      return modern_->next();
    }
    const uint64_t high = next32();
    return high << 32 | next32();
  }

  double uniform() {
    if (modern_) {
      return static_cast<double>(next64() >> 11) * 0x1p-53;
    }
    const double high = next32() >> 5;
    return (high * 0x1p26 + (next32() >> 6)) * 0x1p-53;
  }

  /// The polar method, which makes two values at a time.
  double gaussian() {
    if (spare_gaussian_) {
      return *std::exchange(spare_gaussian_, std::nullopt);
    }
    for (;;) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      if (const double square = x * x + y * y; square < 1 && square != 0) {
        const double factor = std::sqrt(-2 * std::log(square) / square);
        spare_gaussian_ = factor * x;
        return factor * y;
      }
    }
  }

  /// Narrow draws share a 32-bit word, within one call.
  uint64_t bits(int width) {
    if (width == 64) {
      return next64();
    }
    word_ = bits_left_ == 0 ? next32() : word_ >> width;
    bits_left_ = (bits_left_ == 0 ? 32 : bits_left_) - width;
    return word_ & ((uint64_t{1} << width) - 1);
  }

  /// From 0 to `most`, by rejection: of masked bits, or in a `Generator` by Lemire's method.
  uint64_t bounded(uint64_t most, ir::Type type) {
    const int width = type.bits == 64 && most <= UINT32_MAX ? 32 : type.bits;
    const Wide values = Wide{1} << width;
    while (most > 0) {
      const uint64_t drawn = bits(width);
      const Wide scaled = drawn * (Wide{most} + 1);
      const uint64_t masked = drawn & UINT64_MAX >> std::countl_zero(most);
      if (modern_ ? scaled % values >= values % (Wide{most} + 1) : masked <= most) {
        return modern_ ? static_cast<uint64_t>(scaled >> width) : masked;
      }
    }
    return 0;
  }

  /// An array, or with no size one number.
  template <class Next>
  static Value fill(const Call& call, const Value* size, ir::Type type, const Next& next) {
    ir::Tensor values = new_tensor(call, type, size ? to_shape(call, *size) : Shape());
    for (size_t index = 0; index < values.size(); ++index) {
      set_element(values, index, next());
    }
    return size ? make_array(call, std::move(values)) : element(values, 0);
  }

  Value integers(const Call& call) {
    call.allow_keywords("low high size dtype endpoint");
    const auto bound = [&](const Value& value) {
      return script::as_integer(value) ? *script::as_integer(value) : call.integer(value);
    };
    const Value* high = call.find(1, "high");
    const Integer low = high ? bound(call.get(0, "low")) : 0;
    const Value* endpoint = call.find(4, "endpoint");
    const Integer most = bound(high ? *high : call.get(0, "low")) - low -
                         (endpoint && call.truth(*endpoint) ? 0 : 1);
    const ir::Type type = dtype_argument(call, 3, ir::kInt64);
    if (most < 0 || most >> type.bits != 0 || type.is_float()) {
      call.fail("this range of random integers");
    }
    bits_left_ = 0;
    return fill(call, call.find(2, "size"), type,
                [&] { return low + bounded(static_cast<uint64_t>(most), type); });
  }

  Value choice(const Call& call) {
    call.allow_keywords("a size");
    const bool counts = script::as_integer(call.get(0, "a")).has_value();
    const ir::Tensor pool =
        to_array(call, counts ? call.interpreter.call(script::Path{"np.arange"}, {call.get(0, "a")},
                                                      call.span)
                              : call.get(0, "a"))
            .values(call);
    if (pool.shape().size() != 1 || pool.size() == 0 || call.positional.size() > 2) {
      call.decline("this form of choice");
    }
    return fill(call, call.find(1, "size"), pool.type(),
                [&] { return element(pool, bounded(pool.size() - 1, ir::kInt64)); });
  }

  Value draw(const Call& call) {
    const std::string_view name = call.last_name();
    if (among(name, "randint integers choice")) {
      return name == "choice" ? choice(call) : integers(call);
    }
    const bool is_normal = among(name, "randn normal standard_normal");
    // A `Generator` takes normal values from tables that we do not have.
    if (is_normal ? modern_ && is_seeded_
                  : !among(name, "rand uniform random random_sample sample ranf")) {
      call.decline("the random function " + std::string(name));
    }
    call.allow_keywords("low high loc scale size dtype");
    const bool is_scaled = name == "uniform" || name == "normal";
    const Value* first = is_scaled ? call.find(0, is_normal ? "loc" : "low") : nullptr;
    const Value* second = is_scaled ? call.find(1, is_normal ? "scale" : "high") : nullptr;
    const double base = first ? call.real(*first) : 0;
    const double scale = (second ? call.real(*second) : 1) - (is_normal ? 0 : base);
    const Value extents = call.tuple(call.positional);
    const Value* size = !among(name, "rand randn") ? call.find(is_scaled ? 2 : 0, "size")
                        : call.positional.empty()  ? nullptr
                                                   : &extents;
    const ir::Type type =
        modern_ && !is_scaled ? dtype_argument(call, 1, ir::kFloat64) : ir::kFloat64;
    return fill(call, size, type, [&] {
      return base + scale * (is_normal              ? gaussian()
                             : type == ir::kFloat32 ? (next32() >> 8) * 0x1p-24
                                                    : uniform());
    });
  }

  std::mt19937 twister_;
  std::optional<Pcg64> modern_;
  std::optional<uint32_t> spare_half_;
  std::optional<double> spare_gaussian_;
  uint64_t word_ = 0;
  int bits_left_ = 0;
  bool is_seeded_ = false;
  std::optional<ir::Unsupported> doubt_;
};

Value new_stream(const Call& call) {
  call.interpreter.spend(sizeof(RandomStream) / 32, call.span);
  return call.make<RandomStream>(call, call.last_name() == "default_rng");
}

} // namespace

void add_random_calls(script::Library& library) {
  library.callees.insert({
      {"np.random.RandomState", new_stream},
      {"np.random.default_rng", new_stream},
      {"np.random.*",
       [](const Call& call) {
         call.interpreter.spend(call.last_name() == "seed" ? 50 : 0, call.span);
         return call.interpreter.state<RandomStream>().method(call);
       }},
  });
}

} // namespace tirade::corpus
