//! Input and output variables as signature elements.
//!
//! Vulkan links stages by location, and Direct3D by row and column. So each location and each system value has a
//! fixed row, and stages that are compiled apart agree.

mod system_values;
mod variables;

use dxil::shader::signature::{self, Element, SignatureKind, Signatures};
use dxil::{SemanticKind, ShaderKind};
use hashbrown::HashMap;
use spirv::{BuiltIn, StorageClass};

use crate::error::{Error, ErrorKind, Result};
use crate::lower::Input;
use crate::module::Id;

pub(crate) struct Interface<'a> {
    input: Input<'a>,
    next: Option<&'a Signatures>,
    pub(crate) signatures: Signatures,
    pub(crate) ports: Vec<Port>,
    pub(crate) varyings: Vec<Varying>,
    /// The position of each variable among the varyings.
    pub(crate) by_variable: HashMap<Id, usize>,
    /// Those of all the varyings.
    scalars: u64,
    /// Whether a fragment shader runs for each sample.
    pub(crate) is_per_sample: bool,
}

/// Which signature an element is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Input,
    PatchInput,
    Output,
    PatchOutput,
    PrimitiveOutput,
}

/// An element that may be declared.
pub(crate) struct Port {
    pub(crate) element: Element,
    pub(crate) side: Side,
    pub(crate) state: State,
}

#[derive(Clone, Copy)]
pub(crate) enum State {
    Unused,
    Input(signature::Input),
    Output(signature::Output),
    /// The next stage does not read it.
    Dropped,
}

/// An input or an output variable.
pub(crate) struct Varying {
    pub(crate) variable: Id,
    pub(crate) is_output: bool,
    /// How many vertices or primitives it has a value for, if it is an array of those.
    pub(crate) items: Option<u32>,
    /// The type of one such value.
    pub(crate) ty: Id,
    /// One for each scalar of `ty`.
    pub(crate) slots: Vec<Slot>,
    /// Whether the code so far stores to each slot.
    pub(crate) written: Vec<bool>,
}

#[derive(Clone, Copy)]
pub(crate) enum Slot {
    /// A number of 64 bits takes the next column too.
    Column(Column),
    BuiltIn(BuiltInScalar),
}

/// A scalar of a port: its column, or in an array of tessellation factors its row.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub(crate) port: usize,
    pub(crate) position: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct BuiltInScalar {
    pub(crate) kind: BuiltIn,
    pub(crate) index: u32,
    /// The scalars of the whole built-in.
    pub(crate) count: u32,
    pub(crate) stream: u32,
}

impl Side {
    pub(crate) fn is_output(self) -> bool {
        !matches!(self, Self::Input | Self::PatchInput)
    }
}

fn has_semantic(element: &Element, other: &Element) -> bool {
    element.name == other.name
        && element.first_index() == other.first_index()
        && element.stream == other.stream
}

impl<'a> Interface<'a> {
    pub(crate) fn new(input: Input<'a>, next: Option<&'a Signatures>) -> Result<Self> {
        let (signatures, by_variable) = (Signatures::new(input.stage()), HashMap::new());
        let mut interface = Self {
            input,
            next,
            signatures,
            ports: Vec::new(),
            varyings: Vec::new(),
            by_variable,
            scalars: 0,
            is_per_sample: false,
        };
        for &id in &input.entry.interface {
            // One that was refused is an error only where it is used.
            if let Ok(variable) = input.globals.variable(id)
                && matches!(variable.class, StorageClass::Input | StorageClass::Output)
                && interface.by_variable.try_insert(id, interface.varyings.len()).is_ok()
            {
                interface.add_variable(variable).map_err(|error| error.or_at(variable.offset))?;
            }
        }
        interface.declare_fixed()?;
        Ok(interface)
    }

    /// Declares what linking needs whether or not the code uses it. Any other input is declared when it is read, as
    /// the stage before need not write the rest.
    fn declare_fixed(&mut self) -> Result<()> {
        let stage = self.input.stage();
        let has_position = matches!(
            stage,
            ShaderKind::VERTEX
                | ShaderKind::HULL
                | ShaderKind::DOMAIN
                | ShaderKind::GEOMETRY
                | ShaderKind::MESH
        );
        let mut fixed = Vec::new();
        if has_position {
            fixed.push((BuiltIn::Position, true));
        }
        if stage == ShaderKind::DOMAIN {
            fixed.push((BuiltIn::Position, false));
        }
        if matches!(stage, ShaderKind::HULL | ShaderKind::DOMAIN) {
            fixed.extend(
                [BuiltIn::TessLevelOuter, BuiltIn::TessLevelInner]
                    .map(|it| (it, stage == ShaderKind::HULL)),
            );
        }
        for (kind, is_output) in fixed {
            self.system_value(BuiltInScalar { kind, index: 0, count: 1, stream: 0 }, is_output)?;
        }
        let mut order = Vec::from_iter(0..self.ports.len());
        order.sort_by_key(|&port| self.ports[port].element.location);
        for port in order {
            let is_output = self.ports[port].side.is_output();
            if (is_output && has_position) || stage == ShaderKind::DOMAIN {
                self.declare(port)?;
            }
        }
        Ok(())
    }

