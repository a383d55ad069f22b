//! Turns a body's `llvm.dbg` calls into its [records](crate::body::records), and back.

use dxil_core::limits::MAX_DEBUG_RECORDS;
use dxil_core::names;
use hashbrown::{HashMap, HashSet};

use super::read::{DECLARE, VALUE};
use super::{DebugShape, Piece, dwarf};
use crate::body::NewInst;
use crate::body::records::{Declare, Record, Records};
use crate::error::{Result, ensure};
use crate::inst::Operation;
use crate::{
    AddressSpace, AttributeKind, AttributeList, Block, Body, CallingConvention, CastOp, Context,
    GlobalVariable, HandleMap, Inst, Linkage, MemoryAccess, Metadata, Module, Type, Value,
};

/// Takes the calls out of each function. At the debug level, each `llvm.dbg.value` with a line is a statement.
#[cfg(feature = "passes")]
pub(crate) fn detach(cx: &Context, module: &mut Module, is_debug_level: bool) {
    if [DECLARE, VALUE].iter().all(|name| module.function_named(name).is_none()) {
        return;
    }
    // Code that has been at the debug level has an instruction for each statement already.
    let nothing = nothing_in(cx, module).filter(|_| is_debug_level).map(|it| [address_of(cx, it)]);
    let marks_statements = is_debug_level && nothing.is_none();
    for function in Vec::from_iter(module.bodies().map(|(function, _)| function)) {
        let Some(mut body) = module[function].body.take() else { continue };
        for inst in Vec::from_iter(body.all_insts()) {
            if let Some(call) = super::DebugCall::at(cx, module, &body, inst) {
                record(cx, &mut body, inst, call, marks_statements);
                body.remove(inst);
            } else if nothing.is_some_and(|address| body.operands(inst) == address)
                && let (Some(block), Some(location)) = (body.block_of(inst), body.location(inst))
            {
                body.add_record(block, Some(inst), Record::Statement(location));
            }
        }
        module[function].body = Some(body);
    }
}

#[cfg(feature = "passes")]
fn record(cx: &Context, body: &mut Body, inst: Inst, call: super::DebugCall, is_statement: bool) {
    let (Some(block), Some(location)) = (body.block_of(inst), body.location(inst)) else { return };
    let bits = call.bits.unwrap_or(u64::MAX);
    let piece = Piece { variable: call.variable, location, offset: call.offset, bits };
    if call.is_declare {
        let dimensions = call.dimensions.into();
        let declare = call.value.map(|address| Declare { address, piece, dimensions });
        return body.records_mut().declares.extend(declare);
    }
    let is_parameter = || cx.as_md_debug(call.variable).and_then(|it| it.number("arg")) != Some(0);
    // A parameter has its value before the function's first stop.
    if is_statement && !is_parameter() && line_of(cx, location).0 != Some(0) {
        body.add_record(block, Some(inst), Record::Statement(location));
    }
    let value = call.value.unwrap_or_else(|| cx.undef(cx.i32()).into());
    body.add_record(block, Some(inst), Record::Value(piece, value));
}

/// The variable that statements with no code load from.
fn nothing_in(cx: &Context, module: &Module) -> Option<GlobalVariable> {
    module.variable_named(names::NOTHING).filter(|&it| module[it].ty() == cx.array(cx.i32(), 1))
}

fn address_of(cx: &Context, nothing: GlobalVariable) -> Value {
    let operands = [nothing.into(), cx.constant(0u32), cx.constant(0u32)];
    let address = cx.const_expr(Operation::GetElementPtr { in_bounds: true }, &operands, None);
    address.expect("the variable is an array").into()
}

/// A location's line, and the call that it was inlined at.
type Line = (Option<u64>, Option<Metadata>);

fn line_of(cx: &Context, location: Metadata) -> Line {
    cx.as_md_debug(location).map_or((None, None), |it| (it.number("line"), it.operand("inlinedAt")))
}

