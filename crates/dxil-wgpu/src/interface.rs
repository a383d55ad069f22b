//! What a stage takes and gives: all that must be checked when a pipeline is made, with or without its source.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use wgpu_types::{PrimitiveTopology, ShaderStages};

use crate::error::{Error, ErrorKind, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Interface {
    pub(crate) stage: ShaderStages,
    pub(crate) entry_point: String,
    /// The inputs and outputs that have a location, in its order.
    pub(crate) inputs: Vec<Varying>,
    pub(crate) outputs: Vec<Varying>,
    pub(crate) writes_depth: bool,
    /// Whether a mesh shader writes `primitive_index`, or a fragment shader reads it.
    pub(crate) has_primitive_index: bool,
    pub(crate) task_payload_size: Option<u32>,
    pub(crate) mesh_topology: Option<PrimitiveTopology>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Varying {
    pub(crate) location: u32,
    pub(crate) kind: NumberKind,
    pub(crate) components: u8,
    /// Its type as WGSL.
    pub(crate) ty: String,
    /// Its `@interpolate` and `@per_primitive` as WGSL.
    pub(crate) attributes: String,
    pub(crate) is_per_vertex: bool,
    pub(crate) is_second_blend_source: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum NumberKind {
    Float,
    Sint,
    Uint,
}

/// A stage's name in messages.
pub(crate) fn stage_name(stage: ShaderStages) -> String {
    stage.to_string().to_lowercase()
}

impl Display for Interface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} shader `{}`", stage_name(self.stage), dxil_core::Escaped(&self.entry_point))
    }
}

impl Interface {
    pub(crate) fn misfit(&self, fault: impl Display) -> Error {
        Error::new(ErrorKind::Interface, format_args!("{self} {fault}"))
    }

    /// Checks that this stage can follow `previous`, or come first.
    pub(crate) fn check_after(&self, previous: Option<&Self>) -> Result<()> {
        if self.stage == ShaderStages::MESH {
            let given = previous.and_then(|task| task.task_payload_size);
            if given != self.task_payload_size {
                let [given, taken] = [given, self.task_payload_size].map(|size| match size {
                    Some(size) => format!("a task payload of {size} bytes"),
                    None => "no task payload".to_owned(),
                });
                return Err(self.misfit(format_args!("takes {taken}, and is given {given}")));
            }
        }
        let Some(previous) = previous.filter(|_| self.stage == ShaderStages::FRAGMENT) else {
            return Ok(());
        };
        for input in &self.inputs {
            let reads = format_args!("reads `@location({})`", input.location);
            let Some(output) = previous.output(input.location) else {
                return Err(self.misfit(format_args!("{reads}, which {previous} does not write")));
            };
            for (read, written) in
                [(&input.ty, &output.ty), (&input.attributes, &output.attributes)]
            {
                if read != written && !(input.is_per_vertex && input.ty == output.ty) {
                    return Err(self.misfit(format_args!(
                        "{reads} as `{read}`, and {previous} writes it as `{written}`"
                    )));
                }
            }
        }
        if previous.stage == ShaderStages::MESH
            && previous.has_primitive_index != self.has_primitive_index
        {
            return Err(self
                .misfit(format_args!("must read `primitive_index` just if {previous} writes it")));
        }
        Ok(())
    }

    pub(crate) fn output(&self, location: u32) -> Option<&Varying> {
        self.outputs.iter().find(|output| output.location == location)
    }
}
