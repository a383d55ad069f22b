//! Writes types, constants and operands.

use std::ops::Range;

use super::numbering::{Locals, metadata_operand};
use super::{BAD_REFERENCE, Earlier, Writer};
use crate::constant::ConstantExpr;
use crate::eval::sign_extend;
use crate::handle::Handle;
use crate::inst::Operation;
use crate::spelling::{Text, TypeSpeller};
use crate::text::float;
use crate::{Block, Constant, ConstantKind, HandleMap, Type, TypeKind, Value, ValueKind};

type Table<K> = fn(&mut Earlier) -> &mut HandleMap<K, Range<usize>>;

impl Writer<'_> {
    /// Copies the cached text of `key`, or calls `spell` to write it for the first time.
    #[inline(always)]
    fn cached<K: Handle>(&mut self, table: Table<K>, key: K, spell: fn(&mut Self, K)) {
        match self.earlier.as_mut().map(|earlier| (&*table(earlier))[key].clone()) {
            Some(range) if !range.is_empty() => self.out.repeat(range),
            _ => self.fill_cache(table, key, spell),
        }
    }

    #[inline(never)]
    fn fill_cache<K: Handle>(&mut self, table: Table<K>, key: K, spell: fn(&mut Self, K)) {
        let start = self.out.len();
        spell(self, key);
        if let Some(earlier) = &mut self.earlier {
            table(earlier)[key] = start..self.out.len();
        }
    }

    pub(super) fn with_speller(&mut self, write: impl FnOnce(&TypeSpeller<'_>, &mut Text)) {
        let structs = &self.numbering.structs;
        let identified = &|out: &mut Text, ty, name: &[u8]| structs.write_label(out, ty, name);
        write(&TypeSpeller { cx: self.cx, identified }, &mut self.out);
    }

    #[inline]
    pub(super) fn ty(&mut self, ty: Type) {
        let spell = |this: &mut Self, ty| this.with_speller(|speller, out| speller.write(out, ty));
        self.cached(|earlier| &mut earlier.types, ty, spell);
    }

    pub(super) fn constant(&mut self, constant: Constant) {
        self.cached(|earlier| &mut earlier.constants, constant, Self::spell_constant);
    }

    #[inline]
    pub(super) fn typed_constant(&mut self, constant: Constant) {
        let spell = |this: &mut Self, constant| {
            if this.cx.constant_type(constant) == this.cx.i32()
                && let Some(bits) = this.cx.as_uint(constant)
            {
                this.out.put("i32 ").signed(sign_extend(bits, 32));
                return;
            }
            this.ty(this.cx.constant_type(constant));
            this.out.put(" ");
            this.constant(constant);
        };
        self.cached(|earlier| &mut earlier.typed_constants, constant, spell);
    }

    fn spell_constant(&mut self, constant: Constant) {
        let ty = self.cx.constant_type(constant);
        let type_kind = self.cx.type_kind(ty);
        let width =
            if let TypeKind::Int(bits) | TypeKind::Float(bits) = type_kind { bits } else { 0 };
        match self.cx.constant_kind(constant) {
            _ if self.out.is_past_limit() => {}
            ConstantKind::Undef => _ = self.out.put("undef"),
            ConstantKind::Null => {
                self.out.put(match type_kind {
                    TypeKind::Pointer { .. } => "null",
                    TypeKind::Int(_) => "0",
                    _ => "zeroinitializer",
                });
            }
            ConstantKind::Int(bits) if width == 1 => self.boolean(bits),
            ConstantKind::Int(bits) => _ = self.out.signed(sign_extend(bits, width)),
            ConstantKind::WideInt([low, high]) => {
                let value = i128::from(sign_extend(high, width - 64)) << 64 | i128::from(low);
                self.out.put(&value.to_string());
            }
            ConstantKind::Float(bits) => float::write(&mut self.out, bits, width),
            ConstantKind::Aggregate(members) => self.aggregate(type_kind, members),
            ConstantKind::Variable(variable) => {
                self.global(constant, self.module.variable(variable).map(|def| def.name()))
            }
            ConstantKind::Function(function) => {
                self.global(constant, self.module.function(function).map(|def| def.name()))
            }
            ConstantKind::Expr(expr) => self.expression(expr, ty),
        }
    }

    pub(super) fn boolean(&mut self, number: u64) {
        self.out.put(if number == 0 { "false" } else { "true" });
    }

    fn global(&mut self, global: Constant, name: Option<&[u8]>) {
        let number = self.numbering.unnamed_globals.get(&global).copied();
        self.identifier("@", number, name.unwrap_or_default());
    }

    #[inline]
    fn identifier(&mut self, sigil: &str, number: Option<u32>, name: &[u8]) {
        match number {
            Some(number) => self.out.put(sigil).number(number),
            None if name.is_empty() => self.out.put(BAD_REFERENCE),
            None => self.out.put(sigil).name(name),
        };
    }

    fn aggregate(&mut self, type_kind: TypeKind<'_>, members: &[Constant]) {
        let (open, close) = match type_kind {
            TypeKind::Array { element, .. } => {
                let byte = |&member| self.cx.as_uint(member).map(|byte| byte as u8);
                if element == self.cx.i8()
                    && let Some(bytes) = members.iter().map(byte).collect::<Option<Vec<_>>>()
                {
                    self.out.put("c").quoted(&bytes);
                    return;
                }
                ("[", "]")
            }
            TypeKind::Vector { .. } => ("<", ">"),
            TypeKind::Struct { packed: true, .. } => ("<{ ", " }>"),
            _ => ("{ ", " }"),
        };
        self.out.put(open);
        self.typed_constants(members.iter().copied());
        self.out.put(close);
    }

    fn typed_constants(&mut self, constants: impl Iterator<Item = Constant>) {
        for (position, constant) in constants.enumerate() {
            self.out.separate(position);
            self.typed_constant(constant);
        }
    }

    fn expression(&mut self, expr: ConstantExpr<'_>, ty: Type) {
        let operands = || ConstantKind::Expr(expr).parts();
        self.operation(expr.op);
        self.out.put(" (");
        if let Operation::GetElementPtr { .. } = expr.op {
            self.pointee(operands().next().map(|pointer| self.cx.constant_type(pointer)));
        }
        self.typed_constants(operands());
        if let Operation::Cast(_) = expr.op {
            self.out.put(" to ");
            self.ty(ty);
        }
        self.out.put(")");
    }

    /// Writes the type that a `getelementptr` states before its operands.
    pub(super) fn pointee(&mut self, pointer: Option<Type>) {
        self.known_type(pointer.and_then(|pointer| self.cx.pointee(pointer)));
        self.out.put(", ");
    }

    #[inline]
    pub(super) fn known_type(&mut self, ty: Option<Type>) {
        match ty {
            Some(ty) => self.ty(ty),
            None => _ = self.out.put(BAD_REFERENCE),
        }
    }

    /// The type of an operand, unless it is another function's.
    #[inline]
    pub(super) fn type_of(&self, locals: &Locals<'_>, value: Value) -> Option<Type> {
        let body = locals.body;
        match value.as_inst() {
            Some(inst) => body.owns_inst(inst).then(|| body.inst_type(inst)),
            None => body.owns(value).then(|| body.value_type(self.cx, value)),
        }
    }

    #[inline]
    pub(super) fn typed_value(&mut self, locals: &Locals<'_>, value: Value) {
        if let Some(constant) = value.as_constant() {
            return self.typed_constant(constant);
        }
        if let Some((inst, number)) = locals.numbered_inst(value) {
            self.ty(locals.body.inst_type(inst));
            return self.out.put(" ").numbered(number);
        }
        self.other_typed_value(locals, value);
    }

    fn other_typed_value(&mut self, locals: &Locals<'_>, value: Value) {
        self.known_type(self.type_of(locals, value));
        self.out.put(" ");
        self.value(locals, value);
    }

    #[inline(always)]
    pub(super) fn value(&mut self, locals: &Locals<'_>, value: Value) {
        match (locals.numbered_inst(value), value.as_constant()) {
            (Some((_, number)), _) => self.out.numbered(number),
            (_, Some(constant)) => self.constant(constant),
            _ => self.other_value(locals, value),
        }
    }

    fn other_value(&mut self, locals: &Locals<'_>, value: Value) {
        let body = locals.body;
        match value.kind() {
            ValueKind::Constant(constant) => self.constant(constant),
            ValueKind::Metadata(metadata) => self.metadata(Some(metadata)),
            _ if !body.owns(value) => _ = self.out.put(BAD_REFERENCE),
            ValueKind::Inst(inst) => self.identifier("%", None, body.name(inst)),
            ValueKind::Param(position) => {
                self.identifier("%", locals.params[position as usize], body.name(value))
            }
            ValueKind::LocalMetadata(local) => match metadata_operand(self.cx, body, value) {
                Some(empty) => self.metadata(Some(empty)),
                None => self.typed_value(locals, local),
            },
        }
    }

    pub(super) fn block(&mut self, locals: &Locals<'_>, block: Block) {
        if locals.body.owns_block(block) {
            self.identifier("%", locals.blocks[block], locals.body.block_name(block));
        } else {
            self.out.put(BAD_REFERENCE);
        }
    }
}
