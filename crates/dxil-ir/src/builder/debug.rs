//! Ties the variables of the source to values and to memory.

use super::{Builder, Variable};
use crate::body::records::{Declare, Record};
use crate::debug::{BitLayout, DebugVariable, Piece};
use crate::error::error;
use crate::{IntoValue, Type, Value};

/// Debug info. None of these changes the code that `optimize` makes. They are `llvm.dbg` calls after
/// [`finish`](Self::finish).
impl Builder<'_> {
    /// Says that a variable of the source has this value from here on. The builder's location, if it has one, must be
    /// in the variable's function.
    #[track_caller]
    pub fn debug_value(&mut self, variable: DebugVariable, value: impl IntoValue) {
        let value = self.value(value);
        if let Some(piece) = self.whole(variable, self.type_of(value)) {
            self.record_value(piece, value);
        }
    }

    /// Says that a variable of the source is in the memory of an `alloca`.
    #[track_caller]
    pub fn debug_declare(&mut self, variable: DebugVariable, address: Value) {
        let Some(ty) = self.cx.pointee(self.type_of(address)) else {
            return self.record_error(error!(Type, "`debug_declare` needs a pointer"));
        };
        if let Some(piece) = self.whole(variable, ty) {
            let declare = Declare { address, piece, dimensions: Default::default() };
            self.body.records_mut().declares.push(declare);
        }
    }

    /// Says that a variable of the source is one of the builder's, at each later [`set`](Self::set).
    #[track_caller]
    pub fn debug_variable(&mut self, described: DebugVariable, variable: Variable) {
        if self.is_declared(variable)
            && let Some(piece) = self.whole(described, variable.ty())
        {
            // Line 0, since a phi is no statement to stop at.
            let piece =
                Piece { location: self.cx.md_location(0, 0, described.scope, None), ..piece };
            self.variables.described[variable.slot] = Some(piece);
            let declare =
                Declare { address: variable.slot.into(), piece, dimensions: Default::default() };
            self.body.records_mut().declares.push(declare);
        }
    }

    pub(super) fn record_value(&mut self, piece: Piece, value: Value) {
        if !self.is_terminated() {
            let piece = Piece { location: self.location.unwrap_or(piece.location), ..piece };
            self.body.add_record(self.block, self.before, Record::Value(piece, value));
        }
    }

    /// All of a variable, if its size is that of `ty`.
    #[track_caller]
    fn whole(&mut self, variable: DebugVariable, ty: Type) -> Option<Piece> {
        let (cx, bits) = (self.cx, variable.bits);
        let size = BitLayout::new(cx).size_of(ty);
        if size != bits {
            let ty = ty.display(cx);
            let message = format_args!("its debug type has {bits} bits, and a `{ty}` has {size}");
            self.record_error(error!(Type, "a variable cannot be described: {message}"));
            return None;
        }
        self.has_records = true;
        let location = cx.md_location(variable.line, 0, variable.scope, None);
        Some(Piece { variable: variable.node, location, offset: 0, bits })
    }
}
