//! What differs between the stages: their threads, system values, inputs and outputs.

use dxil::ops::Op;

use super::Machine;
use super::registers::Lanes;
use crate::code::{Slot, Varying};
use crate::error::{Result, Thread};
use crate::job::Semantic;
use crate::{Check, Varyings};

/// The threads of a run. A wave of vertices, or a quad, counts as a group.
#[derive(Clone, Copy)]
pub(crate) enum Launch<'a> {
    Dispatch {
        groups: [u32; 3],
        size: [u32; 3],
        /// Whether each four lanes are a square of threads, as shader model 6.6 has it, and not a row.
        has_square_quads: bool,
    },
    Vertices(&'a [Varyings]),
    Quad {
        inputs: &'a [Varyings; 4],
        covered: [bool; 4],
    },
}

/// The coordinates of the point at `index` in a grid, with X changing fastest.
fn unflatten(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [index % width, index / width % height, index / width / height].map(|axis| axis as u32)
}

impl<'a> Launch<'a> {
    pub(super) fn inputs(self) -> &'a [Varyings] {
        match self {
            Self::Dispatch { .. } => &[],
            Self::Vertices(inputs) => inputs,
            Self::Quad { inputs, .. } => inputs,
        }
    }

    pub(super) fn groups(self, wave_size: usize) -> u64 {
        match self {
            Self::Dispatch { groups, .. } => groups.into_iter().map(u64::from).product(),
            _ => self.inputs().len().div_ceil(wave_size) as u64,
        }
    }

    /// How many threads a group has. None has more than the first.
    pub(super) fn threads(self, group: u64, wave_size: usize) -> usize {
        match self {
            Self::Dispatch { size, .. } => size.iter().product::<u32>() as usize,
            _ => wave_size.min(self.inputs().len() - group as usize * wave_size),
        }
    }

    pub(super) fn helpers(self) -> Lanes {
        match self {
            Self::Quad { covered, .. } => Lanes::first(4).filter(|pixel| !covered[pixel]),
            _ => Lanes::NONE,
        }
    }

    /// The thread at a position among the lanes of a group.
    pub(super) fn thread(self, group: u64, position: usize, wave_size: usize) -> Thread {
        match self {
            Self::Dispatch { groups, size, has_square_quads } => {
                let id = if has_square_quads {
                    let [x, y, z] =
                        unflatten(position as u64 / 4, [size[0] / 2, size[1] / 2, size[2]]);
                    [2 * x + position as u32 % 2, 2 * y + position as u32 / 2 % 2, z]
                } else {
                    unflatten(position as u64, size)
                };
                Thread::Compute { group: unflatten(group, groups), id }
            }
            Self::Vertices(_) => Thread::Vertex(group as usize * wave_size + position),
            Self::Quad { .. } => Thread::Pixel(position),
        }
    }
}