/// Puts a body's records among its instructions. At the debug level, it also adds the instructions that debuggers need.
pub(crate) fn attach(
    cx: &Context,
    module: &mut Module,
    body: &mut Body,
    is_debug_level: bool,
) -> Result<()> {
    let Some(records) = body.take_records() else { return Ok(()) };
    ensure!(
        !records.is_full(),
        Limit,
        "debug info would have more than {MAX_DEBUG_RECORDS} values of variables"
    );
    let (sizes, has_value, callees, seen) = Default::default();
    let nothing = nothing_in(cx, module);
    let mut writer =
        Writer { nothing, cx, module, body, is_debug_level, sizes, has_value, callees, seen };
    for (_, piece, value) in records.values() {
        writer.has_value[piece.variable] |= writer.is_available(value);
    }
    for block in Vec::from_iter(writer.body.blocks()) {
        writer.write_block(&records, block);
    }
    for declare in records.declares.iter().rev() {
        writer.write_declare(declare);
    }
    Ok(())
}

struct Writer<'a> {
    cx: &'a Context,
    module: &'a mut Module,
    body: &'a mut Body,
    is_debug_level: bool,
    sizes: HashMap<Metadata, u64>,
    /// Whether a variable has a value anywhere. If not, there is no need to say where it has none.
    has_value: HandleMap<Metadata, bool>,
    /// `llvm.dbg.value` and `llvm.dbg.declare`, once they are declared.
    callees: [Option<Value>; 2],
    nothing: Option<GlobalVariable>,
    seen: HashSet<(Metadata, Option<Metadata>, u64, u64)>,
}

