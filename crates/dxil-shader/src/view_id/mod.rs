//! Which outputs of a shader depend on the view and on each input: `!dx.viewIdState`.
//!
//! Direct3D uses this to size what it passes between stages when it draws several views at once. A
//! *component* here is one column of one row of a signature, numbered 4 × row + column.

mod control;
mod flow;
mod graph;

use dxil_core::ShaderKind;
use dxil_ir::{Context, Module};

use self::flow::{Outputs, PATCH_OR_PRIMITIVE};
use self::graph::Sources;
use crate::signature::{COLUMNS, Element, ROWS, STREAMS, Signature, SignatureKind};
use crate::{Entry, Shader, ShaderFlags};

/// The most components in a signature.
pub const COMPONENTS: u32 = ROWS * COLUMNS as u32;

/// How precisely dependencies are tracked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    Full,
    /// As DXC's `ComputeViewIdStateBuilder.cpp` does. It misses a branch that only picks one of two earlier
    /// values, and what a function stores from its parameters.
    AsDxc,
}

/// What the components of one output signature depend on, among those of one input signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DependencyTable<'a> {
    /// The signature that is read.
    pub from: SignatureKind,
    /// The signature that is written.
    pub to: SignatureKind,
    /// The stream of a geometry shader, or 0.
    pub stream: u32,
    /// The components that are read, up to the last that an element takes.
    pub inputs: u32,
    /// Likewise, those that are written.
    pub outputs: u32,
    /// A bit for each output that depends on the view. It is empty if the shader does not read the view.
    pub(crate) view: &'a [u32],
    /// Such a mask for each input.
    pub(crate) masks: &'a [u32],
}

impl DependencyTable<'_> {
    /// Whether an output depends on `SV_ViewID`. A table from patch constants leaves that to the one before.
    pub fn depends_on_view(&self, output: u32) -> bool {
        bit(self.view, output)
    }

    /// Whether an output depends on an input.
    pub fn depends_on(&self, output: u32, input: u32) -> bool {
        let start = (input as usize).saturating_mul(mask_words(self.outputs));
        output < self.outputs && self.masks.get(start..).is_some_and(|mask| bit(mask, output))
    }
}

fn bit(mask: &[u32], position: u32) -> bool {
    let word = mask.get((position / u32::BITS) as usize);
    word.is_some_and(|word| word >> (position % u32::BITS) & 1 != 0)
}

fn mask_words(components: u32) -> usize {
    components.div_ceil(u32::BITS) as usize
}

/// The tables of a stage in the order of the words: from, to and stream.
fn layout(stage: ShaderKind) -> impl Iterator<Item = (SignatureKind, SignatureKind, u32)> {
    use SignatureKind::{Input, Output, PatchOrPrimitive};
    let streams = if stage == ShaderKind::GEOMETRY { STREAMS } else { 1 };
    let last = match stage {
        ShaderKind::HULL | ShaderKind::MESH => Some((Input, PatchOrPrimitive, 0)),
        ShaderKind::DOMAIN => Some((PatchOrPrimitive, Output, 0)),
        _ => None,
    };
    (0..streams).map(|stream| (Input, Output, stream)).chain(last)
}

