//! Root signatures in containers, and what a container's shader asks of one.

use dxil_container::psv::{PipelineState, ResourceType};
use dxil_container::{Container, ContainerBuilder, PartKind};
use dxil_core::{FeatureFlags, ShaderKind};

use crate::{Error, Result, RootSignature, Rule, ShaderBinding, ShaderBindings};

/// The types that a root descriptor, which is a bare address, cannot describe.
pub(crate) const TABLE_ONLY: [ResourceType; 3] =
    [ResourceType::SRV_TYPED, ResourceType::UAV_TYPED, ResourceType::UAV_STRUCTURED_WITH_COUNTER];

impl RootSignature {
    /// Reads the `RTS0` part of a container of any shader model, if it has one.
    ///
    /// # Errors
    ///
    /// As [`from_rts0`](Self::from_rts0). Spans count from the start of the part.
    pub fn from_container(container: &Container<'_>) -> Result<Option<Self>> {
        container.part(PartKind::RTS0).map(|part| Self::from_rts0(part.data())).transpose()
    }

    /// A signed container that holds only this signature, as `CreateRootSignature` takes it.
    ///
    /// # Errors
    ///
    /// As [`to_rts0`](Self::to_rts0).
    pub fn to_container(&self) -> Result<Vec<u8>> {
        Ok(ContainerBuilder::new().set(PartKind::RTS0, self.to_rts0()?).finish()?)
    }

    /// A copy of `shader` with this signature, in place of any that it had.
    ///
    /// The shader is not validated, so the copy is signed only if the shader was: `dxil::sign` signs another.
    ///
    /// # Errors
    ///
    /// As [`to_rts0`](Self::to_rts0) and [`ShaderBindings::from_container`], or if the signature does
    /// not [suit](Self::check) the shader, or the container is not [intact](Container::check_intact).
    pub fn attach(&self, shader: &Container<'_>) -> Result<Vec<u8>> {
        let mut parts = ContainerBuilder::edit(shader)?;
        let part = self.to_rts0()?;
        Error::unless_clean(self.check(&ShaderBindings::from_container(shader)?).findings)?;
        Ok(parts.set(PartKind::RTS0, part).finish()?)
    }
}

impl ShaderBindings {
    /// The bindings of a compiled shader, from its `PSV0` and `SFI0` parts and, with the `ir` feature, from
    /// its code.
    ///
    /// # Errors
    ///
    /// If the container holds no DXIL or a library, lacks `PSV0`, or has a malformed part.
    pub fn from_container(container: &Container<'_>) -> Result<Self> {
        let stage = container.program()?.kind();
        let Some(state) = container.pipeline_state()? else {
            let message = match stage {
                ShaderKind::LIBRARY => {
                    "this is a library, whose root signatures are subobjects and not a part"
                }
                _ => "the container has no `PSV0` part to list the shader's resources",
            };
            return Err(Error::new(Rule::Missing, message));
        };
        let features = container.features()?.unwrap_or_default();
        let bindings = Self { stage, ..Self::from_pipeline_state(&state, features) };
        #[cfg(feature = "ir")]
        let bindings = bindings.with_code_of(&container.program()?)?;
        Ok(bindings)
    }

    /// The bindings that a `PSV0` part lists, which says nothing of the code. As in DXC, a resource of an
    /// unknown type is passed over.
    pub fn from_pipeline_state(state: &PipelineState, features: FeatureFlags) -> Self {
        let bindings = state.resources.iter().filter_map(|resource| {
            let registers = resource.lower_bound..=resource.upper_bound;
            let binding =
                ShaderBinding::new(resource.resource_type.class()?, resource.space, registers);
            let needs_table = TABLE_ONLY.contains(&resource.resource_type);
            Some(if needs_table { binding.needing_table() } else { binding })
        });
        Self::new(state.kind, bindings).with_heaps_of(features)
    }
}
