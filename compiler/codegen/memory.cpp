#include "compiler/codegen/memory.h"

#include "compiler/codegen/operators.h"

#include <numeric>

namespace tirade::codegen {
namespace {

/// Up to this many lanes at a constant stride go one by one, each at a fixed offset from the first.
/// That beats computing a vector of addresses.
constexpr int kMaxUnrolledLanes = 64;

class Accessor {
public:
  Accessor(Builder& builder, const Place& place)
      : builder_(builder), place_(place), lanes_(place.type.lanes),
        scalar_type_(builder.module().stored_type(place.type.element())),
        whole_type_(builder.module().stored_type(place.type)),
        alignment_(place.type.element().bytes()) {}

  Value load(Value mask) {
    if (is_dense()) {
      return mask ? masked_load("llvm.masked.load", address(place_.position, false), mask)
                  : plain_load(whole_type_, address(place_.position, true));
    }
    if (!mask && is_reversed()) {
      return reversed(plain_load(whole_type_, lane_address(lanes_ - 1)));
    }
    if (mask || !is_unrolled()) {
      return masked_load("llvm.masked.gather", every_address(), mask ? mask : every_lane());
    }
    Values scalars;
    for (int lane = 0; lane < lanes_; ++lane) {
      scalars.push_back(plain_load(scalar_type_, lane_address(lane)));
    }
    return builder_.from_lanes(scalars);
  }

  void store(Value value) {
    if (is_dense()) {
      plain_store(value, address(place_.position, true));
    } else if (is_reversed()) {
      plain_store(reversed(value), lane_address(lanes_ - 1));
    } else if (is_unrolled()) {
      for (int lane = 0; lane < lanes_; ++lane) {
        plain_store(builder_.lane(value, lane), lane_address(lane));
      }
    } else {
      Value addresses = every_address();
      classified(builder_.intrinsic("llvm.masked.scatter",
                                    {value, addresses, builder_.int32(alignment_), every_lane()},
                                    {whole_type_, LLVMTypeOf(addresses)}));
    }
  }

private:
  bool is_strided() const { return lanes_of(place_.position) == 1; }
  bool is_dense() const { return is_strided() && place_.stride == 1; }
  bool is_reversed() const { return is_strided() && place_.stride == -1; }
  bool is_unrolled() const { return is_strided() && lanes_ <= kMaxUnrolledLanes; }

  Value address(Value position, bool in_bounds) {
    const auto build = in_bounds ? LLVMBuildInBoundsGEP2 : LLVMBuildGEP2;
    return build(builder_.get(), scalar_type_, place_.buffer.value, &position, 1, "");
  }

  Value lane_address(int lane) {
    return address(builder_.binary(LLVMAdd, place_.position, lane * place_.stride), true);
  }

  Value every_address() {
    return address(
        is_strided() ? ramp_value(builder_, place_.position, builder_.int64(place_.stride), lanes_)
                     : place_.position,
        false);
  }

  Value every_lane() const {
    return LLVMConstAllOnes(builder_.module().type(ir::kBool.with_lanes(lanes_)));
  }

  Value reversed(Value vector) {
    std::vector<int> order(lanes_);
    std::iota(order.rbegin(), order.rend(), 0);
    return builder_.shuffle(vector, order);
  }

  Value classified(Value access) const {
    if (place_.buffer.alias_class) {
      LLVMSetMetadata(access, LLVMGetMDKindIDInContext(builder_.module().context(), "tbaa", 4),
                      place_.buffer.alias_class);
    }
    return access;
  }

  Value plain_load(LLVMTypeRef type, Value pointer) {
    Value access = LLVMBuildLoad2(builder_.get(), type, pointer, "");
    LLVMSetAlignment(access, alignment_);
    return classified(access);
  }

  void plain_store(Value value, Value pointer) {
    LLVMSetAlignment(classified(LLVMBuildStore(builder_.get(), value, pointer)), alignment_);
  }

  Value masked_load(std::string_view intrinsic, Value pointer, Value mask) {
    return classified(builder_.intrinsic(
        intrinsic, {pointer, builder_.int32(alignment_), mask, LLVMConstNull(whole_type_)},
        {whole_type_, LLVMTypeOf(pointer)}));
  }

  Builder& builder_;
  const Place& place_;
  int lanes_;
  LLVMTypeRef scalar_type_, whole_type_;
  unsigned alignment_;
};

} // namespace

Value load_from(Builder& builder, const Place& place, Value mask) {
  return from_stored(builder, Accessor(builder, place).load(mask), place.type);
}

void store_to(Builder& builder, const Place& place, Value value) {
  Accessor(builder, place).store(to_stored(builder, value, place.type));
}

// To LLVM each class is a type, and different types never overlap. Unlike `noalias` on parameters,
// that still holds in the outlined body of a parallel loop.
Value alias_class_named(Module& module, ir::Name name) {
  LLVMContextRef context = module.context();
  const auto node = [context](std::vector<LLVMMetadataRef> parts) {
    return LLVMMDNodeInContext2(context, parts.data(), parts.size());
  };
  const auto text = [context](std::string_view letters) {
    return LLVMMDStringInContext2(context, letters.data(), letters.size());
  };
  LLVMMetadataRef zero = LLVMValueAsMetadata(integer_constant(module.type(ir::kInt64), 0));
  LLVMMetadataRef type = node({text(name.text()), node({text("storage")}), zero});
  return LLVMMetadataAsValue(context, node({type, type, zero}));
}

Value ramp_value(Builder& builder, Value base, Value stride, int lanes) {
  Values counting;
  for (int lane = 0; lane < lanes; ++lane) {
    counting.push_back(integer_constant(LLVMTypeOf(base), lane));
  }
  Value steps = builder.binary(LLVMMul, builder.splat(stride, lanes),
                               LLVMConstVector(counting.data(), counting.size()));
  return builder.binary(LLVMAdd, builder.splat(base, lanes), steps);
}

} // namespace tirade::codegen
