//! The flat arrays that SROA leaves on the stack: constant ones become tables, and short ones selects.

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::body::edit::Replacements;
use crate::inst::Operation;
use crate::optimizer::cursor::{Cursor, defined};
use crate::optimizer::intrinsics::is_plain;
use crate::{
    AddressSpace, Body, CastOp, Cfg, Constant, Context, HandleMap, Inst, IntPredicate, Linkage,
    Module, Type, TypeKind, Value,
};

/// The longest array that is indexed with selects. Drivers put an array that is indexed in slow memory.
const MAX_SELECTED_LEN: u64 = 4;

#[derive(Clone, Copy)]
struct Access {
    inst: Inst,
    /// `None` for a store of the whole array.
    index: Option<Value>,
    /// `None` for a load.
    stored: Option<Value>,
}

/// An `alloca` of an array of numbers, whose address is used only to load and store.
struct Array {
    alloca: Inst,
    element: Type,
    len: u64,
    /// In reverse postorder.
    accesses: Vec<Access>,
}

fn find_arrays(cx: &Context, body: &Body, cfg: &Cfg) -> Vec<Array> {
    let mut arrays = IndexMap::<Inst, Option<Array>, hashbrown::DefaultHashBuilder>::default();
    for alloca in body.insts(body.entry()) {
        if let Operation::Alloca { ty, .. } = body.operation(alloca)
            && let TypeKind::Array { element, len: len @ 1.. } = cx.type_kind(ty)
            && cx.number_bits(element).is_some()
            && cx.as_uint(body.operands(alloca)[0]) == Some(1)
        {
            arrays.insert(alloca, Some(Array { alloca, element, len, accesses: Vec::new() }));
        }
    }
    if arrays.is_empty() {
        return Vec::new();
    }
    let mut is_array = HandleMap::<Inst, bool>::new();
    for &alloca in arrays.keys() {
        is_array[alloca] = true;
    }
    let target = |pointer: Inst| match (body.operation(pointer), body.operands(pointer)) {
        (Operation::GetElementPtr { .. }, &[base, _, index]) => {
            Some((base.as_inst()?, Some(index)))
        }
        _ => Some((pointer, None)),
    };
    for inst in cfg.reverse_postorder().iter().flat_map(|&block| body.insts(block)) {
        let operands = body.operands(inst);
        for (position, operand) in operands.iter().enumerate() {
            let Some((alloca, index)) =
                operand.as_inst().and_then(target).filter(|it| is_array[it.0])
            else {
                continue;
            };
            let stored = match (body.operation(inst), position) {
                (Operation::GetElementPtr { .. }, 0)
                    if index.is_none() && operands.len() == 3 && cx.is_zero(operands[1]) =>
                {
                    continue;
                }
                (Operation::Load(access), _) if is_plain(access) && index.is_some() => None,
                (Operation::Store(access), 1) if is_plain(access) => Some(operands[0]),
                _ => {
                    arrays[&alloca] = None;
                    continue;
                }
            };
            if let Some(array) = &mut arrays[&alloca] {
                array.accesses.push(Access { inst, index, stored });
            }
        }
    }
    arrays.into_values().flatten().collect()
}

/// Turns each array that only ever gets constants into a constant global, and removes each store of a whole array
/// that is overwritten at once. `tables` holds the globals so far by their contents. Returns whether it did either.
pub(in crate::optimizer) fn find_constant_arrays(
    cx: &Context,
    module: &mut Module,
    body: &mut Body,
    cfg: &Cfg,
    tables: &mut HashMap<Constant, Value>,
) -> bool {
    let (mut values, mut has_changed) = (Replacements::default(), false);
    for array in find_arrays(cx, body, cfg) {
        // With no dynamic index, SROA does better.
        let is_indexed = array
            .accesses
            .iter()
            .any(|it| it.index.is_some_and(|index| index.as_constant().is_none()));
        let Some(contents) = is_indexed.then(|| constant_contents(cx, body, &array)).flatten()
        else {
            has_changed |= remove_overwritten_fills(cx, body, &array);
            continue;
        };
        let number = tables.len();
        let table = *tables.entry(contents).or_insert_with(|| {
            let ty = cx.constant_type(contents);
            let table =
                module.add_variable(cx, format!("table.{number}"), ty, AddressSpace::DEFAULT);
            let def = &mut module[table];
            (def.linkage, def.is_constant, def.unnamed_addr) = (Linkage::Internal, true, true);
            (def.initializer, def.align) = (Some(contents), cx.natural_align(ty));
            table.into()
        });
        for access in array.accesses.iter().filter(|it| it.stored.is_some()) {
            body.remove(access.inst);
        }
        values.insert(array.alloca.into(), table);
        body.remove(array.alloca);
        has_changed = true;
    }
    values.apply(cx, body);
    has_changed
}

