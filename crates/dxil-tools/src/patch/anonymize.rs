//! Anonymizes the names from a shader's source that neither Direct3D nor a linker reads.

use dxil_core::{ResourceKind, names};
use dxil_interface::Result;
use dxil_ir::{Constant, Context, Metadata, Module, Remap, Type, bitcode};
use dxil_ops::{OpCall, is_op_name};
use dxil_shader::Shader;
use hashbrown::{HashMap, HashSet};

/// The words of HLSL and of DXC in the names of structs, apart from the kinds of resource.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "class", "struct", "hostlayout", "dx", "alignment", "legacy", "Globals", "vector", "matrix", "bool", "half",
    "float", "double", "unsigned", "int", "short", "long", "min10float", "min16float", "min12int", "min16int",
    "min16uint", "Buffer", "ByteAddressBuffer", "AppendStructuredBuffer", "ConsumeStructuredBuffer",
    "ConstantBuffer", "TextureBuffer", "SamplerState", "SamplerComparisonState", "RaytracingAccelerationStructure",
    "BuiltInTriangleIntersectionAttributes",
];

/// A program with numbers for names.
pub(super) struct Anonymous {
    pub(super) bitcode: Vec<u8>,
    pub(super) had_names: bool,
    /// The new name of each function, by its old one.
    pub(super) functions: HashMap<Vec<u8>, Vec<u8>>,
}

/// Anonymizes a shader whose reflection is stripped.
pub(super) fn write_anonymous(cx: &Context, mut shader: Shader) -> Result<Anonymous> {
    let old_names =
        shader.module.functions().map(|(function, def)| (function, def.name().to_vec()));
    let old_names = Vec::from_iter(old_names);
    let mut changed = rename_globals(&mut shader);
    let functions = old_names.into_iter().map(|(it, old)| (old, shader.module[it].name().to_vec()));
    let functions = functions.filter(|(old, new)| old != new).collect();
    changed |= clear_parameter_names(&mut shader.module);
    changed |= rename_alias_metadata(cx, &mut shader.module)?;
    let structs = struct_names(cx, &shader)?;
    rename_ops(cx, &mut shader.module, &structs);
    let bitcode = bitcode::write_with_struct_names(cx, &shader.module, &|ty| {
        structs.get(&ty).map(Vec::as_slice)
    })?;
    Ok(Anonymous { bitcode, had_names: changed || !structs.is_empty(), functions })
}

fn is_reserved(name: &[u8]) -> bool {
    name.starts_with(names::PREFIX.as_bytes()) || name.starts_with(b"llvm.")
}

/// A state object finds an entry point by its name, and a linker finds what a library exports.
fn rename_globals(shader: &mut Shader) -> bool {
    let is_library = shader.is_library();
    let entries = HashSet::<_>::from_iter(shader.entries().iter().filter_map(|it| it.function));
    let module = &mut shader.module;
    let functions = module
        .bodies()
        .filter(|(function, _)| !entries.contains(function))
        .filter(|&(function, _)| !is_library || module[function].linkage.is_local())
        .map(|(function, _)| (Constant::from(function), module[function].name()));
    let variables = module
        .variables()
        .filter(|(_, def)| !is_library || def.linkage.is_local())
        .map(|(variable, def)| (Constant::from(variable), def.name()));
    let named = functions.chain(variables).filter(|(_, name)| !name.is_empty());
    let named = named.filter(|(_, name)| !is_reserved(name)).enumerate();
    let renamed = Vec::from_iter(named.filter_map(|(number, (global, old))| {
        let new = format!("g{number}");
        (old != new.as_bytes()).then_some((global, new))
    }));
    rename_all(module, &renamed);
    !renamed.is_empty()
}

/// Clears all the old names first, since one global's new name may be another's old one.
fn rename_all(module: &mut Module, renamed: &[(Constant, impl AsRef<[u8]>)]) {
    for &(global, _) in renamed {
        module.rename(global, "");
    }
    for (global, name) in renamed {
        module.rename(*global, name);
    }
}

fn clear_parameter_names(module: &mut Module) -> bool {
    let mut any = false;
    for (_, body) in module.bodies_mut() {
        any |= body.params().any(|param| !body.name(param).is_empty());
        body.clear_names();
    }
    any
}