    /// The position of the port with this element's semantic, which is added if it is new.
    fn port(&mut self, mut element: Element, side: Side) -> usize {
        // A mesh shader links by semantic alone, and its rows count against the size of its output.
        if self.input.stage() == ShaderKind::MESH {
            element.location = None;
        }
        let known = self
            .ports
            .iter()
            .position(|port| port.side == side && has_semantic(&port.element, &element));
        known.unwrap_or_else(|| {
            self.ports.push(Port { element, side, state: State::Unused });
            self.ports.len() - 1
        })
    }

    /// Adds a port's element to its signature, unless that has been done.
    pub(crate) fn declare(&mut self, port: usize) -> Result<State> {
        let Port { element, side, state } = &mut self.ports[port];
        if !matches!(state, State::Unused) {
            return Ok(*state);
        }
        if let Some(next) = self.next.filter(|_| side.is_output() && element.stream == 0) {
            let inputs =
                if *side == Side::PatchOutput { next.patch_or_primitive() } else { next.input() };
            let is_for_rasterizer =
                element.kind != SemanticKind::ARBITRARY && next.stage() == ShaderKind::PIXEL;
            match inputs.elements().iter().find(|input| has_semantic(input, element)) {
                _ if is_for_rasterizer => {}
                Some(input) => {
                    (element.component, element.columns) = (input.component, input.columns)
                }
                None => {
                    *state = State::Dropped;
                    return Ok(State::Dropped);
                }
            }
        }
        let (signatures, element) = (&mut self.signatures, element.clone());
        let declared = match side {
            Side::Input => signatures.add_input(element).map(State::Input),
            Side::PatchInput => signatures.add_patch_input(element).map(State::Input),
            Side::Output => signatures.add_output(element).map(State::Output),
            Side::PatchOutput => signatures.add_patch_output(element).map(State::Output),
            Side::PrimitiveOutput => signatures.add_primitive_output(element).map(State::Output),
        };
        *state = declared.map_err(|cause| Error::new(ErrorKind::Emit, cause))?;
        Ok(*state)
    }

    /// Declares the outputs that the next stage reads and this one lacks.
    pub(crate) fn declare_missing_outputs(&mut self) -> Result<()> {
        use SemanticKind as K;
        let (Some(next), stage) = (self.next, self.input.stage()) else { return Ok(()) };
        for (kind, side) in [
            (SignatureKind::Input, Side::Output),
            (SignatureKind::PatchOrPrimitive, Side::PatchOutput),
        ] {
            // A hull shader's patch constants are its outputs.
            if side == Side::PatchOutput && stage != ShaderKind::HULL {
                continue;
            }
            for (id, element) in next[kind].elements().iter().enumerate() {
                let is_generated = match element.kind {
                    K::PRIMITIVE_ID => !matches!(stage, ShaderKind::GEOMETRY | ShaderKind::MESH),
                    kind => kind == K::IS_FRONT_FACE || kind == K::SHADING_RATE,
                };
                let is_known = self.ports.iter().any(|port| {
                    matches!(port.state, State::Output(_))
                        && (port.side == Side::PatchOutput) == (side == Side::PatchOutput)
                        && has_semantic(&port.element, element)
                });
                if next[kind].interpretation(id).is_packed() && !is_generated && !is_known {
                    let is_of_primitive = matches!(
                        element.kind,
                        K::PRIMITIVE_ID | K::RENDER_TARGET_ARRAY_INDEX | K::VIEWPORT_ARRAY_INDEX
                    );
                    let side = if is_of_primitive && stage == ShaderKind::MESH {
                        Side::PrimitiveOutput
                    } else {
                        side
                    };
                    let port = self.port(element.clone(), side);
                    self.declare(port)?;
                }
            }
        }
        Ok(())
    }
}