/// The array's contents, if one block stores constants to it with no load between. A load that comes first reads
/// memory that is undefined, or that holds the same.
fn constant_contents(cx: &Context, body: &Body, array: &Array) -> Option<Constant> {
    let is_store = |access: &Access| access.stored.is_some();
    let stores = &array.accesses
        [array.accesses.iter().position(is_store)?..=array.accesses.iter().rposition(is_store)?];
    let (ty, mut whole, mut elements) = (cx.array(array.element, array.len), None, HashMap::new());
    for store in stores {
        let value = defined(cx, store.stored?).as_constant()?;
        if body.block_of(store.inst) != body.block_of(stores[0].inst) {
            return None;
        }
        match store.index {
            Some(index) => _ = elements.insert(cx.as_uint(index)?, value),
            None => (whole, elements) = (Some(value), HashMap::new()),
        }
    }
    // A table that is mostly unwritten would be larger than the code.
    if elements.is_empty() || array.len > 16 * elements.len() as u64 {
        return whole.filter(|_| elements.is_empty());
    }
    let element = |index| {
        let stored = elements.get(&index).copied().or_else(|| cx.constant_member(whole?, index));
        stored.unwrap_or_else(|| cx.zero(array.element))
    };
    cx.const_aggregate(ty, &Vec::from_iter((0..array.len).map(element))).ok()
}

fn remove_overwritten_fills(cx: &Context, body: &mut Body, array: &Array) -> bool {
    let (mut fill, mut written, mut has_changed) = (None::<Inst>, HashSet::new(), false);
    for access in &array.accesses {
        fill = fill.filter(|&it| {
            access.stored.is_some() && body.block_of(it) == body.block_of(access.inst)
        });
        if let Some(index) = access.index.and_then(|it| cx.as_uint(it)).filter(|&it| it < array.len)
        {
            written.insert(index);
        }
        if let Some(dead) =
            fill.take_if(|_| access.index.is_none() || written.len() as u64 == array.len)
        {
            body.remove(dead);
            has_changed = true;
        }
        if access.index.is_none() {
            (fill, written) = (Some(access.inst), HashSet::new());
        }
    }
    has_changed
}

/// Gives each access to a short array constant indices, so that SROA can promote it. Returns whether it did.
pub(in crate::optimizer) fn select_small_arrays(cx: &Context, body: &mut Body, cfg: &Cfg) -> bool {
    let (mut values, mut has_changed) = (Replacements::default(), false);
    for array in find_arrays(cx, body, cfg).iter().filter(|array| array.len <= MAX_SELECTED_LEN) {
        for &Access { inst, index, .. } in &array.accesses {
            let Some(index) = index.filter(|index| index.as_constant().is_none()) else { continue };
            let stored =
                matches!(body.operation(inst), Operation::Store(_)).then(|| body.operands(inst)[0]);
            let mut at = Cursor { cx, body, before: inst };
            let (index, mut loaded) = (at.resize(index, cx.i32(), CastOp::SExt), None);
            for position in (0..array.len).rev() {
                let address =
                    at.member_address(array.alloca.into(), &[position as u32], array.element);
                let (old, is_picked) =
                    (at.load(address), at.compare(IntPredicate::Eq, index, position));
                match stored {
                    Some(new) => {
                        let new = at.select(is_picked, new, old);
                        at.store(new, address);
                    }
                    None => {
                        loaded = Some(loaded.map_or(old, |other| at.select(is_picked, old, other)))
                    }
                }
            }
            if let Some(loaded) = loaded {
                values.insert(inst.into(), loaded);
            }
            body.remove(inst);
            has_changed = true;
        }
    }
    values.apply(cx, body);
    has_changed
}
