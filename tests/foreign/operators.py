"""Small Relax graphs, from which TVM makes loop-level functions of its own."""

from tvm import relax
from tvm.relax import op

FLOATS = ["float32", "float64", "float16"]
INTEGERS = ["int32", "int64", "int8", "uint8", "int16", "uint32"]
NUMBERS = FLOATS + INTEGERS

# The first extent of each input is symbolic in some of the graphs.
MATRIX = [(3, 5)]
PAIR = [(3, 5), (3, 5)]
CUBE = [(2, 3, 4)]
IMAGE = [(2, 4, 6, 6)]


def like(x, value):
    x = relax.BlockBuilder.current().normalize(x)
    dtype = x.struct_info.dtype if hasattr(x, "struct_info") else x.ty.dtype
    return relax.const(value, str(getattr(dtype, "dtype", dtype)))


def nonzero(x):
    return op.add(op.abs(x), like(x, 1))


def indices(x, limit):
    return op.clip(op.astype(x, "int64"), 0, limit)


def unary(name, prepare=lambda x: x):
    return name, MATRIX, FLOATS, lambda x: getattr(op, name)(prepare(x))


def binary(name, dtypes, prepare=lambda y: y):
    return name, PAIR, dtypes, lambda x, y: getattr(op, name)(x, prepare(y))


def reduction(name, dtypes):
    return name, CUBE, dtypes, lambda x: getattr(op, name)(x, axis=[1])


def activation(name):
    return name, MATRIX, FLOATS, lambda x: getattr(op.nn, name)(x)


def small(x):
    return op.multiply(x, like(x, 0.125))


def layer_norm(x, gamma, beta):
    return op.nn.layer_norm(x, op.sum(gamma, axis=[0]), op.sum(beta, axis=[0]), axes=[-1])


def attention(q, k):
    scores = op.matmul(q, op.permute_dims(k, [0, 2, 1]))
    return op.matmul(op.nn.softmax(small(scores)), k)


def grouped(x, weights):
    return op.nn.conv2d(x, op.concat([weights, weights]), groups=2)


def resize(method):
    return lambda x: op.image.resize2d(x, (4, 9), method=method)