impl Shader {
    /// The tables in [`view_id_state`](Self::view_id_state), or `None` if it has too few words for them.
    pub fn dependency_tables(&self) -> Option<Vec<DependencyTable<'_>>> {
        let (tables, is_whole) = self.tables_in(&self.view_id_state);
        is_whole.then_some(tables)
    }

    /// Whether other words state the same dependencies as the shader's. Counts may differ, since some
    /// producers round them up to whole rows, and no words at all say that nothing depends on anything.
    pub(crate) fn has_dependencies_of(&self, words: &[u32]) -> bool {
        let dependencies = |words| {
            let (tables, true) = self.tables_in(words) else { return None };
            Some(Vec::from_iter(tables.iter().flat_map(|&table| {
                // The view counts as the input `None`.
                let inputs = (0..table.inputs.min(COMPONENTS)).map(Some).chain([None]);
                let outputs = 0..table.outputs.min(COMPONENTS);
                inputs
                    .flat_map(move |input| outputs.clone().map(move |output| (input, output)))
                    .filter(move |&(input, output)| match input {
                        Some(input) => table.depends_on(output, input),
                        None => table.depends_on_view(output),
                    })
                    .map(move |pair| (table.from, table.to, table.stream, pair))
            })))
        };
        self.view_id_state == words || dependencies(&self.view_id_state) == dependencies(words)
    }

    /// Also returns whether the words were enough for all tables.
    pub(crate) fn tables_in<'a>(&self, words: &'a [u32]) -> (Vec<DependencyTable<'a>>, bool) {
        let uses_view_id = self.flags.contains(ShaderFlags::VIEW_ID);
        let (mut tables, mut is_whole) = (Vec::<DependencyTable<'_>>::new(), true);
        let Some((&inputs, mut rest)) = words.split_first() else { return (tables, true) };
        let mut take = |count: usize| {
            is_whole &= count <= rest.len();
            rest.split_off(..count.min(rest.len())).unwrap_or_default()
        };
        for (from, to, stream) in layout(self.kind()) {
            let &[count] = take(1) else { break };
            let from_inputs = from == SignatureKind::Input;
            let (inputs, outputs) =
                if from_inputs { (inputs, count) } else { (count, tables[0].outputs) };
            let words = mask_words(outputs);
            let view = take(if uses_view_id && from_inputs { words } else { 0 });
            let masks = take(words.saturating_mul(inputs as usize));
            tables.push(DependencyTable { from, to, stream, inputs, outputs, view, masks });
        }
        (tables, is_whole)
    }
}

/// The words of the state, from the code that an entry point reaches. Its signatures must be packed.
pub(crate) fn derive(
    cx: &Context,
    module: &Module,
    entry: &Entry,
    uses_view_id: bool,
    precision: Precision,
) -> Vec<u32> {
    let signatures = &entry.signatures;
    if signatures.elements().all(|element| element.location.is_none()) {
        return Vec::new();
    }
    let mut outputs = flow::trace(cx, module, signatures, entry.functions(), precision);
    if signatures.stage() == ShaderKind::HULL {
        // A patch constant that reads a control point depends on all that went into it.
        let [points, .., constants] = &mut outputs;
        for constant in constants {
            for &point in components(constant.patch).filter_map(|it| points.get(it)) {
                *constant |= point;
            }
        }
    }

    let inputs = component_count(signatures.input(), 0);
    let mut words = vec![inputs];
    for (from, to, stream) in layout(signatures.stage()) {
        let position =
            if to == SignatureKind::Output { stream as usize } else { PATCH_OR_PRIMITIVE };
        let count = component_count(&signatures[to], stream);
        let outputs = &outputs[position];
        if from == SignatureKind::Input {
            words.push(count);
            if uses_view_id {
                push_table(&mut words, 1, count, outputs, |sources| sources.view.into());
            }
            push_table(&mut words, inputs, count, outputs, |sources| sources.inputs);
        } else {
            let constants = component_count(&signatures[from], 0);
            words.push(constants);
            push_table(&mut words, constants, count, outputs, |sources| sources.patch);
        }
    }
    words
}

/// Adds a mask of the first `count` outputs for each input. `read` gives the inputs of an output.
fn push_table(
    words: &mut Vec<u32>,
    inputs: u32,
    count: u32,
    outputs: &Outputs,
    read: impl Fn(&Sources) -> u128,
) {
    let (start, stride) = (words.len(), mask_words(count));
    words.resize(start + inputs as usize * stride, 0);
    for (output, sources) in (0..count).zip(outputs) {
        for input in components(read(sources)).filter(|&input| input < inputs as usize) {
            words[start + input * stride + (output / u32::BITS) as usize] |=
                1 << (output % u32::BITS);
        }
    }
}

/// The number of one of an element's components, or `None` if it has no location.
fn component(element: &Element, row: u32, column: u8) -> Option<u32> {
    let start = element.location?;
    let first = start.row.saturating_add(row).saturating_mul(COLUMNS.into());
    Some(first.saturating_add(u32::from(start.column) + u32::from(column)))
}

/// The components of a stream, up to the last that an element takes.
fn component_count(signature: &Signature, stream: u32) -> u32 {
    let in_stream = signature.elements().iter().filter(|element| element.stream == stream);
    let ends = in_stream.filter_map(|it| component(it, it.rows.saturating_sub(1), it.columns));
    ends.max().unwrap_or(0).min(COMPONENTS)
}

/// The positions of the bits that are set.
fn components(mut mask: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(position)
    })
}
