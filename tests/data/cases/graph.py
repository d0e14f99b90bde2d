import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Net:
    @T.prim_func(s_tir=True)
    def increment(A: T.Buffer((2,), "int32"), B: T.Buffer((2,), "int32")):
        for i in range(2):
            with T.sblock("B"):
                vi = T.axis.spatial(2, i)
                B[vi] = A[vi] + 1

    @R.function(private=True)
    def twice(x: R.Tensor((2,), "int32")):
        return x + x

    @R.function
    def main(x: R.Tensor(("n", 2), "float32"), pair: R.Tuple(R.Tensor((2,), "int32"), R.Tensor((), "bool"))):
        n = T.int64()
        cls = Net
        counts, flag = pair
        with R.dataflow():
            y: R.Tensor((n, 2), "float32") = R.clip(x, -1, 2.5) * R.const([2, 4], "float32")
            y = R.reshape(y, R.shape([n * 2]))
            more = R.call_tir(cls.increment, (counts,), R.Tensor((2,), "int32"))
            R.output(y, more)
        if flag:
            chosen = cls.twice(more)
        else:
            chosen = R.negative(more)
        z = R.match_cast(chosen, R.Tensor((2,), "int32"))
        return y, (R.sum(z, axis=0, keepdims=True), R.split(z, 2)[1].astype("int8"))


mod = relax.get_pipeline("zero")(relax.transform.CanonicalizeBindings()(Net))
vm = relax.VirtualMachine(tvm.compile(mod, "llvm"), tvm.cpu())
x = tvm.runtime.tensor(np.array([[-3, 0.5], [1, 7]], "float32"))
pair = tvm.runtime.tensor(np.array([1, 2], "int32")), tvm.runtime.tensor(np.array(True))
y, (total, last) = vm["main"](x, pair)
np.testing.assert_allclose(y.numpy(), np.array([-2, 2, 2, 10], "float32"))
np.testing.assert_equal(total.numpy(), np.array([10], "int32"))
np.testing.assert_equal(last.numpy(), np.array([6], "int8"))