impl Machine<'_> {
    /// The position of a lane's vertex or pixel.
    fn invocation(&self, lane: usize) -> usize {
        self.group as usize * self.wave_size + lane
    }

    pub(super) fn system_value(&mut self, op: Op, to: Slot, component: Slot) {
        for lane in self.active().iter() {
            let axis = self.wave.registers.get(component, lane).min(2) as usize;
            let given = |name| {
                let word = self.input_word(&Semantic::new(name, 0), 0, lane, false);
                word.unwrap_or(0)
            };
            let thread = self.launch.thread(self.group, self.wave.first + lane, self.wave_size);
            let value = match (op, self.launch, thread) {
                (Op::IS_HELPER_LANE, ..) => self.wave.helpers.contains(lane).into(),
                (_, Launch::Dispatch { size, .. }, Thread::Compute { group, id }) => match op {
                    Op::THREAD_ID => group[axis] * size[axis] + id[axis],
                    Op::GROUP_ID => group[axis],
                    Op::THREAD_ID_IN_GROUP => id[axis],
                    _ => (id[2] * size[1] + id[1]) * size[0] + id[0],
                },
                (Op::SAMPLE_INDEX, ..) => given("SV_SampleIndex"),
                (Op::COVERAGE, ..) => given("SV_Coverage"),
                (Op::INNER_COVERAGE, ..) => given("SV_InnerCoverage"),
                (Op::VIEW_ID, ..) => given("SV_ViewID"),
                (Op::START_VERTEX_LOCATION, ..) => given("SV_StartVertexLocation"),
                (Op::START_INSTANCE_LOCATION, ..) => given("SV_StartInstanceLocation"),
                _ => 0,
            };
            self.wave.registers.set(to, lane, value.into());
        }
        self.wave.registers.propagate(self.active(), to, &[component]);
    }

    /// A component of an input. As from a vertex buffer, those that are left out are 0, 0, 0 and 1.
    fn input_word(
        &self,
        semantic: &Semantic,
        column: usize,
        lane: usize,
        is_float: bool,
    ) -> Option<u32> {
        let inputs = self.launch.inputs().get(self.invocation(lane))?;
        let Some(words) = inputs.words(semantic) else {
            return self.default_system_value(&semantic.name, column, lane);
        };
        Some(match words.get(column) {
            Some(&word) => u32::from_le_bytes(word),
            None if column < 3 => 0,
            None if is_float => 1f32.to_bits(),
            None => 1,
        })
    }

    fn default_system_value(&self, name: &str, column: usize, lane: usize) -> Option<u32> {
        let Launch::Quad { covered, .. } = self.launch else {
            let is_system_value = name.starts_with("SV_") && name != "SV_POSITION";
            let vertex = if name == "SV_VERTEXID" { self.invocation(lane) as u32 } else { 0 };
            return is_system_value.then_some(vertex);
        };
        match name {
            "SV_POSITION" => {
                let position = [(lane % 2) as f32 + 0.5, (lane / 2) as f32 + 0.5, 0.0, 1.0];
                position.get(column).map(|it| it.to_bits())
            }
            "SV_ISFRONTFACE" => Some(1),
            "SV_COVERAGE" | "SV_INNERCOVERAGE" => Some(covered[lane].into()),
            _ => name.starts_with("SV_").then_some(0),
        }
    }

    /// The semantic and the column that a lane names, if its element has them.
    fn component<'s>(
        &self,
        varying: &Varying,
        rows: &'s [Semantic],
        lane: usize,
    ) -> Result<Option<(&'s Semantic, usize)>> {
        let [row, column] =
            [varying.row, varying.column].map(|it| self.wave.registers.get(it, lane) as usize);
        match rows.get(row) {
            Some(semantic) if column < 4 => Ok(Some((semantic, column))),
            _ => {
                let message = || format!("the element has no row {row} with a column {column}");
                self.report(Check::OutOfBounds, lane, message).map(|()| None)
            }
        }
    }

    pub(super) fn input(&mut self, input: &Varying) -> Result<()> {
        self.clear([input.value]);
        self.require(self.active(), &[input.row, input.column], "an index")?;
        for lane in self.active().iter() {
            let rows = &self.code.inputs[input.element];
            let Some((semantic, column)) = self.component(input, rows, lane)? else { continue };
            let mut semantic = std::borrow::Cow::Borrowed(semantic);
            if let Some(vertex) = input.vertex {
                semantic.to_mut().vertex = Some(self.wave.registers.get(vertex, lane) as u8);
            }
            match self.input_word(&semantic, column, lane, input.scalar.is_float) {
                Some(word) => self.wave.registers.set(input.value, lane, input.scalar.narrow(word)),
                None => self.report(Check::Unbound, lane, || {
                    format!("the input {semantic} is not given")
                })?,
            }
        }
        Ok(())
    }

    pub(super) fn output(&mut self, output: &Varying) -> Result<()> {
        self.require(self.writers(), &[output.row, output.column, output.value], "an output")?;
        for lane in self.writers().iter() {
            let (rows, invocation) = (&self.code.outputs[output.element], self.invocation(lane));
            if let Some((semantic, column)) = self.component(output, rows, lane)?
                && let Some(Some(outputs)) = self.outputs.get_mut(invocation)
            {
                let value = self.wave.registers.get(output.value, lane);
                outputs.set_word(semantic, column, output.scalar.widen(value, output.is_signed));
            }
        }
        Ok(())
    }

    /// A discarded pixel goes on as a helper lane.
    pub(super) fn discard(&mut self, condition: Slot) -> Result<()> {
        self.require(self.writers(), &[condition], "a discard")?;
        if let Launch::Quad { .. } = self.launch {
            let kept = self.wave.registers.equal_to(self.active(), condition, 0);
            self.wave.helpers = self.wave.helpers | (self.active() & !kept);
        }
        Ok(())
    }

    pub(super) fn drop_helpers_outputs(&mut self) {
        for pixel in self.wave.helpers.iter() {
            self.outputs[pixel] = None;
        }
    }
}
