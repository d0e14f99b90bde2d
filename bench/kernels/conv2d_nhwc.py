# 3 by 3, padded, with a register tile over columns and channels.
import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(
    X: T.Buffer((28, 28, 32), "float32"),
    W: T.Buffer((3, 3, 32, 64), "float32"),
    Y: T.Buffer((28, 28, 64), "float32"),
):
    T.func_attr({"tirx.noalias": True})
    P = T.sblock_alloc_buffer((30, 30, 32), "float32")
    for h, w, c in T.grid(30, 30, 32):
        with T.sblock("P"):
            vh, vw, vc = T.axis.remap("SSS", [h, w, c])
            P[vh, vw, vc] = T.if_then_else(
                1 <= vh and vh < 29 and 1 <= vw and vw < 29, X[vh - 1, vw - 1, vc], T.float32(0)
            )
    for h, w, o, r, s, c in T.grid(28, 28, 64, 3, 3, 32):
        with T.sblock("Y"):
            vh, vw, vo, vr, vs, vc = T.axis.remap("SSSRRR", [h, w, o, r, s, c])
            with T.init():
                Y[vh, vw, vo] = T.float32(0)
            Y[vh, vw, vo] = Y[vh, vw, vo] + P[vh + vr, vw + vs, vc] * W[vr, vs, vc, vo]


sch = tvm.s_tir.Schedule(main)
block = sch.get_sblock("Y")
tile = sch.cache_write(block, 0, "global")
h, w, o, r, s, c = sch.get_loops(block)
wo, wi = sch.split(w, [None, 4])
oo, oi = sch.split(o, [None, 16])
sch.reorder(h, wo, oo, r, s, c, wi, oi)
sch.reverse_compute_at(tile, oo)
padding = sch.get_sblock("P")
sch.compute_at(padding, h)
sch.vectorize(sch.get_loops(padding)[-1])
sch.vectorize(sch.get_loops(tile)[-1])
sch.unroll(wi)
sch.vectorize(oi)
sch.decompose_reduction(block, r)

lib = tvm.compile(sch.mod, target="llvm")
