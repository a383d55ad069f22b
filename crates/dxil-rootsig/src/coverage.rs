//! Checks that a root signature binds a shader's resources, and finds where.
//!
//! Follows `RootSignatureVerifier::VerifyShader` in DXC's `lib/DxilRootSignature/DxilRootSignatureValidator.cpp`.

use std::fmt;

use dxil_core::{Severity, ShaderKind};

use crate::bindings::Requirements;
use crate::field::Field;
use crate::slot::{Registers, Slot};
use crate::text::Value;
use crate::{
    Error, Finding, Place, Result, RootConstants, RootElement, RootFlags, RootSignature, Rule,
    ShaderBinding, ShaderBindings, Version, Visibility, rts0,
};

/// Where an application supplies a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Location {
    /// As root constants.
    #[non_exhaustive]
    Constants {
        /// The root parameter index.
        parameter: usize,
    },
    /// As a root descriptor.
    #[non_exhaustive]
    Descriptor {
        /// The root parameter index.
        parameter: usize,
    },
    /// In a descriptor table.
    #[non_exhaustive]
    Table {
        /// The root parameter index.
        parameter: usize,
        /// The slot of the resource's first register, in descriptors from the table's start.
        offset: u64,
    },
    /// Nowhere: the signature holds the sampler.
    #[non_exhaustive]
    StaticSampler {
        /// The index among the static samplers.
        index: usize,
    },
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constants { parameter } => write!(f, "parameter {parameter}, root constants"),
            Self::Descriptor { parameter } => write!(f, "parameter {parameter}, root descriptor"),
            Self::Table { parameter, offset } => {
                write!(f, "parameter {parameter}, table offset {offset}")
            }
            Self::StaticSampler { index } => write!(f, "static sampler {index}"),
        }
    }
}

/// The answer of [`RootSignature::check`].
#[derive(Clone, Debug)]
pub struct Coverage {
    locations: Vec<Option<Location>>,
    pub(crate) findings: Vec<Finding>,
}

impl Coverage {
    /// Whether the signature suits the shader, warnings aside.
    pub fn is_valid(&self) -> bool {
        self.findings.iter().all(|it| it.severity() == Severity::Warning)
    }

    /// Where each of the shader's bindings is, in their order; `None` for one that is not bound.
    pub fn locations(&self) -> &[Option<Location>] {
        &self.locations
    }

    /// Every way in which the two do not match.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Succeeds if the signature [suits](Self::is_valid) the shader.
    ///
    /// # Errors
    ///
    /// With the findings that are not warnings.
    pub fn into_result(self) -> Result<()> {
        Error::unless_clean(self.findings)
    }
}

impl RootSignature {
    /// Finds each of a shader's resources in the signature, which should be [valid](Self::validate).
    ///
    /// As in DXC, a resource must lie within one binding that the stage sees, and of an unbounded
    /// array only the first register must. For the verdict of DXC's validator alone, without the
    /// checks of its compiler and of Direct3D 12, see [`verify_part`].
    pub fn check(&self, shader: &ShaderBindings) -> Coverage {
        self.checker(shader.stage).check(shader)
    }

    /// Prepares to [check](Self::check) many shaders of one stage, each in a time that follows its own size.
    pub fn checker(&self, stage: ShaderKind) -> Checker<'_> {
        let position = self.elements.iter().position(|it| matches!(it, RootElement::Flags(_)));
        let (visible, flags) = (Visible::new(self, stage), self.flags());
        Checker { signature: self, stage, visible, flags, place_of_flags: position.map(Place::of) }
    }
}

/// A root signature as one stage sees it, from [`RootSignature::checker`].
#[derive(Clone, Debug)]
pub struct Checker<'a> {
    signature: &'a RootSignature,
    stage: ShaderKind,
    visible: Visible,
    flags: RootFlags,
    place_of_flags: Option<Place>,
}

impl Checker<'_> {
    /// As [`RootSignature::check`], with the shader taken to be of this stage.
    pub fn check(&self, shader: &ShaderBindings) -> Coverage {
        let mut findings = Vec::new();
        let locate = |(position, binding): (usize, &ShaderBinding)| {
            let Some(slot) = self.visible.holding(binding.registers) else {
                let message = format!(
                    "{binding} does not lie within one binding that the {} stage sees",
                    self.stage
                );
                findings.push(Finding::new(Rule::Unbound, message).for_binding(position));
                return None;
            };
            let Slot { place, mut location, .. } = *slot;
            check_requirements(binding, &self.signature.elements[place.element], |rule, fault| {
                let finding = Finding::new(rule, format!("{binding} {fault}")).at(place);
                // DXC does not look at the code.
                findings.push(finding.for_binding(position).passing_dxc(rule != Rule::NeedsTable));
            });
            if let Location::Table { offset, .. } = &mut location {
                *offset = offset.saturating_add((binding.register() - slot.registers.first).into());
            }
            Some(location)
        };
        let locations = shader.bindings.iter().enumerate().map(locate).collect();
        self.check_flags(shader, &mut findings);
        Coverage { locations, findings }
    }

    fn check_flags(&self, shader: &ShaderBindings, found: &mut Vec<Finding>) {
        let (flags, stage) = (self.flags, self.stage);
        let mut report = |finding: Finding| {
            found.push(match self.place_of_flags {
                Some(place) => finding.at(place),
                None => finding,
            });
        };
        let names = |flags: RootFlags| Value(Field::RootFlags, flags.bits());
        let denied = flags & RootFlags::denying(stage);
        if !denied.is_empty() && !shader.bindings.is_empty() {
            let message = format!("the {stage} shader has resources, but {} is set", names(denied));
            report(Finding::new(Rule::StageDenied, message));
        }
        let has_record =
            stage.is_ray_tracing() || matches!(stage, ShaderKind::NODE | ShaderKind::LIBRARY);
        if flags.contains(RootFlags::LOCAL_ROOT_SIGNATURE) && !has_record {
            let message = format!("a {stage} shader cannot have a local root signature");
            report(Finding::new(Rule::LocalSignature, message).passing_dxc(true));
        }
        for missing in shader.heap_flags() - flags {
            let message = format!("the shader indexes a heap, which needs {}", names(missing));
            report(Finding::new(Rule::HeapFlag, message));
        }
    }
}

