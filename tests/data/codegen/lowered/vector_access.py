@T.prim_func(s_tir=True)
def main(A: T.Buffer((210,), "int16"), B: T.Buffer((300,), "int16"), C: T.Buffer((7,), "bool")):
    B[T.Ramp(0, 1, 7)] = A[T.Ramp(203, 1, 7)]
    B[T.Ramp(11, -1, 5)] = A[T.Ramp(0, 3, 5)]
    B[T.Ramp(12, 2, 4)] = A[T.Ramp(209, -1, 4)]
    B[T.Ramp(20, 1, 2)] = A[T.Ramp(9, 0, 2)]
    B[T.Ramp(30, 2, 70)] = A[T.Ramp(2, 3, 70)]
    picks: T.let[T.int32x8] = T.Cast("int32x8", A[T.Ramp(0, 1, 8)]) & T.Broadcast(127, 8)
    B[T.Ramp(187, -1, 8) * T.Broadcast(1, 8)] = A[picks]
    # An index that wraps between two lanes.
    B[T.Ramp(T.uint8(254), T.uint8(1), 4)] = A[T.Ramp(50, 1, 4)]
    B[T.Ramp(190, 1, 4)] = T.Shuffle([A[T.Ramp(0, 1, 3)], A[8], A[T.Ramp(5, 1, 2)]], [5, 3, 0, 0])
    B[194] = T.Shuffle([A[T.Ramp(0, 1, 3)]], [2])
    C[T.Ramp(0, 1, 7)] = C[T.Ramp(6, -1, 7)] != (A[T.Ramp(0, 1, 7)] > T.Broadcast(T.int16(0), 7))
    # Every lane is read before any is written, however the store is cut up.
    B[T.Ramp(31, 1, 7)] = B[T.Ramp(30, 1, 7)] ^ A[T.Ramp(0, 1, 7)]
