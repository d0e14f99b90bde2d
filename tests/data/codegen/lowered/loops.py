@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "int32"), B: T.Buffer((8,), "int32")):
    for i in range(8):
        B[i] = 0
    # Bounds are read once, may be negative, and may leave the loop empty.
    for i in range(T.truncmod(A[0], 5), T.truncmod(A[1], 7) + B[0]):
        B[0] = B[0] + i * i + 1
    for i in range(-5, T.truncmod(A[2], 9), T.truncmod(A[3], 2) + 3):
        B[1] = B[1] + i + 9
    # The step after the last one passes the end of the type.
    for i in range(2147483640, 2147483647, 5):
        B[2] = B[2] + (i - 2147483600)
    for i in range(T.uint8(100), T.uint8(255), T.uint8(60)):
        B[3] = B[3] + T.Cast("int32", i)
    for i in range(T.uint8(120), T.uint8(130)):
        B[4] = B[4] + T.Cast("int32", i)
    while B[5] < 20:
        if A[4] > B[5]:
            B[5] = B[5] + 3
        else:
            B[5] = B[5] + 7
            B[6] = B[6] + 1
