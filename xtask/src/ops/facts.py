"""Prints the facts of each dx.op operation, as rows of the op table without their doc column.

Run by `cargo xtask import-ops`, with the path of DXC's utils/hct folder as its argument.
"""

import importlib
import sys
from typing import Any

# DXC's codes for the types of results and parameters, in the table's spelling.
TYPES: dict[str, str] = {
    "v": "void", "h": "f16", "f": "f32", "d": "f64", "pf32": "f32*", "int2": "<2 x i32>",
    "i1": "i1", "i8": "i8", "u8": "i8", "i16": "i16", "i32": "i32", "u32": "i32", "i64": "i64", "u64": "i64",
    "res": "Handle", "hit_object": "HitObject", "resbind": "ResBind", "resproperty": "ResourceProperties",
    "nodehandle": "NodeHandle", "noderecordhandle": "NodeRecordHandle",
    "nodeproperty": "NodeInfo", "noderecordproperty": "NodeRecordInfo",
    "dims": "Dimensions", "SamplePos": "SamplePos", "splitdouble": "splitdouble",
    "i32c": "i32c", "twoi32": "twoi32", "fouri32": "fouri32",
    "$o": "T0", "$udt": "T0", "$obj": "T0", "$o_i1": "i1<T0>", "$o_i32": "i32<T0>", "$elt": "element<T0>",
    "$r": "ResRet<T0>", "$cb": "CBufRet<T0>", "$vec4": "four<T0>", "$vec9": "<9 x T0>",
    **{f"$x{n}": f"T{n}" for n in range(4)},
    **{f"$x_gs{n}": f"groupshared<T{n}>" for n in range(4)},
}
OVERLOADS: dict[str, str] = {
    "h": "f16", "f": "f32", "d": "f64", "1": "i1", "8": "i8", "w": "i16", "i": "i32", "l": "i64",
    "u": "struct", "o": "object",
}
ATTRIBUTES: dict[str, str] = {
    "": "-", "rn": "readnone", "ro": "readonly", "amo": "argmemonly", "nd": "noduplicate", "nr": "noreturn",
}
TRAITS: dict[str, str] = {
    "is_deriv": "derivative", "is_gradient": "gradient", "is_feedback": "feedback",
    "is_wave": "wave", "is_barrier": "barrier",
}
# Parameters that hold an enum or flags although DXC's database does not say so.
ENUMS: dict[str, str] = {
    "resourceClass": "ResourceClass", "atomicOp": "AtomicOpKind", "barrierMode": "BarrierMode",
    "MemoryTypeFlags": "MemoryTypes", "SemanticFlags": "BarrierSemantics", "packMode": "PackMode",
    "unpackMode": "UnpackMode", "constRayFlags": "RayFlags", "constRayQueryFlags": "RayQueryFlags",
}


def spell(codes: dict[str, str], code: str) -> str:
    if code not in codes:
        sys.exit(f"DXC uses the code `{code}`, which xtask/src/ops/facts.py does not know")
    return codes[code]


def overload(letters: str) -> str:
    scalars, _, vectors = letters.partition("<")
    words = [name for letter, name in OVERLOADS.items() if letter in scalars]
    words += [f"v{name}" for letter, name in OVERLOADS.items() if letter in vectors]
    for letter in scalars + vectors:
        spell(OVERLOADS, letter)
    return " ".join(words)


def class_name(name: str) -> str:
    """The class as a declaration spells it: the first word in lower case."""
    first = next((word for word in ("CBuffer", "GS") if name.startswith(word)), name[0])
    return first.lower() + name[len(first):]


def parameter(param: Any) -> str:
    marks = ["const"] if param.is_const else []
    if enum := param.enum_name or ENUMS.get(param.name):
        marks.append(f"enum={enum}")
    if param.max_value is not None:
        marks.append(f"max={param.max_value}")
    return f"{param.name}: {spell(TYPES, param.llvm_type)}" + (f" [{' '.join(marks)}]" if marks else "")


def row(op: Any) -> list[str]:
    result, _opcode, *params = op.ops
    return [
        hex(op.dxil_opid) if op.dxil_opid > 0xFFFF else str(op.dxil_opid),
        op.name,
        class_name(op.dxil_class),
        "-" if op.oload_types == "v" else ", ".join(map(overload, op.oload_types.split(","))),
        ", ".join(map(parameter, params)) or "-",
        spell(TYPES, result.llvm_type),
        spell(ATTRIBUTES, op.fn_attr),
        "%d.%d" % op.shader_model,
        "%d.%d" % op.shader_model_translated if op.shader_model_translated else "-",
        " ".join(sorted(op.shader_stages)) or "all",
        " ".join(name for field, name in TRAITS.items() if getattr(op, field)) or "-",
    ]


def main() -> None:
    sys.path.insert(0, sys.argv[1])
    database = importlib.import_module("hctdb").db_dxil()
    if not hasattr(database, "get_dxil_ops"):
        sys.exit("this DXC is older than the op table: its hctdb.py has no `get_dxil_ops`")
    for op in sorted(database.get_dxil_ops(), key=lambda op: op.dxil_opid):
        if not op.is_reserved:
            print("\t".join(row(op)))


if __name__ == "__main__":
    main()
