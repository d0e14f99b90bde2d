"""Has the TVM that this Python imports print functions of its own making, with their results.

Usage: print_functions.py FOLDER STRIDE [VARIANTS]

Every STRIDE-th graph of operators.py is legalized and fused, in VARIANTS dtypes and shapes. Each of
its functions is printed plain, after MetaSchedule's rules, and after lowering passes, as NAME.py;
NAME.in.npz and NAME.out.npz hold the arguments before and after TVM's own code ran on them.
"""

import importlib
import itertools
import multiprocessing
import pathlib
import re
import sys
import types

import numpy as np
import tvm
from operators import GRAPHS
from tvm import relax

OLD = tvm.__version__.startswith("0.19")
tir = importlib.import_module("tvm.tir" if OLD else "tvm.tirx")
ms = importlib.import_module("tvm.meta_schedule" if OLD else "tvm.s_tir.meta_schedule")
# MetaSchedule would spend 15 seconds defining GPU intrinsics, which its CPU rules never use.
sys.modules[f"tvm.{'tir' if OLD else 's_tir'}.tensor_intrin"] = types.ModuleType("tensor_intrin")
tensor = tvm.nd.array if OLD else tvm.runtime.tensor
TARGET = tvm.target.Target({"kind": "llvm", "num-cores": 2})
SYMBOL_VALUE = 3
STAGES = (
    "LowerInitBlock PlanAndUpdateBufferAllocationLocation ConvertBlocksToOpaque "
    "CompactBufferAllocation LowerOpaqueBlock FlattenBuffer NarrowDataType VectorizeLoop "
    "StorageRewrite UnrollLoop RemoveNoOp LowerIntrin LowerIntrin"
).split()


@tvm.instrument.pass_instrument
class Snapshots:
    """Keeps the module after each pass that comes before MakePackedAPI."""

    def __init__(self, modules):
        self.modules = modules

    def run_before_pass(self, module, info):
        if info.name.endswith("MakePackedAPI"):
            self.modules["LowerIntrin"] = module

    def run_after_pass(self, module, info):
        if "LowerIntrin" not in self.modules:
            self.modules[info.name.split(".")[-1]] = module


def loop_functions(graph, shapes, dtype, symbolic):
    describe = getattr(relax, "TensorStructInfo", None) or relax.TensorType
    symbol = tir.Var("n", "int64")
    inputs = [
        relax.Var(f"x{index}", describe((symbol if symbolic else shape[0], *shape[1:]), dtype))
        for index, shape in enumerate(shapes)
    ]
    builder = relax.BlockBuilder()
    with builder.function("main", inputs):
        with builder.dataflow():
            output = builder.emit_output(graph(*inputs))
        builder.emit_func_output(output)
    module = builder.get()
    for name in ["LegalizeOps", "AnnotateTIROpPattern", "FuseOps", "FuseTIR"]:
        module = getattr(relax.transform, name)()(module)
    functions = [f for _, f in module.functions_items() if isinstance(f, tir.PrimFunc)]
    return [tvm.IRModule({"main": f.with_attr("global_symbol", "main")}) for f in functions]


def scheduled(module, seed):
    context = ms.TuneContext(
        module, target=TARGET, space_generator="post-order-apply", rand_state=seed, num_threads=1
    )
    spaces = context.generate_design_space()
    schedule = spaces[seed % len(spaces)]
    if seed % 3:
        schedule.enter_postproc()
        ms.postproc.RewriteParallelVectorizeUnroll().apply(schedule)
        ms.postproc.RewriteReductionBlock().apply(schedule)
    return schedule.mod


def arguments_for(function, random):
    """Small values, which are exact in every dtype; a symbolic extent is SYMBOL_VALUE."""
    arrays = {}
    for parameter in function.params:
        mapped = dict(getattr(function, "buffer_map", {}).items()).get(parameter, parameter)
        layout = mapped if OLD else mapped.ty
        stem = re.sub(r"\W", "_", mapped.name)
        name = next(n for n in [stem, f"{stem}_1", f"{stem}_2"] if n not in arrays)
        if not hasattr(layout, "shape"):
            arrays[name] = np.int64(SYMBOL_VALUE)
            continue
        extents = [re.sub(r"T\.int64", "", str(extent)) for extent in layout.shape]
        symbols = dict.fromkeys(re.findall(r"[a-z_]\w*", " ".join(extents)), SYMBOL_VALUE)
        shape = [eval(extent, symbols) for extent in extents]
        dtype = str(getattr(layout.dtype, "dtype", layout.dtype))
        # An int64 that an earlier function computed may be an index.
        is_index = dtype == "int64" and name.startswith("lv")
        values = random.integers(0 if dtype[0] in "ub" or is_index else -3, 4, shape)
        arrays[name] = (values * (0.75 if "float" in dtype else 1)).astype(dtype)
    return arrays


def run(module, arrays):
    """TVM's results, and the module at each stage of lowering."""
    modules = {}
    with tvm.transform.PassContext(instruments=[Snapshots(modules)]):
        library = (tvm.build if OLD else tvm.compile)(module, target=TARGET)
    tensors = [tensor(a) if isinstance(a, np.ndarray) else int(a) for a in arrays.values()]
    library["main"](*tensors)
    results = [np.int64(t) if isinstance(t, int) else t.numpy() for t in tensors]
    modules["LowerIntrin"] = tir.transform.LowerIntrin()(modules["LowerIntrin"])
    return dict(zip(arrays, results)), modules


def print_function(path, module, seed):
    arrays = arguments_for(module["main"], np.random.default_rng(seed))
    for form, stage in [("plain", seed * 5), ("scheduled", seed * 5 + 7)]:
        source = module if form == "plain" else scheduled(module, seed)
        results, modules = run(source, arrays)
        step = STAGES[stage % len(STAGES)]
        for name, printed in [(form, source), (f"{form}_{step}", modules[step])]:
            pathlib.Path(f"{path}_{name}.py").write_text(printed.script())
            np.savez(f"{path}_{name}.in.npz", **arrays)
            np.savez(f"{path}_{name}.out.npz", **results)


def print_graph(folder, row, choice, seed):
    name, shapes, dtypes, graph = row
    dtype, symbolic = dtypes[choice % len(dtypes)], choice % 4 == 3
    label = f"{name}_{dtype}{'_symbolic' if symbolic else ''}"
    try:
        for number, module in enumerate(loop_functions(graph, shapes, dtype, symbolic)):
            print_function(f"{folder}/{label}_{number}", module, seed + number)
    except Exception as error:
        # The release lacks the operator, or fails on it: there is no result to compare.
        print(f"TVM gave up on {label}: {str(error).strip().splitlines()[-1][:120]}")


def main(folder, stride, variants="1"):
    chosen = itertools.product(range(int(variants)), enumerate(GRAPHS[:: int(stride)]))
    for seed, (variant, (index, row)) in enumerate(chosen, start=1):
        # TVM 0.19 aborts after some errors, so each graph has a process of its own.
        arguments = (folder, row, index + variant, seed)
        child = multiprocessing.get_context("fork").Process(target=print_graph, args=arguments)
        child.start()
        child.join()
        if child.exitcode != 0:
            print(f"TVM died on {row[0]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
