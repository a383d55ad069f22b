//! Handles to the inputs and outputs of an entry point.

use dxil_core::{ComponentType, SemanticKind};

use super::SignaturePoint;

/// What reads and writes need to know of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Port {
    pub(super) point: SignaturePoint,
    pub(super) kind: SemanticKind,
    /// The element's position, or `None` for a system value that has no element.
    pub(super) id: Option<u32>,
    pub(super) component: ComponentType,
    pub(super) rows: u32,
    pub(super) columns: u8,
}

/// An input of an entry point, to read in its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input(pub(super) Port);

/// An output of an entry point, to write in its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Output(pub(super) Port);
