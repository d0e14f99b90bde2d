"""Builds TVM's IR from Tirade's nodes with the calls that TVM's own parser would make.

A node is [operator, dtype, payload, *operands]; compiler/ir/views.cpp gives the operands' order.
"""

from __future__ import annotations

import operator
from contextlib import ExitStack
from typing import Any

import tvm
from tvm_api import HAS_TIRX, IRBuilder, T, tir

Node = list[Any]

# The spellings that fold. Any other operator is the function or constructor of its name.
FOLDING = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Div": tir.div,
    "Mod": tir.truncmod,
    "FloorDiv": tir.floordiv,
    "FloorMod": tir.floormod,
    "Min": T.min,
    "Max": T.max,
    "BitwiseAnd": tir.bitwise_and,
    "BitwiseOr": tir.bitwise_or,
    "BitwiseXor": tir.bitwise_xor,
    "BitwiseNot": tir.bitwise_not,
    "LShift": tir.shift_left,
    "RShift": tir.shift_right,
}
LOOPS = [T.serial, T.parallel, T.vectorized, T.unroll, T.thread_binding]
AXES = [T.axis.spatial, T.axis.reduce, T.axis.scan, T.axis.opaque]


class Builder:
    def __init__(self, names: dict[str, Any] | None = None) -> None:
        self.names = dict(names or {})
        self.scope = ExitStack()

    def define(self, leaf: Node, value: Any) -> None:
        self.names[leaf[2]] = IRBuilder.name(leaf[2], value)

    def expr(self, node: Node) -> Any:
        op, dtype, payload, *operands = node
        if op == "IntConst":
            return tir.IntImm(dtype, payload) if payload < 2**63 else tir.const(payload, dtype)
        if op == "FloatConst":
            return tir.FloatImm(dtype, float(payload))
        if op in ("Var", "BufferRef"):
            if payload not in self.names:
                self.names[payload] = tir.Var(payload, dtype)
            return self.names[payload]
        if op == "Let":
            value, variable, body = map(self.expr, operands)
            return tir.Let(variable, value, body)
        values = [self.expr(operand) for operand in operands]
        if op == "List":
            return values
        if op == "BufferLoad":
            return tir.BufferLoad(values[0], values[1:])
        if op in ("Cast", "reinterpret"):
            return getattr(tir, op)(dtype, *values)
        if op in ("Ramp", "Broadcast"):
            return getattr(tir, op)(*values, payload)
        if op in FOLDING and not (payload and hasattr(tir, op)):
            return FOLDING[op](*values)
        return (getattr(tir, op, None) or getattr(T, op))(*values)

    def plain(self, node: Node) -> Any:
        """An attribute's value or a step's argument, as a script would write it."""
        op, dtype, payload, *operands = node
        if op == "String":
            return payload
        if op == "None":
            return None
        if op == "IntConst" and dtype in ("int32", "bool"):
            return bool(payload) if dtype == "bool" else payload
        if op == "List":
            if operands and operands[0][0] == "Attr":
                return self.attrs(node)
            return [self.plain(item) for item in operands]
        if op == "Item":
            return self.plain(operands[0])[payload]
        if op == "Lambda":
            parameters = [leaf[2] for leaf in operands[0][3:]]
            return lambda *values: Builder(dict(zip(parameters, values))).expr(operands[1])
        return self.expr(node)

    def attrs(self, node: Node) -> dict[str, Any]:
        return {entry[2]: self.plain(entry[3]) for entry in node[3:]}

    def declare(self, node: Node, call: Any, *before: Any, **more: Any) -> None:
        shape, strides, offset, attrs, ref = node[3:]
        settings = self.attrs(attrs)
        settings.pop("block_owned", None)
        if strides[3:]:
            settings["strides"] = self.expr(strides)
        if offset[0] != "IntConst" or offset[2] != 0:
            settings["elem_offset"] = self.expr(offset)
        made = call(*before, self.expr(shape), ref[1], **settings, **more)
        self.define(
            ref, self.scope.enter_context(made) if hasattr(type(made), "__enter__") else made
        )

    def region(self, node: Node) -> Any:
        ranges = [
            tvm.ir.Range(*map(self.expr, part[3:]))
            if part[0] == "Range"
            else tvm.ir.Range.from_min_extent(self.expr(part), tir.IntImm(part[1], 1))
            for part in node[4:]
        ]
        return tir.BufferRegion(self.expr(node[3]), ranges)

    def body(self, node: Node) -> None:
        outer = self.scope
        with ExitStack() as self.scope:
            for statement in node[3:]:
                getattr(self, "_" + statement[0].lower())(statement[2], *statement[3:])
            if not node[3:]:
                T.evaluate(0)
        self.scope = outer

    def function(self, node: Node) -> Any:
        """The function's attributes are left out: a batch has those of no single member."""
        params, _, body = node[3:]
        with IRBuilder() as builder, T.prim_func(s_tir=True) if HAS_TIRX else T.prim_func():
            T.func_name("main")
            for param in params[3:]:
                if param[0] == "Var":
                    T.arg(param[2], self.expr(param))
                else:
                    handle = T.arg(param[-1][2], T.handle())
                    self.declare(param, T.match_buffer, handle)
            self.body(body)
        return builder.get()

    def _store(self, _: None, buffer: Node, value: Node, *indices: Node) -> None:
        T.buffer_store(self.expr(buffer), self.expr(value), [self.expr(i) for i in indices])

    def _for(
        self,
        kind: int,
        start: Node,
        stop: Node,
        step: Node,
        attrs: Node,
        variable: Node,
        body: Node,
    ) -> None:
        annotations = self.attrs(attrs)
        settings = {"thread": annotations.pop("thread")} if "thread" in annotations else {}
        if step[0] != "IntConst" or step[2] != 1:
            settings["step"] = self.expr(step)
        with LOOPS[kind](
            self.expr(start), self.expr(stop), annotations=annotations or None, **settings
        ) as index:
            self.define(variable, index)
            self.body(body)

    def _while(self, _: None, condition: Node, body: Node) -> None:
        with T.While(self.expr(condition)):
            self.body(body)

    def _if(self, _: None, condition: Node, then: Node, otherwise: Node) -> None:
        with T.If(self.expr(condition)):
            with T.Then():
                self.body(then)
            if otherwise[3:]:
                with T.Else():
                    self.body(otherwise)

    def _bind(self, _: None, value: Node, variable: Node) -> None:
        if HAS_TIRX:
            self.define(variable, T.Bind(self.expr(value)))
        else:
            self.define(variable, self.scope.enter_context(T.LetStmt(self.expr(value))))

    def _allocate(self, _: None, buffer: Node) -> None:
        if "block_owned" in self.attrs(buffer[6]):
            self.declare(buffer, T.sblock_alloc_buffer if HAS_TIRX else T.alloc_buffer)
        else:
            self.declare(buffer, T.alloc_buffer if HAS_TIRX else T.decl_buffer)

    def _view(self, _: None, source: Node, buffer: Node) -> None:
        self.declare(buffer, T.decl_buffer, data=self.expr(source).data)

    def _assert(self, message: str, condition: Node) -> None:
        self.scope.enter_context(T.Assert(self.expr(condition), message))

    def _assume(self, _: None, condition: Node) -> None:
        T.evaluate(T.assume(self.expr(condition)))

    def _evaluate(self, _: None, value: Node) -> None:
        T.evaluate(self.expr(value))

    def _annotate(self, key: str, subject: Node, value: Node, body: Node) -> None:
        with T.attr(self.plain(subject), key, self.plain(value)):
            self.body(body)

    def _block(self, name: str, predicate: Node, axes: Node, *parts: Node) -> None:
        allocations, matches, reads, writes, attrs, init, body = parts
        with (T.sblock if HAS_TIRX else T.block)(name):
            for _, _, kind, domain, value, variable in axes[3:]:
                bounds = tvm.ir.Range(*map(self.expr, domain[3:]))
                self.define(variable, AXES[kind](bounds, self.expr(value), variable[1]))
            T.where(self.expr(predicate))
            for buffer in allocations[3:]:
                self.declare(buffer, T.sblock_alloc_buffer if HAS_TIRX else T.alloc_buffer)
            for match in matches[3:]:
                self.declare(match[4], T.match_buffer, self.region(match[3]))
            for state, regions in ((T.reads, reads), (T.writes, writes)):
                if regions[0] == "List":
                    state([self.region(region) for region in regions[3:]])
            if attrs[3:]:
                (T.sblock_attr if HAS_TIRX else T.block_attr)(self.attrs(attrs))
            if init[0] == "Seq":
                with T.init():
                    self.body(init)
            self.body(body)
