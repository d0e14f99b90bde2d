@T.prim_func(s_tir=True)
def main(a: T.handle, flag: T.bool, small: T.int8, B: T.Buffer((300,), "int32")):
    n = T.int64()
    A = T.match_buffer(a, (n,), "int32")
    Shared = T.alloc_buffer((1,), "int32")
    Shared[0] = T.Cast("int32", n)
    lanes: T.let[T.int32x3] = T.Ramp(T.Cast("int32", small), 2, 3)
    for i in T.parallel(2, 100):
        Own = T.alloc_buffer((20000,), "int32")
        Own[19999] = T.Select(flag, i, Shared[0])
        for j in range(n):
            Own[19999] = Own[19999] + T.truncmod(A[j], 100)
        B[T.Ramp(i * 3, 1, 3)] = lanes + T.Broadcast(Own[19999], 3)
    for i in T.parallel(5, T.truncmod(Shared[0], 3)):
        B[i] = -1
