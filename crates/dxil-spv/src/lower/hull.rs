//! Splits a tessellation control shader into Direct3D's two phases.
//!
//! In Vulkan, any invocation may write the patch's outputs, and may read the others' after a barrier. So the patch
//! constant function runs all the invocations itself, each in turn up to the next barrier. The passes then drop
//! what the patch does not need. The control point phase runs one invocation, unless a barrier comes before a
//! store to a control point.

use dxil::ir::Function;
use dxil::lower::LowerExt;
use dxil::ops::BuilderExt;
use dxil::shader::Shader;

use super::control::Construct;
use super::{Input, Invocation, Lowering, Shared};
use crate::error::{Error, Result};
use crate::interface::Side;

pub(super) fn lower_phases<'a>(
    input: Input<'a>,
    shader: &mut Shader,
    [main, patch_constants]: [Function; 2],
    shared: &mut Shared<'a>,
) -> Result<()> {
    let mut lowering = Lowering::new(input, shader, patch_constants, shared)?;
    let mut needs_all = false;
    let outcome = lowering.run_all_invocations().and_then(|has_late_stores| {
        needs_all = has_late_stores;
        lowering.declare_written_outputs()?;
        lowering.store_outputs(Side::PatchOutput, 0, None)
    });
    lowering.finish(outcome)?;

    let mut lowering = Lowering::new(input, shader, main, shared)?;
    let outcome = lowering.control_point_phase(needs_all);
    lowering.finish(outcome)
}

impl Lowering<'_, '_> {
    /// Returns whether a control point is stored to after a barrier.
    fn run_all_invocations(&mut self) -> Result<bool> {
        let mut waiting = Vec::new();
        for id in 0..self.input.properties.output_vertices.unwrap_or(0) {
            self.run = Invocation::new(self.input, Some(id));
            self.start_entry()?;
            self.take_turn(&mut waiting)?;
        }
        self.outputs.has_stored_to_vertex = false;
        while !waiting.is_empty() {
            for invocation in std::mem::take(&mut waiting) {
                self.run = invocation;
                self.reopen_constructs()?;
                self.take_turn(&mut waiting)?;
            }
        }
        Ok(self.outputs.has_stored_to_vertex)
    }

    /// Runs the current invocation to its end, or to a barrier, where it joins `waiting`.
    fn take_turn(&mut self, waiting: &mut Vec<Invocation>) -> Result<()> {
        self.resume()?;
        if !self.run.frames.is_empty() {
            self.spend(self.globals.module.word_count() / 16)?;
            waiting.push(std::mem::replace(&mut self.run, Invocation::new(self.input, None)));
        }
        Ok(())
    }

    /// Ends what is open at a barrier, so that another invocation can go on from here. Only what nothing has left
    /// yet can be opened again: a call, or the switch with one case that `spirv-opt` puts around early returns.
    pub(super) fn close_constructs(&mut self) -> Result<()> {
        for frame in self.run.frames.iter().rev() {
            match &frame.construct {
                Construct::Call(call) if !call.returns_early => _ = self.b.flow().end_body(),
                Construct::Switch(cases) if cases.has_only_default && !frame.is_merge_reached => {
                    self.b.flow().end_switch()
                }
                _ => {
                    return Err(Error::lacking(
                        "barrier in a hull shader, and this one is in a selection or a loop, or after a return",
                    ));
                }
            }
        }
        self.spend(self.run.frames.len())
    }

    fn reopen_constructs(&mut self) -> Result<()> {
        for frame in &self.run.frames {
            if let Construct::Call(call) = &frame.construct {
                self.b.flow().begin_body(call.ty);
            } else {
                self.b.flow().begin_switch(0u32);
                self.b.flow().begin_default();
            }
        }
        self.spend(self.run.frames.len())
    }

    fn control_point_phase(&mut self, needs_all: bool) -> Result<()> {
        let own = if needs_all {
            self.run_all_invocations()?;
            self.b.dx().output_control_point_id()
        } else {
            self.outputs.is_one_vertex = true;
            self.start_entry()?;
            self.resume()?;
            self.b.value(0u32)
        };
        self.store_outputs(Side::Output, 0, Some(own))
    }
}