/// Reports each thing that `binding` asks for and the root parameter that holds it cannot give.
fn check_requirements(
    binding: &ShaderBinding,
    parameter: &RootElement,
    mut report: impl FnMut(Rule, &str),
) {
    let Requirements { table, size, bounds_checks, dynamic_index, words } = binding.requirements;
    let is_descriptor = matches!(parameter, RootElement::Descriptor(_));
    if is_descriptor && table {
        let fault = "is typed or has a counter, so it needs a table, not a root descriptor";
        return report(Rule::NeedsTable, fault);
    }
    if is_descriptor && size {
        let fault = "is asked for its size, and a root descriptor has none; put it in a table";
        report(Rule::SizeQuery, fault);
    }
    if is_descriptor && bounds_checks {
        let fault = "is indexed without a clamp, and a root descriptor has no bounds checks; \
                     put it in a table, or compile the shader with unchecked indices";
        report(Rule::BoundsChecks, fault);
    }
    let RootElement::Constants(RootConstants { count, .. }) = parameter else { return };
    if dynamic_index {
        let fault = "is read at a computed index, which root constants do not allow; \
                     use a root descriptor or a table";
        report(Rule::ConstantsIndexed, fault);
    }
    if words > *count {
        let fault = format!(
            "is read past its last root constant; raise `num32BitConstants` from {count} to {words}"
        );
        report(Rule::ConstantsOverrun, &fault);
    }
}

/// The slots that one stage sees, for look-ups by register.
#[derive(Clone, Debug)]
struct Visible {
    slots: Vec<Slot>,
    /// A running maximum: for each slot, the index of the one so far in its space that ends last.
    furthest: Vec<usize>,
}

impl Visible {
    fn new(signature: &RootSignature, stage: ShaderKind) -> Self {
        let mut slots = signature.sorted_slots();
        let seen = [Visibility::ALL, Visibility::of(stage)];
        slots.retain(|slot| seen.contains(&slot.visibility));
        let mut best = 0;
        let furthest = slots.iter().enumerate().map(|(index, slot)| {
            let kept = slots[best].registers;
            if !kept.same_space(slot.registers) || kept.last < slot.registers.last {
                best = index;
            }
            best
        });
        Self { furthest: furthest.collect(), slots }
    }

    fn holding(&self, wanted: Registers) -> Option<&Slot> {
        let last = if wanted.last == u32::MAX { wanted.first } else { wanted.last };
        let bound = Registers { last: u32::MAX, ..wanted };
        let after = self.slots.partition_point(|slot| slot.registers <= bound);
        let slot = &self.slots[self.furthest[after.checked_sub(1)?]];
        (slot.registers.same_space(wanted) && slot.registers.last >= last).then_some(slot)
    }
}

/// Gives the verdict of Microsoft's validator on an `RTS0` part, alone or beside a shader.
///
/// That validator differs from [`RootSignature::validate`] and [`RootSignature::check`]. It refuses
/// version 1.2, the filters that have no keyword, an empty list whose offset is out of bounds, and an
/// empty table near the part's end. It accepts unknown border colours, unknown comparisons that the
/// filter does not use, root flag 0x80000000, volatile descriptors that keep their bounds checks, a
/// local signature on any stage, and whatever the code does with a root descriptor or root constants.
///
/// # Errors
///
/// With every reason for which it would refuse the part.
pub fn verify_part(part: &[u8], shader: Option<&ShaderBindings>) -> Result<()> {
    let signature = rts0::read(part, true)?;
    if signature.version > Version::V1_1 {
        let message = format!("DXC's validator does not know version {}", signature.version);
        return Err(Error::new(Rule::UnknownValue, message));
    }
    let mut found = signature.validate();
    for (index, element) in signature.elements.iter().enumerate() {
        if let RootElement::StaticSampler(sampler) = element
            && !sampler.filter.has_keyword()
        {
            let message = format!("DXC's validator does not know {}", sampler.filter);
            found.push(Finding::new(Rule::UnknownValue, message).at(Place::of(index)));
        }
    }
    found.extend(shader.into_iter().flat_map(|shader| signature.check(shader).findings));
    found.retain(|finding| !finding.passes_dxc);
    Error::unless_clean(found)
}
