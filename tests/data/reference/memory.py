# Each case gives parameters' first values ("given"; others start as 0), and then either what they
# hold afterwards ("gives", written as in expressions.txt), or marks the line of its problem.

# case: each dimension has its own bounds
@T.prim_func(s_tir=True)
def main(A: T.Buffer((2, 2), "int32")):
    A[0, 2] = 1  # out-of-bounds write

# case: one lane is outside
@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "int32"), B: T.Buffer((4,), "int32")):
    B[T.Ramp(0, 1, 4)] = A[T.Ramp(2, -1, 4)]  # out-of-bounds read

# case: symbolic extents, a start and a step
# given A 1 2 3 4 5
# gives A 1 5 3 5 5
@T.prim_func(s_tir=True)
def main(a: T.handle):
    n = T.int32()
    A = T.match_buffer(a, (n,), "int32")
    for i in range(1, n, 2):
        A[i] = n

# case: an allocation in a loop starts unwritten each time
@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32")):
    for i in range(2):
        W = T.alloc_buffer((1,), "int32")
        if i == 0:
            W[0] = 1
        A[i] = W[0]  # uninitialised read

# case: a huge allocation costs only what is touched
# gives A 7
@T.prim_func(s_tir=True)
def main(A: T.Buffer((), "int32")):
    W = T.alloc_buffer((65536, 65536), "int32")
    W[65535, 65535] = 7
    A[()] = W[65535, 65535]

# case: a view with strides and an offset
# gives A 0 1 2 0 0 3 4 0
@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "int32")):
    V = T.decl_buffer((2, 2), "int32", data=A.data, strides=(4, 1), elem_offset=1)
    for i, j in T.grid(2, 2):
        V[i, j] = i * 2 + j + 1

# case: a view that is larger than its storage
@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32")):
    V = T.decl_buffer((4,), "int32", data=A.data)
    V[2] = 1  # out-of-bounds write

# case: views of other types
# given A 0 0 0 0 0 0 0 7
# gives A 0 0 128 63 1 2 3 7
@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "uint8")):
    F = T.decl_buffer((2,), "float32", data=A.data)
    V = T.decl_buffer((2,), "uint8x4", data=A.data)
    F[0] = T.float32(1)
    V[1] = T.Shuffle([T.Ramp(T.uint8(1), T.uint8(1), 3), V[1]], [0, 1, 2, 6])

# case: storage that is reused for another type keeps a float's radius
# given A 1
# gives A 0.33333334+-
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "float32")):
    W = T.alloc_buffer((4,), "int8")
    F = T.decl_buffer((1,), "float32", data=W.data)
    F[0] = A[0] / T.float32(3)
    A[0] = F[0]

# case: half of a wider element is unwritten
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int16")):
    W = T.alloc_buffer((2,), "int8")
    V = T.decl_buffer((1,), "int16", data=W.data)
    W[0] = T.int8(1)
    A[0] = V[0]  # uninitialised read

# case: speculated faults that reach nothing
# under speculative
# given A 2147483647
# gives A 5
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    W = T.alloc_buffer((2,), "int32")
    W[1] = W[0] + 1
    A[0] = T.Select(A[0] < 0, A[0] + 1, 5)

# case: poison reaches an output
# under speculative
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    W = T.alloc_buffer((2,), "int32")
    W[1] = W[0] + 1  # uninitialised read
    A[0] = W[1]

# case: poison reaches a guard
# under speculative
# given A 2147483647
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    if A[0] + 1 > 0:  # int32 overflow
        A[0] = 0

# case: a wrap is forgotten in memory, unless a schedule could inline the store
# given A 127 127
# gives A 0 ~0
@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int8")):
    B = T.sblock_alloc_buffer((1,), "int8")
    W = T.alloc_buffer((1,), "int8")
    W[0] = A[0] + T.int8(1)
    B[0] = A[1] + T.int8(1)
    A[0] = T.max(W[0], T.int8(0))
    A[1] = T.max(B[0], T.int8(0))

# case: lanes that store to one element
# given I 0 1 0 1
# given V 5 6 7 6
# gives A ~7 6
@T.prim_func(s_tir=True)
def main(I: T.Buffer((4,), "int32"), V: T.Buffer((4,), "int32"), A: T.Buffer((2,), "int32")):
    A[I[T.Ramp(0, 1, 4)]] = V[T.Ramp(0, 1, 4)]