impl Writer<'_> {
    fn is_available(&self, value: Value) -> bool {
        match value.as_inst() {
            Some(inst) => self.body.block_of(inst).is_some(),
            None => !self.cx.is_undef(value) && self.cx.pointee(self.type_of(value)).is_none(),
        }
    }

    fn type_of(&self, value: Value) -> Type {
        self.body.value_type(self.cx, value)
    }

    fn write_block(&mut self, records: &Records, block: Block) {
        let (mut previous, mut next) = (None, self.body.first_inst(block));
        let (mut values, mut unsure, mut line) = (Vec::new(), 0, None);
        while let Some(inst) = next {
            // The records among the phis come after them all.
            let before = match self.body.operation(inst) {
                Operation::Phi => None,
                _ => Some(inst),
            };
            for position in records.positions(block, previous) {
                values.push(records.get(position));
            }
            if let Some(before) = before.filter(|_| !values.is_empty()) {
                self.write_run(&mut values, before, (&mut unsure, &mut line));
            }
            if self.is_debug_level && before.is_some() {
                line = self.body.location(inst).map(|it| line_of(self.cx, it));
            }
            (previous, next) = (Some(inst), self.body.next_inst(inst));
        }
    }

    /// Writes the records between two instructions.
    fn write_run(
        &mut self,
        run: &mut Vec<Record>,
        before: Inst,
        (unsure, line): (&mut u32, &mut Option<Line>),
    ) {
        let mut values = Vec::new();
        for record in run.drain(..) {
            match record {
                Record::BeginUnsure => *unsure += 1,
                Record::EndUnsure => *unsure -= 1,
                Record::Value(piece, value) if *unsure == 0 && self.is_available(value) => {
                    values.push((piece, value))
                }
                Record::Value(piece, value) if self.has_value[piece.variable] => {
                    values.push((piece, self.cx.undef(self.type_of(value)).into()))
                }
                Record::Statement(location) if self.is_debug_level => {
                    let own = line_of(self.cx, location);
                    if line.replace(own) != Some(own) {
                        self.write_values(&mut values, before);
                        self.write_nothing(location, before);
                    }
                }
                Record::Value(..) | Record::Statement(_) => {}
            }
        }
        self.write_values(&mut values, before);
    }

    /// Writes the last value of each piece: no instruction comes between them, so no other can be seen.
    fn write_values(&mut self, values: &mut Vec<(Piece, Value)>, mut before: Inst) {
        let cx = self.cx;
        self.seen = HashSet::new();
        let is_alone = values.len() == 1;
        while let Some((piece, mut value)) = values.pop() {
            let key = || (piece.variable, line_of(cx, piece.location).1, piece.offset, piece.bits);
            if !is_alone && !self.seen.insert(key()) {
                continue;
            }
            let Some(expression) = self.expression(piece) else { continue };
            // PIX's passes take a `bool` only as an `i32`.
            let mut widened = None;
            if self.type_of(value) == cx.i1() {
                if let Some(truth) = cx.as_uint(value) {
                    value = cx.constant(truth as u32).into();
                } else if self.is_debug_level && value.as_constant().is_none() {
                    let operands = [value];
                    let cast = NewInst::new(Operation::Cast(CastOp::ZExt), cx.i32(), &operands);
                    value = (*widened.insert(self.body.make_inst(cast))).into();
                }
            }
            let offset = cx.constant(0u64).into();
            let args = [value.to_metadata(cx), offset, piece.variable.into(), expression.into()];
            before = self.write_call(false, &args, piece.location, before);
            if let Some(cast) = widened {
                self.body.move_before(cast, before);
                before = cast;
            }
        }
    }

    /// LLVM's verifier refuses a piece that is all of its variable, or that is not within it.
    fn expression(&mut self, piece: Piece) -> Option<Metadata> {
        let cx = self.cx;
        let size = *self.sizes.entry(piece.variable).or_insert_with(|| {
            let ty = cx.as_md_debug(piece.variable).and_then(|it| it.operand("type"));
            ty.map_or(0, |ty| DebugShape::bits(cx, ty))
        });
        if piece.offset == 0 && piece.bits >= size {
            return Some(cx.md_expression(&[]));
        }
        (piece.offset.checked_add(piece.bits)? <= size)
            .then(|| cx.md_expression(&[dwarf::OP_BIT_PIECE, piece.offset, piece.bits]))
    }

    fn write_declare(&mut self, declare: &Declare) -> Option<()> {
        let (cx, Declare { address, piece, dimensions }) = (self.cx, declare);
        let before = match address.as_inst() {
            Some(inst) if self.body.operation(inst) != Operation::Phi => {
                self.body.next_inst(inst)?
            }
            None if address.as_constant().is_none() => self.body.first_inst(self.body.entry())?,
            _ => return None,
        };
        let args =
            [address.to_metadata(cx), piece.variable.into(), self.expression(*piece)?.into()];
        let call = self.write_call(true, &args, piece.location, before);
        if !dimensions.is_empty() {
            let levels = dimensions.iter().flat_map(|it| [it.stride, it.len]);
            let numbers = [piece.offset].into_iter().chain(levels);
            let layout = cx.md_tuple(numbers.map(|it| cx.md_constant(it as u32)));
            self.body.set_attachment(call, cx.attachment_kind(names::VARIABLE_LAYOUT), layout);
        }
        Some(())
    }

    fn write_call(
        &mut self,
        is_declare: bool,
        args: &[Value],
        location: Metadata,
        before: Inst,
    ) -> Inst {
        let cx = self.cx;
        let callee = *self.callees[usize::from(is_declare)].get_or_insert_with(|| {
            let name = if is_declare { DECLARE } else { VALUE };
            let function = self.module.function_named(name).unwrap_or_else(|| {
                let params = Vec::from_iter(args.iter().map(|&it| self.body.value_type(cx, it)));
                let function =
                    self.module.add_function(cx, name, cx.function_type(cx.void(), &params));
                self.module[function].attributes =
                    cx.function_attributes(&[AttributeKind::NO_UNWIND, AttributeKind::READ_NONE]);
                function
            });
            function.into()
        });
        let mut operands = smallvec::SmallVec::<[Value; 5]>::from_slice(args);
        operands.push(callee);
        let (attributes, convention) = (AttributeList::EMPTY, CallingConvention::C);
        let call = Operation::Call { attributes, convention, tail: None };
        self.insert(NewInst::new(call, cx.void(), &operands), location, before)
    }

    /// Adds the load that DXC's `DxilNoops.cpp` gives a statement with no code, for a debugger to stop at.
    fn write_nothing(&mut self, location: Metadata, before: Inst) {
        let cx = self.cx;
        let ty = cx.array(cx.i32(), 1);
        let variable = *self.nothing.get_or_insert_with(|| {
            let variable = self.module.add_variable(cx, names::NOTHING, ty, AddressSpace::DEFAULT);
            let def = &mut self.module[variable];
            (def.linkage, def.is_constant) = (Linkage::Internal, true);
            def.initializer = Some(cx.zero(ty));
            variable
        });
        let address = [address_of(cx, variable)];
        let load = Operation::Load(MemoryAccess::default());
        self.insert(NewInst::new(load, cx.i32(), &address), location, before);
    }

    fn insert(&mut self, new: NewInst<'_>, location: Metadata, before: Inst) -> Inst {
        let inst = self.body.make_inst(new);
        self.body.set_location(inst, Some(location));
        self.body.move_before(inst, before);
        inst
    }
}
