# Each arm that is not chosen would pass the end of its buffer, or divide by zero.
@T.prim_func(s_tir=True)
def main(A: T.Buffer((5,), "int32"), B: T.Buffer((48,), "int32")):
    lane: T.let[T.int32x8] = T.Ramp(0, 1, 8)
    none: T.let[T.int32x8] = T.Broadcast(-1, 8)
    B[T.Ramp(0, 1, 8)] = T.if_then_else(lane < T.Broadcast(5, 8), A[T.Ramp(0, 1, 8)], none)
    B[T.Ramp(8, 1, 8)] = T.if_then_else(lane >= T.Broadcast(3, 8), none, A[T.Ramp(0, 2, 8)])
    B[T.Ramp(16, 1, 8)] = T.if_then_else(
        lane > T.Broadcast(0, 8),
        T.if_then_else(lane < T.Broadcast(5, 8), T.truncdiv(A[lane], lane), lane),
        none,
    )
    B[T.Ramp(24, 1, 8)] = T.if_then_else(lane > T.Broadcast(9, 8), T.Broadcast(A[5], 8), lane)
    for i in range(8):
        B[32 + i] = T.if_then_else(i < 5, T.if_then_else(i != 0, T.truncmod(A[i], i), 7), 9)
    B[T.Ramp(40, 1, 8)] = T.if_then_else(B[39] != 9, A[T.Ramp(0, 1, 8)], lane)
