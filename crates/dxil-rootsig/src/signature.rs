//! A whole root signature: a version and a list of elements.

use crate::{RootElement, RootFlags, StaticSampler, Version};

/// What a pipeline binds, and where.
///
/// Elements keep the order of the text, as LLVM's metadata does. `RTS0` keeps only the order of the
/// parameters and that of the static samplers.
///
/// `Display` prints text on one line, as DXC needs it, and `{:#}` one element a line. `FromStr`
/// reads text as version 1.1, or as 1.2 if a static sampler has flags.
#[derive(Clone, Debug, PartialEq)]
pub struct RootSignature {
    pub(crate) version: Version,
    pub(crate) elements: Vec<RootElement>,
}

impl RootSignature {
    /// A signature that binds nothing.
    pub fn new(version: Version) -> Self {
        Self { version, elements: Vec::new() }
    }

    /// Appends an element.
    #[must_use]
    pub fn with(mut self, element: impl Into<RootElement>) -> Self {
        self.push(element);
        self
    }

    /// Appends an element.
    pub fn push(&mut self, element: impl Into<RootElement>) {
        self.elements.push(element.into());
    }

    /// The version. [`convert`](Self::convert) changes it.
    pub fn version(&self) -> Version {
        self.version
    }

    /// Every element, in order.
    pub fn elements(&self) -> &[RootElement] {
        &self.elements
    }

    /// The elements, to edit.
    pub fn elements_mut(&mut self) -> &mut Vec<RootElement> {
        &mut self.elements
    }

    /// The root flags, which are empty if no element gives them.
    pub fn flags(&self) -> RootFlags {
        let flags = self.elements.iter().filter_map(|element| match element {
            RootElement::Flags(flags) => Some(*flags),
            _ => None,
        });
        flags.collect()
    }

    /// The root parameters, in the order of their indices.
    pub fn parameters(&self) -> impl Iterator<Item = &RootElement> {
        self.elements.iter().filter(|element| element.is_parameter())
    }

    /// The static samplers, in order.
    pub fn static_samplers(&self) -> impl Iterator<Item = &StaticSampler> {
        self.elements.iter().filter_map(|element| match element {
            RootElement::StaticSampler(sampler) => Some(sampler),
            _ => None,
        })
    }

    /// The size of the root arguments in DWORDs: 1 for each constant and table, 2 for each root
    /// descriptor. Direct3D 12 allows 64, except in a local signature.
    pub fn cost(&self) -> u64 {
        self.elements.iter().map(RootElement::cost).fold(0, u64::saturating_add)
    }
}

impl Default for RootSignature {
    /// An empty signature of version 1.1, which is DXC's default.
    fn default() -> Self {
        Self::new(Version::V1_1)
    }
}