/// An alias scope is named after the function that was inlined, and a node of `!tbaa` after its struct.
fn rename_alias_metadata(cx: &Context, module: &mut Module) -> Result<bool> {
    let (mut seen, mut worklist) = (HashSet::<Metadata>::default(), Vec::new());
    for (_, body) in module.bodies() {
        for &(kind, node) in body.all_insts().flat_map(|inst| body.attachments(inst)) {
            match cx.attachment_name(kind) {
                b"alias.scope" | b"noalias" => worklist.push((node, true)),
                b"tbaa" | b"tbaa.struct" => worklist.push((node, false)),
                _ => {}
            }
        }
    }
    let (mut remap, mut count, mut changed) = (Remap::new(), 0, false);
    while let Some((node, is_scope)) = worklist.pop() {
        if !seen.insert(node) {
            continue;
        }
        let operands = cx.metadata_kind(node).operands().iter().flatten();
        worklist.extend(operands.map(|&operand| (operand, is_scope)));
        // The names of scalar types, such as `float`, are not mangled.
        let is_mangled = |name: &[u8]| name.contains(&b'?') || name.starts_with(b"_Z");
        if cx.as_md_string(node).is_some_and(|name| is_scope || is_mangled(name)) {
            let new = cx.md_string(format!("?{count}"));
            count += 1;
            changed |= new != node;
            remap.metadata(node, new);
        }
    }
    if changed {
        remap.apply(cx, module)?;
    }
    Ok(changed)
}

/// The new name of each struct that gets one.
fn struct_names(cx: &Context, shader: &Shader) -> Result<HashMap<Type, Vec<u8>>> {
    let linked = if shader.is_library() { linked_types(cx, shader) } else { HashSet::new() };
    let types = bitcode::types(cx, &shader.module)?;
    let named = types.into_iter().filter_map(|ty| Some((ty, cx.struct_name(ty)?)));
    let (kept, free): (Vec<_>, Vec<_>) = named.partition(|(ty, name)| {
        linked.contains(ty)
            || name.starts_with(names::TYPE_PREFIX.as_bytes())
            || words(name).all(is_keyword)
    });
    let taken: HashSet<_> = kept.iter().map(|&(_, name)| name).collect();
    let mut numbers = 0u32..;
    let rename = |(ty, old): (Type, &[u8])| {
        let new = numbers.find_map(|number| {
            let own = format!("s{number}");
            let pieces = words(old).map(|it| if is_keyword(it) { it } else { own.as_bytes() });
            Some(Vec::from_iter(pieces.flatten().copied())).filter(|it| !taken.contains(&it[..]))
        })?;
        (new != old).then_some((ty, new))
    };
    Ok(free.into_iter().filter_map(rename).collect())
}

/// The types of what a library exports and imports, which a linker matches by their names.
fn linked_types(cx: &Context, shader: &Shader) -> HashSet<Type> {
    let functions = shader.module.functions().filter(|(_, def)| !is_op_name(def.name()));
    let variables = shader.module.variables().filter(|(_, def)| !def.linkage.is_local());
    let globals =
        functions.map(|it| Constant::from(it.0)).chain(variables.map(|it| Constant::from(it.0)));
    let symbols = shader.resources.iter().map(|resource| resource.symbol(cx));
    // From shader model 6.6, the global of a resource is a handle, and only its record has the type.
    let mut worklist = Vec::from_iter(globals.chain(symbols).map(|it| cx.constant_type(it)));
    let mut found = HashSet::new();
    while let Some(ty) = worklist.pop() {
        if found.insert(ty) {
            worklist.extend(cx.type_kind(ty).parts());
        }
    }
    found
}

/// The identifiers of a name, and the runs of punctuation between them.
fn words(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    name.chunk_by(|&a, &b| is_punctuation(a) == is_punctuation(b))
}

fn is_punctuation(byte: u8) -> bool {
    byte != b'_' && (byte == b' ' || byte.is_ascii_punctuation())
}

/// Drivers and validators know HLSL's objects by their names, as in `class.RWBuffer<float>`.
fn is_keyword(word: &[u8]) -> bool {
    let view = word.strip_prefix(b"RW").or(word.strip_prefix(b"RasterizerOrdered")).unwrap_or(word);
    word.iter().all(|&byte| byte.is_ascii_digit() || is_punctuation(byte))
        || KEYWORDS.iter().any(|known| known.as_bytes() == view)
        || ResourceKind::KNOWN.iter().any(|kind| kind.to_string().as_bytes() == view)
}

/// The declaration of an op that takes a struct ends in its name, as `dx.op.dispatchMesh.struct.Payload` does.
fn rename_ops(cx: &Context, module: &mut Module, structs: &HashMap<Type, Vec<u8>>) {
    let mut renamed = Vec::new();
    let mut seen = HashSet::new();
    for (_, body) in module.bodies() {
        let calls = body.all_insts().filter_map(|inst| OpCall::of(cx, module, body.kind(inst)));
        let callees = calls.filter(|call| seen.insert(call.callee()));
        renamed.extend(callees.filter_map(|call| {
            let ty = call.overload(cx).map(|ty| cx.pointee(ty).unwrap_or(ty))?;
            let class = module[call.callee()].name().strip_suffix(cx.struct_name(ty)?)?;
            Some((call.callee().into(), [class, structs.get(&ty)?].concat()))
        }));
    }
    rename_all(module, &renamed);
}
