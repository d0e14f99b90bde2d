#include "compiler/codegen/operators.h"

// The 16-bit floats are converted by straight-line integer code. It vectorizes, it rounds alike on
// every CPU, and it leaves a shared library with no helper to find.
namespace tirade::codegen {
namespace {

constexpr int kMagnitudeMask32 = 0x7fffffff;
constexpr int kInfinity32 = 0x7f800000;
constexpr int kInfinity16 = 0x7c00;
constexpr int kQuietNan16 = 0x7e00;
constexpr int kLeastNormal16 = 0x0400;
/// float32 has this many more bits of fraction than float16, and this much more exponent bias.
constexpr int kExtraFractionBits = 13;
constexpr int kExtraBias = (127 - 15) << 23;

Value bits_of(Builder& builder, Value single) {
  return builder.convert(LLVMBitCast, single, ir::kUInt32);
}

Value single_of(Builder& builder, Value bits) {
  return builder.convert(LLVMBitCast, bits, ir::kFloat32);
}

LLVMTypeRef native_half_type(Builder& builder, int lanes) {
  LLVMTypeRef half = LLVMHalfTypeInContext(builder.module().context());
  return lanes == 1 ? half : LLVMVectorType(half, lanes);
}

/// Shifts right, rounding to the nearest, ties to even.
Value shift_rounding(Builder& builder, Value bits, int count) {
  Value is_odd = builder.binary(LLVMAnd, builder.binary(LLVMLShr, bits, count), 1);
  Value nearly_half = builder.binary(LLVMAdd, is_odd, (1 << (count - 1)) - 1);
  return builder.binary(LLVMLShr, builder.binary(LLVMAdd, bits, nearly_half), count);
}

Value widen_float16(Builder& builder, Value half) {
  Value bits = builder.resize(half, false, ir::kUInt32);
  Value sign = builder.binary(LLVMShl, builder.binary(LLVMAnd, bits, 0x8000), 16);
  Value magnitude = builder.binary(LLVMAnd, bits, 0x7fff);
  Value aligned = builder.binary(LLVMShl, magnitude, kExtraFractionBits);
  Value subnormal =
      builder.binary(LLVMFMul, builder.convert(LLVMSIToFP, magnitude, ir::kFloat32), 0x1p-24);
  Value result = builder.binary(LLVMAdd, aligned, kExtraBias);
  result = builder.select(builder.compare(LLVMIntSGE, magnitude, kInfinity16),
                          builder.binary(LLVMOr, aligned, kInfinity32), result);
  result = builder.select(builder.compare(LLVMIntSLT, magnitude, kLeastNormal16),
                          bits_of(builder, subnormal), result);
  return single_of(builder, builder.binary(LLVMOr, result, sign));
}

Value narrow_to_float16(Builder& builder, Value single) {
  Value bits = bits_of(builder, single);
  Value sign = builder.binary(LLVMAnd, builder.binary(LLVMLShr, bits, 16), 0x8000);
  Value magnitude = builder.binary(LLVMAnd, bits, kMagnitudeMask32);
  Value rebiased = builder.binary(LLVMSub, magnitude, kExtraBias);
  Value result = shift_rounding(builder, rebiased, kExtraFractionBits);
  result = builder.select(builder.compare(LLVMIntSGT, result, kInfinity16), kInfinity16, result);
  // The last place of 0.5 is worth the least subnormal float16, so this sum does the rounding.
  Value offset = builder.binary(LLVMFAdd, single_of(builder, magnitude), 0.5);
  Value subnormal = builder.binary(LLVMAnd, bits_of(builder, offset), 0xffff);
  Value is_subnormal = builder.compare(LLVMIntSLT, rebiased, kLeastNormal16 << kExtraFractionBits);
  result = builder.select(is_subnormal, subnormal, result);
  result = builder.select(builder.compare(LLVMIntSGT, magnitude, kInfinity32), kQuietNan16, result);
  return builder.resize(builder.binary(LLVMOr, result, sign), false, ir::kUInt16);
}

Value narrow_to_bfloat16(Builder& builder, Value single) {
  Value bits = bits_of(builder, single);
  Value quiet_nan = builder.binary(LLVMOr, builder.binary(LLVMLShr, bits, 16), 0x40);
  Value result = builder.select(builder.compare(LLVMRealUNO, single, single), quiet_nan,
                                shift_rounding(builder, bits, 16));
  return builder.resize(result, false, ir::kUInt16);
}

Value widen_to_single(Builder& builder, Value half, ir::Type from, Tuning tuning) {
  if (from == ir::kBFloat16) {
    return single_of(builder,
                     builder.binary(LLVMShl, builder.resize(half, false, ir::kUInt32), 16));
  }
  if (!tuning.converts_float16) {
    return widen_float16(builder, half);
  }
  Value native =
      LLVMBuildBitCast(builder.get(), half, native_half_type(builder, lanes_of(half)), "");
  return builder.convert(LLVMFPExt, native, ir::kFloat32);
}

Value narrow_from_single(Builder& builder, Value single, ir::Type to, Tuning tuning) {
  if (to == ir::kBFloat16) {
    return narrow_to_bfloat16(builder, single);
  }
  if (!tuning.converts_float16) {
    return narrow_to_float16(builder, single);
  }
  Value native =
      LLVMBuildFPTrunc(builder.get(), single, native_half_type(builder, lanes_of(single)), "");
  return builder.convert(LLVMBitCast, native, ir::kUInt16);
}

// Rounding twice to the nearest can miss the nearest. It cannot if the first step rounds "to odd":
// toward zero, with the last bit set where anything was lost.

Value single_rounded_to_odd(Builder& builder, Value wide) {
  Value nearest = builder.convert(LLVMFPTrunc, wide, ir::kFloat32);
  Value kept = builder.intrinsic("llvm.fabs", {builder.convert(LLVMFPExt, nearest, ir::kFloat64)});
  Value exact = builder.intrinsic("llvm.fabs", {wide});
  const auto one_if = [&](LLVMRealPredicate predicate) {
    return builder.resize(builder.compare(predicate, kept, exact), false, ir::kUInt32);
  };
  Value toward_zero = builder.binary(LLVMSub, bits_of(builder, nearest), one_if(LLVMRealOGT));
  return single_of(builder, builder.binary(LLVMOr, toward_zero, one_if(LLVMRealONE)));
}

/// A 64-bit integer that float64 holds exactly.
Value integer_rounded_to_odd(Builder& builder, Value integer, bool is_signed) {
  constexpr int64_t kExactLimit = int64_t{1} << 53;
  constexpr int kLostBits = 0x7ff;
  Value carried = builder.binary(LLVMAdd, builder.binary(LLVMAnd, integer, kLostBits), kLostBits);
  Value odd = builder.binary(LLVMAnd, builder.binary(LLVMOr, integer, carried), ~kLostBits);
  Value is_large = is_signed
                       ? builder.compare(LLVMIntUGT, builder.binary(LLVMAdd, integer, kExactLimit),
                                         2 * kExactLimit)
                       : builder.compare(LLVMIntUGT, integer, kExactLimit);
  return builder.select(is_large, odd, integer);
}

/// A float32 that rounds to `to` as the value itself does.
Value single_for_narrowing(Builder& builder, Value value, ir::Type from, ir::Type to,
                           Tuning tuning) {
  // An integer that float32 must round is far past the range of float16.
  if (from == ir::kFloat32 || from.bits <= 16 || (from.is_integer() && to == ir::kFloat16)) {
    return cast_value(builder, value, from, ir::kFloat32, tuning);
  }
  if (from.is_integer() && from.bits == 64) {
    value = integer_rounded_to_odd(builder, value, from.is_signed());
  }
  return single_rounded_to_odd(builder, cast_value(builder, value, from, ir::kFloat64, tuning));
}

bool is_half(ir::Type type) { return type.is_float() && type.bits == 16; }

} // namespace

Value cast_value(Builder& builder, Value value, ir::Type from, ir::Type to, Tuning tuning) {
  from = from.element();
  to = to.element();
  if (from == to) {
    return value;
  }
  if (is_half(from)) {
    return cast_value(builder, widen_to_single(builder, value, from, tuning), ir::kFloat32, to,
                      tuning);
  }
  if (is_half(to)) {
    return narrow_from_single(builder, single_for_narrowing(builder, value, from, to, tuning), to,
                              tuning);
  }
  if (to.is_bool()) {
    return from.is_float() ? builder.compare(LLVMRealUNE, value, 0)
                           : builder.compare(LLVMIntNE, value, 0);
  }
  if (from.is_float() && to.is_float()) {
    return builder.convert(to.bits > from.bits ? LLVMFPExt : LLVMFPTrunc, value, to);
  }
  if (from.is_float()) {
    return builder.convert(to.is_signed() ? LLVMFPToSI : LLVMFPToUI, value, to);
  }
  if (to.is_float() && from.bits < 32) {
    // The fast instruction selector knows only this form.
    return builder.convert(LLVMSIToFP, builder.resize(value, from.is_signed(), ir::kInt32), to);
  }
  if (to.is_float()) {
    return builder.convert(from.is_signed() ? LLVMSIToFP : LLVMUIToFP, value, to);
  }
  return builder.resize(value, from.is_signed(), to);
}

Value to_stored(Builder& builder, Value value, ir::Type type) {
  return type.is_bool() ? builder.resize(value, false, ir::kUInt8) : value;
}

Value from_stored(Builder& builder, Value stored, ir::Type type) {
  return type.is_bool() ? builder.compare(LLVMIntNE, stored, 0) : stored;
}

} // namespace tirade::codegen
