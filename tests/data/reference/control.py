# case: a while loop
# given A 27 0
# gives A 0 5
@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32")):
    while A[0] > 0:
        A[0] = A[0] // 2
        A[1] = A[1] + 1

# case: a loop without end
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    while A[0] == 0:  # out of fuel
        A[0] = 0

# case: a loop's bounds and a binding are evaluated once
# given A 3 0
# gives A 6 3
@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32")):
    x: T.let[T.int32] = A[0]
    for i in range(A[0]):
        A[0] = A[0] + 1
    A[1] = x

# case: an assertion
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    assert A[0] > 0, "positive"  # assertion failed

# case: an assumption
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    T.assume(A[0] > 0)  # false assumption

# case: a guard within the radius spoils what either arm writes, and nothing else
# given A 6
# gives B ? ? 3
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "float32"), B: T.Buffer((3,), "int32")):
    if A[0] / T.float32(3) < T.float32(2):
        B[0] = 1
    else:
        B[1] = 2
    B[2] = 3

# case: a disputed guard
# given A 127
# gives B ~0 ~2 3
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int8"), B: T.Buffer((3,), "int32")):
    if A[0] + T.int8(1) > T.int8(0):
        B[0] = 1
    else:
        B[1] = 2
    B[2] = 3

# case: an address that depends on rounding
# given A 6 0 0
@T.prim_func(s_tir=True)
def main(A: T.Buffer((3,), "float32")):
    A[T.Cast("int32", A[0] / T.float32(3))] = T.float32(1)  # unstable run

# case: a read, then another iteration's write
@T.prim_func(s_tir=True)
def main(A: T.Buffer((5,), "int32")):
    for i in T.vectorized(4):
        A[i] = A[i + 1]  # parallel race

# case: the last iteration writes what all have read
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32"), B: T.Buffer((4,), "int32")):
    for i in T.parallel(4):
        B[i] = A[0]
        if i == 3:
            A[0] = 1  # parallel race

# case: a race in the outer of two parallel loops
@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "int32")):
    for i in T.parallel(2):
        for j in T.vectorized(4):
            A[j] = i  # parallel race

# case: runs of one parallel loop follow each other
# gives A 2 2
@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32")):
    for t in range(2):
        for i in T.parallel(2):
            W = T.alloc_buffer((1,), "int32")
            W[0] = A[(i + t) % 2]
            A[(i + t) % 2] = W[0] + 1

# case: iterations share a temporary
@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "int32")):
    W = T.alloc_buffer((1,), "int32")
    for i in T.parallel(2):
        W[0] = i  # parallel race
        A[i] = W[0]

# case: threads are parallel too
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    for i in T.thread_binding(2, thread="vthread.x"):
        A[0] = i  # parallel race
