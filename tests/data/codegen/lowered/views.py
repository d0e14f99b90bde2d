@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 6), "int32"), B: T.Buffer((48,), "uint8"), C: T.Buffer((3,), "int32x3")):
    T.func_attr({"tirx.noalias": True})
    Triples = T.decl_buffer((4,), "int32x3", data=A.data)
    Words = T.decl_buffer((12,), "int32", data=B.data)
    Flat = T.decl_buffer((12,), "int32", data=A.data)
    Words[T.Ramp(0, 1, 6)] = Triples[T.Ramp(3, -2, 2)]
    Words[T.Ramp(6, 1, 6)] = Triples[T.Ramp(1, 1, 2)]
    B[1] = T.uint8(9)
    Flat[11] = Words[0]
    C[2] = Triples[3]
    B[T.Ramp(8, 1, 8)] = T.reinterpret("uint8x8", Flat[T.Ramp(0, 1, 2)])
