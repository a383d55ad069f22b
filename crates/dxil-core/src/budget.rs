//! Bounds how far an input may expand when it is read.

use crate::limits::{
    FIELD_EXPANSION_ALLOWANCE, MAX_MACRO_EXPANSION, MAX_MACRO_GROWTH, MAX_METADATA_EXPANSION,
    MAX_PART_EXPANSION, MAX_REFLECTION_BYTES, MAX_SOURCE_BYTES, METADATA_EXPANSION_ALLOWANCE,
    PART_EXPANSION_ALLOWANCE,
};

/// How much a reader may still produce.
///
/// DXIL's formats share data through offsets, abbreviations and metadata nodes, so a small input can describe
/// a huge result. A reader earns credit for each byte of input, and spends it on each thing that it copies.
///
/// ```
/// let mut budget = dxil_core::Budget::for_part(1000);
/// assert!(budget.spend(64_000).is_ok());
/// assert!(budget.spend(1 << 30).is_err());
/// ```
#[derive(Clone, Debug)]
pub struct Budget {
    left: usize,
    credit_per_byte: usize,
    subject: Subject,
}

/// What a budget is for, and what to say when it runs out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Subject {
    #[error("the input describes far more than its size accounts for")]
    Fields,
    #[error("shared offsets expand the part past the limit of {MAX_PART_EXPANSION} times its size")]
    Part,
    #[error(
        "shared nodes are repeated past the limit of {MAX_METADATA_EXPANSION} times their size"
    )]
    Metadata,
    #[error("the types expand past the limit of {} MiB", MAX_REFLECTION_BYTES >> 20)]
    Reflection,
    #[error("the sources are over the limit of {} MiB", MAX_SOURCE_BYTES >> 20)]
    Sources,
    #[error(
        "macros and includes expand past the limit of {MAX_MACRO_EXPANSION} times the files' size and {} MiB more",
        MAX_MACRO_GROWTH >> 20
    )]
    Macros,
}

impl Budget {
    /// The fields that `len` bytes of bitcode or module text may describe: about one for each bit.
    pub fn for_fields(len: usize) -> Self {
        Self::new(Subject::Fields, FIELD_EXPANSION_ALLOWANCE, 8, len)
    }

    /// The bytes that a container part of `len` bytes may take up once it is read.
    pub fn for_part(len: usize) -> Self {
        Self::new(Subject::Part, PART_EXPANSION_ALLOWANCE, MAX_PART_EXPANSION, len)
    }

    /// The bytes that may be copied out of metadata. Call [`earn`](Self::earn) once for each distinct node.
    pub fn for_metadata() -> Self {
        Self::new(Subject::Metadata, METADATA_EXPANSION_ALLOWANCE, MAX_METADATA_EXPANSION, 0)
    }

    /// The bytes that a shader's type annotations or buffer layouts may take up, whatever the input's size.
    pub fn for_reflection() -> Self {
        Self::new(Subject::Reflection, MAX_REFLECTION_BYTES, 0, 0)
    }

    /// The bytes of source files and arguments that may be copied out of a module, whatever its size.
    pub fn for_sources() -> Self {
        Self::new(Subject::Sources, MAX_SOURCE_BYTES, 0, 0)
    }

    /// The bytes that a preprocessor may go through. Call [`earn`](Self::earn) once for each file.
    pub fn for_macros() -> Self {
        Self::new(Subject::Macros, MAX_MACRO_GROWTH, MAX_MACRO_EXPANSION, 0)
    }

    fn new(subject: Subject, allowance: usize, credit_per_byte: usize, len: usize) -> Self {
        let mut budget = Self { left: allowance, credit_per_byte, subject };
        budget.earn(len);
        budget
    }

    /// Adds the credit for `len` more bytes of input.
    #[inline]
    pub fn earn(&mut self, len: usize) {
        self.left = self.left.saturating_add(len.saturating_mul(self.credit_per_byte));
    }

    /// Takes `amount` from the budget.
    ///
    /// # Errors
    ///
    /// If less than that is left. The budget is then empty, so a reader that carries on cannot spend the rest.
    #[inline]
    pub fn spend(&mut self, amount: usize) -> Result<(), BudgetExceeded> {
        let left = self.left.checked_sub(amount);
        self.left = left.unwrap_or(0);
        if left.is_some() { Ok(()) } else { Err(BudgetExceeded(self.subject)) }
    }
}

/// A [`Budget`] ran out. The message says which limit that was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct BudgetExceeded(Subject);
