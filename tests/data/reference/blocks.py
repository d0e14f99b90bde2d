# case: a reduction with a guarded split, which declares its accumulator as written only
# given A 1 2 3 4 5 6
# given B 9 9
# gives B 6 15
@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 3), "int32"), B: T.Buffer((2,), "int32")):
    for k0, i, k1 in T.grid(2, 2, 2):
        with T.sblock("B"):
            vi = T.axis.spatial(2, i)
            vk = T.axis.reduce(3, k0 * 2 + k1)
            T.where(k0 * 2 + k1 < 3)
            T.reads(A[vi, 0:3])
            T.writes(B[vi])
            with T.init():
                B[vi] = 0
            B[vi] = B[vi] + A[vi, vk]

# case: a reduction that runs backwards
@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "int32"), B: T.Buffer((), "int32")):
    for k in range(4):
        with T.sblock("B"):
            vk = T.axis.reduce(4, 3 - k)
            with T.init():
                B[()] = 0
            B[()] = B[()] + A[vk]  # reduction skips its initial point

# case: a sum that is exact only in the order written
# given A 16777216 -16777216 1 1
# gives B ?
@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "float32"), B: T.Buffer((), "float32")):
    for k in range(4):
        with T.sblock("B"):
            vk = T.axis.reduce(4, k)
            with T.init():
                B[()] = T.float32(0)
            B[()] = B[()] + A[vk]

# case: a read outside the declared region
@T.prim_func(s_tir=True)
def main(A: T.Buffer((6,), "int32"), B: T.Buffer((4,), "int32")):
    for i in range(4):
        with T.sblock("B"):
            vi = T.axis.spatial(4, i)
            T.reads(A[vi : vi + 2])
            T.writes(B[vi])
            B[vi] = A[vi + 1] + A[vi + 2]  # access outside the declared region

# case: an inner block writes what the outer one does not declare
@T.prim_func(s_tir=True)
def main(B: T.Buffer((4,), "int32")):
    with T.sblock("outer"):
        T.reads(B[0:4])
        T.writes(B[0:3])
        for i in range(4):
            with T.sblock("B"):
                vi = T.axis.spatial(4, i)
                B[vi] = 1  # access outside the declared region

# case: a scan declared as spatial
@T.prim_func(s_tir=True)
def main(B: T.Buffer((5,), "int32")):
    for i in range(4):
        with T.sblock("B"):
            vi = T.axis.spatial(4, i)
            B[vi + 1] = B[vi] + 1  # dependent block instances

# case: a shift in place
@T.prim_func(s_tir=True)
def main(B: T.Buffer((5,), "int32")):
    for i in range(4):
        with T.sblock("B"):
            vi = T.axis.spatial(4, i)
            B[vi] = B[vi + 1]  # dependent block instances

# case: two points write one element
@T.prim_func(s_tir=True)
def main(B: T.Buffer((2,), "int32")):
    for i in range(4):
        with T.sblock("B"):
            vi = T.axis.spatial(4, i)
            B[vi // 2] = vi  # dependent block instances

# case: a producer recomputed under a parallel loop
# given A 1 2 3
# gives C 6 10
@T.prim_func(s_tir=True)
def main(A: T.Buffer((3,), "int32"), C: T.Buffer((2,), "int32")):
    B = T.sblock_alloc_buffer((3,), "int32")
    for i in T.parallel(2):
        for j in range(2):
            with T.sblock("B"):
                vi = T.axis.spatial(3, i + j)
                B[vi] = A[vi] * 2
        with T.sblock("C"):
            vi = T.axis.spatial(2, i)
            C[vi] = B[vi] + B[vi + 1]

# case: the same, but the temporary outlives the loop
@T.prim_func(s_tir=True)
def main(A: T.Buffer((3,), "int32")):
    B = T.sblock_alloc_buffer((3,), "int32")
    for i in T.parallel(2):
        for j in range(2):
            with T.sblock("B"):
                vi = T.axis.spatial(3, i + j)
                B[vi] = A[vi] * 2  # parallel race
    A[0] = B[0]

# case: a rolling buffer
# given A 1 2 3 4
# gives C 1 3 5 7
@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "int32"), C: T.Buffer((4,), "int32")):
    B = T.sblock_alloc_buffer((2,), "int32")
    for i in range(4):
        with T.sblock("B"):
            vi = T.axis.spatial(4, i)
            B[vi % 2] = A[vi]
        with T.sblock("C"):
            vi = T.axis.spatial(4, i)
            C[vi] = B[vi % 2] + T.if_then_else(vi > 0, B[(vi + 1) % 2], 0)

# case: a matched row, with its stride and offset as symbols
# gives A 0 1 2 0 4 5
@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 3), "int32")):
    for i in range(2):
        with T.sblock("row"):
            vi = T.axis.spatial(2, i)
            s = T.int32()
            o = T.int32()
            R = T.match_buffer(A[vi, 1:3], (2,), "int32", strides=(s,), elem_offset=o)
            for j in range(2):
                R[j] = o + j * s

# case: a match outside its source
@T.prim_func(s_tir=True)
def main(A: T.Buffer((3,), "int32")):
    with T.sblock("part"):
        R = T.match_buffer(A[2:4], (2,), "int32")  # out-of-bounds match
        R[0] = 1
