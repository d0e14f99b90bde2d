"""Joins functions into one, because TVM's cost is mostly per function and per parameter.

The joined function takes the number of the member to run, and a table that holds, for each of that
member's parameters, a scalar's address, or a buffer's address and then its extents.
"""

from __future__ import annotations

from typing import Any

import tvm
from tvm_api import HAS_TIRX, RELEASE, buffer_of, dtype_of, tir

TABLE_SLOTS = 1024
TVM_VALUE_CONTENT = 12


def table_entries(base: int, arguments: list[dict[str, Any]]) -> list[int]:
    return [entry for each in arguments for entry in (base + each["offset"], *each["shape"])]


def _bind(variable: Any, value: Any, body: Any) -> Any:
    if HAS_TIRX:
        return tir.SeqStmt([tir.Bind(variable, value), body])
    return tir.LetStmt(variable, value, body)


def _declare(buffer: Any, table: Any, slot: int, body: Any) -> Any:
    if not HAS_TIRX:
        address = tir.tvm_struct_get(table.data, slot, TVM_VALUE_CONTENT, "handle")
        return _bind(buffer.data, address, tir.DeclBuffer(buffer, body))
    entry = tir.BufferLoad(table, [slot])
    if RELEASE < (0, 26):
        declared = tir.SeqStmt([tir.DeclBuffer(buffer), body])
        return _bind(buffer.data, tir.reinterpret("handle", entry), declared)
    return tir.SeqStmt([tir.DeclBuffer(buffer, data=tir.reinterpret(buffer.data.ty, entry)), body])


def _member(function: Any, table: Any) -> Any:
    buffers, scalars, slot = [], [], 0
    extents: dict[Any, int] = {}
    for parameter in function.params:
        buffer = buffer_of(function, parameter)
        if buffer is None:
            scalars.append((parameter, slot))
        else:
            buffers.append((buffer, slot))
            for extent in buffer.shape:
                slot += 1
                if isinstance(extent, tir.Var) and not any(map(extent.same_as, function.params)):
                    extents.setdefault(extent, slot)
        slot += 1

    body = function.body
    for buffer, slot in buffers:
        body = _declare(buffer, table, slot, body)
    for extent, slot in extents.items():
        body = _bind(extent, tir.Cast(dtype_of(extent), tir.BufferLoad(table, [slot])), body)
    for scalar, slot in scalars:
        cell = tir.decl_buffer((1,), dtype_of(scalar), "scalar")
        body = _declare(cell, table, slot, _bind(scalar, tir.BufferLoad(cell, [0]), body))
    return body


def join(members: dict[int, Any], symbol: str) -> Any:
    which = tir.Var("which", "int32")
    table = tir.decl_buffer((TABLE_SLOTS,), "uint64", "table")
    branches = [
        tir.IfThenElse(tir.EQ(which, tir.IntImm("int32", number)), _member(function, table), None)
        for number, function in members.items()
    ]
    body = tir.SeqStmt(branches) if len(branches) > 1 else branches[0]
    attrs = {"global_symbol": symbol, **({"s_tir": True} if HAS_TIRX else {})}
    return tvm.IRModule({symbol: tir.PrimFunc([which, table], body).with_attr(attrs)})
