//! Reads global variables, the headers of functions, and their names.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Fields, Reader, Record, look_up, never_in_dxil, text_of, too_short};
use crate::bitcode::codes::{symbol, variable_bits};
use crate::error::{Result, bail, ensure, error};
use crate::global::{Comdat, ComdatSelection, DllStorage, ThreadLocal, Visibility};
use crate::spelling::Name;
use crate::{
    AddressSpace, CallingConvention, Function, FunctionDef, GlobalVariable, Linkage, TypeKind,
    VariableDef,
};

#[derive(Default)]
pub(super) struct Globals {
    sections: Vec<Arc<[u8]>>,
    comdats: Vec<Comdat>,
    /// The number of each variable's initializer, which comes later.
    initializers: Vec<(GlobalVariable, u64)>,
    /// The functions whose bodies are still to come, in order.
    pub(super) bodiless: VecDeque<Function>,
}

/// Maps obsolete linkages to current ones, as `getDecodedLinkage` in DXC's `BitcodeReader.cpp` does.
fn linkage(code: u64) -> Linkage {
    Linkage::from_code(code).unwrap_or(match code {
        1 => Linkage::WeakAny,
        4 => Linkage::LinkOnceAny,
        10 => Linkage::WeakOdr,
        11 => Linkage::LinkOnceOdr,
        13 | 14 => Linkage::Private,
        _ => Linkage::External,
    })
}

/// An item of a table that is numbered from 1, with 0 for none.
fn optional<T: Clone>(table: &[T], what: &str, number: u64) -> Result<Option<T>> {
    number.checked_sub(1).map(|number| look_up(table, what, number).cloned()).transpose()
}

impl Reader<'_> {
    pub(super) fn read_section(&mut self, fields: Fields<'_>) {
        self.globals.sections.push(text_of(fields.0, &mut self.text).into());
    }

    pub(super) fn read_comdat(&mut self, mut fields: Fields<'_>) -> Result<()> {
        let selection = ComdatSelection::from_code(fields.next()?).unwrap_or(ComdatSelection::Any);
        let len = usize::try_from(fields.next()?).unwrap_or(usize::MAX);
        let name = text_of(fields.0.get(..len).ok_or_else(too_short)?, &mut self.text).into();
        self.globals.comdats.push(Comdat { name, selection });
        Ok(())
    }

    pub(super) fn read_variable(&mut self, mut fields: Fields<'_>) -> Result<()> {
        let cx = self.cx;
        let (stated, bits) = (self.ty(&mut fields)?, fields.next()?);
        let pointer = if bits & variable_bits::STATES_VALUE_TYPE == 0 {
            stated
        } else {
            let space = u32::try_from(bits >> variable_bits::SPACE_SHIFT).unwrap_or(u32::MAX);
            cx.pointer_in(stated, AddressSpace::from_raw(space))
        };
        cx.check_type(pointer)?;
        let ty = cx.pointee(pointer).filter(|&ty| cx.is_data_type(ty));
        let ty = ty.ok_or_else(|| {
            error!(Type, "a global variable cannot be a `{}`", pointer.display(cx))
        })?;
        let variable = GlobalVariable(cx.new_global(pointer, false).0);
        self.globals
            .initializers
            .extend(fields.next()?.checked_sub(1).map(|number| (variable, number)));

        let mut def = VariableDef::new(ty);
        def.is_constant = bits & variable_bits::CONSTANT != 0;
        def.linkage = linkage(fields.next()?);
        def.align = fields.align()?;
        def.symbol.section = optional(&self.globals.sections, "section", fields.next()?)?;
        def.symbol.visibility = Visibility::from_code(fields.or_zero());
        def.thread_local = ThreadLocal::from_code(fields.or_zero());
        def.unnamed_addr = fields.or_zero() != 0;
        def.externally_initialized = fields.or_zero() != 0;
        def.symbol.dll_storage = DllStorage::from_code(fields.or_zero());
        def.symbol.comdat = optional(&self.globals.comdats, "comdat", fields.or_zero())?;
        self.module.insert_variable(variable, def);
        self.push_value(variable, pointer)
    }

    pub(super) fn read_function_header(&mut self, mut fields: Fields<'_>) -> Result<()> {
        let cx = self.cx;
        let stated = self.ty(&mut fields)?;
        let ty = cx.pointee(stated).unwrap_or(stated);
        let is_function = matches!(cx.type_kind(ty), TypeKind::Function { .. });
        ensure!(is_function, Type, "a function cannot be a `{}`", ty.display(cx));
        let pointer = cx.pointer(ty);
        let function = Function(cx.new_global(pointer, true).0);

        let mut def = FunctionDef::new(ty);
        def.convention = fields.known("calling convention", |code| {
            code.try_into().ok().map(CallingConvention::from_raw)
        })?;
        if !fields.flag()? {
            self.globals.bodiless.push_back(function);
        }
        def.linkage = linkage(fields.next()?);
        def.attributes = self.attribute_list(&mut fields)?;
        def.align = fields.align()?;
        def.symbol.section = optional(&self.globals.sections, "section", fields.next()?)?;
        def.symbol.visibility = Visibility::from_code(fields.next()?);
        let collector = fields.or_zero();
        def.unnamed_addr = fields.or_zero() != 0;
        let prologue = fields.or_zero();
        def.symbol.dll_storage = DllStorage::from_code(fields.or_zero());
        def.symbol.comdat = optional(&self.globals.comdats, "comdat", fields.or_zero())?;
        match (collector | prologue | fields.or_zero(), fields.or_zero()) {
            (0, 0) => {}
            (0, _) => return Err(never_in_dxil("exceptions, which a personality function is for")),
            _ => {
                return Err(never_in_dxil(
                    "a function with a garbage collector, a prologue or a prefix",
                ));
            }
        }
        self.module.insert_function(function, def);
        self.push_value(function, pointer)
    }

    pub(super) fn read_global_names(&mut self, record: &mut Record) -> Result<()> {
        while let Some(code) = self.stream.next_record(record)? {
            ensure!(
                code == symbol::VALUE,
                Malformed,
                "symbol record {code} is not allowed in a module's symbol table"
            );
            let mut fields = Fields(record);
            let number = fields.next()?;
            let value = look_up(&self.values, "value", number)?.value;
            let Some(global) = value.as_constant().filter(|&it| self.cx.is_global(it)) else {
                bail!(Malformed, "value {number} has a name and is not a global");
            };
            self.module.rename(global, text_of(fields.0, &mut self.text));
        }
        Ok(())
    }

    pub(super) fn finish_globals(&mut self) -> Result<()> {
        if let Some(&function) = self.globals.bodiless.front() {
            bail!(Malformed, "the body of {} is missing", Name("@", self.module[function].name()));
        }
        for &(variable, number) in &self.globals.initializers {
            let (initializer, def) =
                (look_up(&self.values, "value", number)?, &mut self.module[variable]);
            let name = Name("@", def.name());
            ensure!(
                initializer.ty == def.ty(),
                Type,
                "the initializer of {name} has the wrong type"
            );
            def.initializer = initializer.value.as_constant();
        }
        Ok(())
    }
}
