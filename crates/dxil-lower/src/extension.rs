//! The trait that leads from a builder to the lowering layer.

use dxil_ir::Builder;

use crate::{Flow, Math};

mod sealed {
    pub trait Sealed {}
    impl Sealed for dxil_ir::Builder<'_> {}
}

/// Gives a [`Builder`] maths and structured control flow: `b.math().normalize(v)`, `b.flow().begin_loop()`.
pub trait LowerExt<'a>: sealed::Sealed {
    /// Operators and functions on scalars, vectors and matrices, for one call.
    fn math(&mut self) -> Math<'_, 'a>;

    /// Structured control flow, for one call.
    fn flow(&mut self) -> Flow<'_, 'a>;

    /// Emits [precise](Builder::set_precise) code, which no optimiser may rearrange.
    fn precise<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T;
}

impl<'a> LowerExt<'a> for Builder<'a> {
    #[inline]
    fn math(&mut self) -> Math<'_, 'a> {
        Math { b: self }
    }

    #[inline]
    fn flow(&mut self) -> Flow<'_, 'a> {
        Flow::new(self)
    }

    fn precise<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.set_precise(true);
        let result = emit(self);
        self.set_precise(before);
        result
    }
}
