//! The listing of `!dx.viewIdState`: which outputs depend on the view, and on which inputs.

use dxil_core::ShaderKind;

use super::out::{Joined, Out};
use crate::error::{Result, malformed};
use crate::signature::{COLUMNS, ROWS, STREAMS};
use crate::{Shader, ShaderFlags};

/// The words that are left.
struct Words<'a>(&'a [u32]);

/// What one set of outputs depends on.
struct Outputs<'a> {
    name: String,
    inputs_name: &'static str,
    count: usize,
    /// A mask of the outputs that depend on the view. It is `None` for a set that is listed twice.
    on_view: Option<&'a [u32]>,
    /// Such a mask for each input.
    on_inputs: &'a [u32],
}

impl<'a> Words<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u32]> {
        self.0.split_off(..count).ok_or_else(|| malformed!("`!dx.viewIdState` is cut short"))
    }

    /// A number of scalars.
    fn count(&mut self) -> Result<usize> {
        match self.take(1)?[0] {
            count if count <= ROWS * u32::from(COLUMNS) => Ok(count as usize),
            count => Err(malformed!("`!dx.viewIdState` has a signature of {count} scalars")),
        }
    }

    fn outputs(&mut self, name: String, inputs: usize, uses_view: bool) -> Result<Outputs<'a>> {
        let count = self.count()?;
        let on_view = Some(self.take(if uses_view { mask_len(count) } else { 0 })?);
        let on_inputs = self.take(inputs * mask_len(count))?;
        Ok(Outputs { name, inputs_name: "Inputs", count, on_view, on_inputs })
    }
}

fn mask_len(outputs: usize) -> usize {
    outputs.div_ceil(u32::BITS as usize)
}

fn has(mask: &[u32], output: usize) -> bool {
    let bits = u32::BITS as usize;
    mask.get(output / bits).is_some_and(|word| word >> (output % bits) & 1 != 0)
}

pub(super) fn write(out: &mut Out, shader: &Shader) -> Result<()> {
    if shader.view_id_state.is_empty() {
        return Ok(());
    }
    let (kind, uses_view) = (shader.kind(), shader.flags.contains(ShaderFlags::VIEW_ID));
    let mut words = Words(&shader.view_id_state);
    let inputs = words.count()?;
    let (mut sets, mut counts);
    if kind == ShaderKind::GEOMETRY {
        let stream =
            |stream| words.outputs(format!("Outputs for Stream {stream}"), inputs, uses_view);
        sets = (0..STREAMS).map(stream).collect::<Result<Vec<_>>>()?;
        counts =
            format!("outputs per stream: {{ {} }}", Joined(sets.iter().map(|set| set.count), ", "));
        sets.retain(|set| set.count > 0);
    } else {
        sets = vec![words.outputs("Outputs".into(), inputs, uses_view)?];
        counts = format!("outputs: {}", sets[0].count);
    }
    match kind {
        ShaderKind::HULL | ShaderKind::MESH => {
            let (name, label) = if kind == ShaderKind::HULL {
                ("PCOutputs", "patchconst")
            } else {
                ("Primitive Outputs", "primitive outputs")
            };
            let set = words.outputs(name.into(), inputs, uses_view)?;
            counts += &format!(", {label}: {}", set.count);
            sets.push(set);
        }
        ShaderKind::DOMAIN => {
            let (constants, count) = (words.count()?, sets[0].count);
            let on_inputs = words.take(constants * mask_len(count))?;
            counts += &format!(", patchconst: {constants}");
            sets.push(Outputs {
                name: "Outputs".into(),
                inputs_name: "PCInputs",
                count,
                on_view: None,
                on_inputs,
            });
        }
        _ => {}
    }

    out.title("ViewId state:");
    comment!(out, " Number of inputs: {inputs}, {counts}");
    for Outputs { name, count, on_view, .. } in &sets {
        if let Some(mask) = on_view {
            let outputs = (0..*count).filter(|&output| has(mask, output));
            comment!(out, " {name} dependent on ViewId: {{ {} }}", Joined(outputs, ", "));
        }
    }
    for Outputs { name, inputs_name, count, on_inputs, .. } in &sets {
        comment!(out, " {inputs_name} contributing to computation of {name}:");
        for output in 0..*count {
            let masks = on_inputs.chunks(mask_len(*count)).enumerate();
            let inputs = masks.filter(|(_, mask)| has(mask, output)).map(|(input, _)| input);
            if inputs.clone().next().is_some() {
                comment!(
                    out,
                    "   output {output} depends on inputs: {{ {} }}",
                    Joined(inputs, ", ")
                );
            }
        }
    }
    out.blank();
    Ok(())
}