# Each row: a name, the inputs' shapes, their dtypes, and the graph.
GRAPHS = [
    *map(unary, "exp sin cos tanh sigmoid erf atan sinh cosh asinh floor ceil round".split()),
    *map(unary, "negative abs sign square isnan isinf isfinite".split()),
    *(unary(name, nonzero) for name in ["log", "sqrt", "rsqrt", "acosh"]),
    *(unary(name, small) for name in ["asin", "acos", "atanh", "tan"]),
    *(binary(name, NUMBERS) for name in "add multiply maximum minimum equal less".split()),
    *(binary(name, NUMBERS, nonzero) for name in ["divide", "floor_divide"]),
    *(binary(name, INTEGERS) for name in ["bitwise_and", "bitwise_or", "bitwise_xor"]),
    *(binary(name, INTEGERS, op.abs) for name in ["left_shift", "right_shift"]),
    *(binary(name, INTEGERS, nonzero) for name in ["mod", "floor_mod"]),
    *(reduction(name, NUMBERS) for name in ["sum", "max", "min", "prod"]),
    *(reduction(name, FLOATS) for name in ["mean", "variance", "std"]),
    *map(activation, "relu gelu gelu_tanh silu softmax log_softmax leakyrelu".split()),
    ("power", PAIR, FLOATS, lambda x, y: op.power(nonzero(x), y)),
    ("argmax", CUBE, NUMBERS, lambda x: op.argmax(x, axis=1)),
    ("argmin", CUBE, NUMBERS, lambda x: op.argmin(x, axis=-1, keepdims=True)),
    ("cumsum", MATRIX, NUMBERS, lambda x: op.cumsum(x, axis=1)),
    ("where", PAIR, NUMBERS, lambda x, y: op.where(op.greater(x, y), x, op.add(y, y))),
    ("logical", PAIR, NUMBERS, lambda x, y: op.logical_or(op.less(x, y), op.equal(x, y))),
    ("clip", MATRIX, NUMBERS, lambda x: op.clip(x, 1, 3)),
    ("astype", MATRIX, NUMBERS, lambda x: op.astype(op.astype(x, "int16"), "float32")),
    ("bfloat16", MATRIX, FLOATS, lambda x: op.astype(op.astype(x, "bfloat16"), "float32")),
    ("broadcast", [(3, 1, 4), (3, 5, 1)], NUMBERS, op.add),
    ("reshape", CUBE, NUMBERS, lambda x: op.negative(op.reshape(x, [-1, 6]))),
    ("transpose", CUBE, NUMBERS, lambda x: op.permute_dims(x, [2, 0, 1])),
    ("flatten", CUBE, NUMBERS, lambda x: op.flatten(op.permute_dims(x))),
    ("squeeze", CUBE, NUMBERS, lambda x: op.squeeze(op.expand_dims(x, [1, 3]), [1])),
    ("concat", PAIR, NUMBERS, lambda x, y: op.concat([x, y, op.add(x, y)], axis=0)),
    ("split", [(3, 6)], NUMBERS, lambda x: op.split(x, 3, axis=1)),
    ("slice", CUBE, NUMBERS, lambda x: op.strided_slice(x, [1, 2], [0, 3], [3, 0], [2, -1])),
    ("take", PAIR, NUMBERS, lambda x, y: op.take(x, indices(y, 4), axis=1)),
    ("tile", MATRIX, NUMBERS, lambda x: op.tile(x, [2, 3])),
    ("repeat", MATRIX, NUMBERS, lambda x: op.repeat(x, 3, axis=1)),
    ("flip", CUBE, NUMBERS, lambda x: op.flip(x, 1)),
    ("triangle", MATRIX, NUMBERS, lambda x: op.add(op.tril(x, 1), op.triu(x, -1))),
    ("scatter", PAIR, NUMBERS, lambda x, y: op.scatter_elements(x, indices(y, 4), y, 1, "add")),
    ("pad", IMAGE, NUMBERS, lambda x: op.nn.pad(x, [0, 0, 0, 0, 1, 2, 2, 1])),
    ("matmul", [(8, 12), (8, 12)], NUMBERS, lambda x, y: op.matmul(x, op.permute_dims(y))),
    ("batch_matmul", [(2, 4, 8), (2, 8, 6)], NUMBERS, lambda x, y: op.nn.relu(op.matmul(x, y))),
    ("einsum", PAIR, NUMBERS, lambda x, y: op.einsum([x, y], "ij,ik->jk")),
    ("attention", [(2, 4, 8), (2, 4, 8)], FLOATS, attention),
    ("conv1d", [(2, 3, 9), (2, 3, 3)], NUMBERS, lambda x, w: op.nn.conv1d(x, w, padding=1)),
    ("conv2d", [*IMAGE, (2, 4, 3, 3)], NUMBERS, lambda x, w: op.nn.conv2d(x, w, 2, 1)),
    ("grouped", [*IMAGE, (2, 2, 3, 3)], FLOATS, grouped),
    ("deconv", [(2, 2, 4, 4), (2, 3, 3, 3)], FLOATS, lambda x, w: op.nn.conv2d_transpose(x, w, 2)),
    ("max_pool", IMAGE, NUMBERS, lambda x: op.nn.max_pool2d(x, 3, 2, 1)),
    ("avg_pool", IMAGE, FLOATS, lambda x: op.nn.avg_pool2d(x, 3, 2, 1, ceil_mode=True)),
    ("adaptive_pool", IMAGE, FLOATS, lambda x: op.nn.adaptive_avg_pool2d(x, (4, 3))),
    ("resize_nearest", IMAGE, FLOATS, resize("nearest_neighbor")),
    ("resize_linear", IMAGE, FLOATS, resize("linear")),
    ("resize_cubic", IMAGE, ["float32"], resize("cubic")),
    ("layer_norm", [(3, 8)] * 3, ["float32", "float16"], layer_norm),
    ("rms_norm", PAIR, FLOATS, lambda x, w: op.nn.rms_norm(x, op.sum(w, axis=[0]), axes=[-1])),
]
