//! The listing of `!dx.viewIdState`: which outputs depend on the view, and on which inputs.

use dxil_core::ShaderKind;
use dxil_shader::Shader;
use dxil_shader::signature::SignatureKind::{Input, Output};
use dxil_shader::view_id::{COMPONENTS, DependencyTable};

use super::out::{Joined, Out};

pub(super) fn write(out: &mut Out, shader: &Shader) {
    let fits = |table: &DependencyTable<'_>| table.inputs.max(table.outputs) <= COMPONENTS;
    let Some(mut tables) = shader.dependency_tables().filter(|tables| tables.iter().all(fits))
    else {
        return out
            .note("`!dx.viewIdState` is cut short, or has more components than a signature can");
    };
    let (kind, Some(first), Some(last)) = (shader.kind(), tables.first(), tables.last()) else {
        return;
    };
    let outputs = match kind {
        ShaderKind::GEOMETRY => {
            format!(" per stream: {{ {} }}", Joined(tables.iter().map(|it| it.outputs), ", "))
        }
        ShaderKind::HULL => format!(": {}, patchconst: {}", first.outputs, last.outputs),
        ShaderKind::DOMAIN => format!(": {}, patchconst: {}", first.outputs, last.inputs),
        ShaderKind::MESH => format!(": {}, primitive outputs: {}", first.outputs, last.outputs),
        _ => format!(": {}", first.outputs),
    };
    out.title("ViewId state:");
    comment!(out, " Number of inputs: {}, outputs{outputs}", first.inputs);

    tables.retain(|table| kind != ShaderKind::GEOMETRY || table.outputs > 0);
    let name = |table: &DependencyTable<'_>| match (kind, table.to) {
        (ShaderKind::GEOMETRY, _) => format!("Outputs for Stream {}", table.stream),
        (_, Output) => "Outputs".into(),
        (ShaderKind::MESH, _) => "Primitive Outputs".into(),
        _ => "PCOutputs".into(),
    };
    for table in tables.iter().filter(|table| table.from == Input) {
        let outputs = (0..table.outputs).filter(|&output| table.depends_on_view(output));
        comment!(out, " {} dependent on ViewId: {{ {} }}", name(table), Joined(outputs, ", "));
    }
    for table in &tables {
        let inputs = if table.from == Input { "Inputs" } else { "PCInputs" };
        comment!(out, " {inputs} contributing to computation of {}:", name(table));
        for output in 0..table.outputs {
            let inputs = (0..table.inputs).filter(|&input| table.depends_on(output, input));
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
}
