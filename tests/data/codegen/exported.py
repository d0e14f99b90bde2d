@T.prim_func(s_tir=True)
def scale(a: T.handle, factor: T.float64, negate: T.bool, b: T.handle):
    n = T.int32()
    A = T.match_buffer(a, (n,), "float32")
    B = T.match_buffer(b, (n,), "float16")
    Roots = T.alloc_buffer((n,), "float64")
    for i in T.parallel(n):
        assert A[i] >= T.float32(0), "negative input"
        Roots[i] = T.pow(T.Cast("float64", A[i]), T.float64(0.5))
    for i in T.parallel(n):
        B[i] = T.Cast("float16", Roots[i] * T.Select(negate, T.float64(0) - factor, factor))
