# 3 by 3, with the padding inlined into vectors along the rows.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(
    X: T.Buffer((8, 32, 32), "float32"),
    W: T.Buffer((16, 8, 3, 3), "float32"),
    Y: T.Buffer((16, 32, 32), "float32"),
):
    T.func_attr({"tirx.noalias": True})
    P = T.sblock_alloc_buffer((8, 34, 34), "float32")
    for c, h, w in T.grid(8, 34, 34):
        with T.sblock("P"):
            vc, vh, vw = T.axis.remap("SSS", [c, h, w])
            P[vc, vh, vw] = T.if_then_else(
                1 <= vh and vh < 33 and 1 <= vw and vw < 33, X[vc, vh - 1, vw - 1], T.float32(0)
            )
    for o, h, w, c, r, s in T.grid(16, 32, 32, 8, 3, 3):
        with T.sblock("Y"):
            vo, vh, vw, vc, vr, vs = T.axis.remap("SSSRRR", [o, h, w, c, r, s])
            with T.init():
                Y[vo, vh, vw] = T.float32(0)
            Y[vo, vh, vw] = Y[vo, vh, vw] + P[vc, vh + vr, vw + vs] * W[vo, vc, vr, vs]


sch = tvm.s_tir.Schedule(main)
sch.compute_inline(sch.get_sblock("P"))
block = sch.get_sblock("Y")
o, h, w, c, r, s = sch.get_loops(block)
wo, wi = sch.split(w, [None, 8])
sch.reorder(o, h, wo, c, r, s, wi)
sch.vectorize(wi)
sch.decompose_reduction(block, c)

lib = tvm.compile(sch.mod, target="llvm")
