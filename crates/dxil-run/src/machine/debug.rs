//! Follows each thread's line and variables, as a debugger does, and notes them at breakpoints.

use std::collections::BTreeMap;

use dxil::ir::debug::{DebugShape, Dimension};
use dxil::ir::eval::sign_extend;
use dxil::ir::{Context, DebugKind, Metadata, f16};
use dxil::limits::{MAX_NESTING, MAX_SCOPE_STEPS, MAX_STOP_VALUES};
use dxil::{Escaped, names};
use hashbrown::HashMap;

use super::Machine;
use super::memory::read_number;
use super::registers::Lanes;
use crate::code::{DebugStep, Held, Line, Space};
use crate::error::{Result, error};
use crate::{Stop, VariableValue};

/// The bits of a variable's known scalars, by their offsets.
type Scalars = BTreeMap<u64, u64>;

/// What is known of one lane.
#[derive(Clone, Default)]
pub(super) struct Watch {
    /// The line of each inlined call that it is in, outermost first.
    lines: Vec<Option<Line>>,
    /// By the position in `Code::watched`.
    variables: HashMap<usize, Scalars>,
}

impl Machine<'_> {
    #[cold]
    pub(super) fn debug(&mut self, step: &DebugStep, lanes: Lanes) -> Result<()> {
        self.wave.watches.resize(self.wave_size, Watch::default());
        for lane in lanes.iter() {
            let (registers, watch) = (&self.wave.registers, &mut self.wave.watches[lane]);
            match *step {
                DebugStep::Assign { variable, ref bits, ref scalars } => {
                    let known = watch.variables.entry(variable).or_default();
                    known.extract_if(bits.clone(), |_, _| true).count();
                    for &(offset, slot) in scalars {
                        if registers.undefined_in(Lanes::only(lane), &[slot]).lanes.is_empty() {
                            known.insert(offset, registers.get(slot, lane));
                        }
                    }
                }
                DebugStep::Reach { line, depth, location } => {
                    watch.lines.resize(depth + 1, None);
                    let is_new = watch.lines[depth].replace(line) != Some(line);
                    if is_new && self.program.breakpoints.contains(&line.number) {
                        self.stop(lane, line, location)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn stop(&mut self, lane: usize, line: Line, location: Metadata) -> Result<()> {
        let cx = self.program.context();
        let parent = |&node: &Metadata| cx.as_md_debug(node)?.operand("scope");
        let scopes = std::iter::successors(parent(&location), parent).take(MAX_SCOPE_STEPS);
        let distances: HashMap<Metadata, usize> = scopes.zip(0..).collect();
        let mut stops = self.program.stops.borrow_mut();
        let mut variables = Vec::new();
        for (position, (&(variable, call), held)) in self.code.watched.iter().enumerate() {
            let Some(node) = cx.as_md_debug(variable) else { continue };
            let name = cx.as_md_string(node.operand("name")).unwrap_or_default();
            let mirrored = name.strip_prefix(names::GLOBAL_MIRROR_PREFIX.as_bytes());
            let declared = node.number("line").unwrap_or(0);
            let distance = if node.kind() == DebugKind::GLOBAL_VARIABLE || mirrored.is_some() {
                usize::MAX
            } else if let Some(&distance) = parent(&variable).and_then(|it| distances.get(&it))
                && call == line.call
                && (declared < line.number.into() || node.number("arg") != Some(0))
            {
                distance
            } else {
                continue;
            };
            let mut scalars =
                self.wave.watches[lane].variables.get(&position).cloned().unwrap_or_default();
            for held in held {
                self.read_held(held, lane, &mut scalars);
            }
            let mut reader = Reader { cx, scalars: &scalars, count: &mut stops.values };
            let value = node.operand("type").and_then(|ty| reader.read(ty, 0, 0));
            let name = Escaped(mirrored.unwrap_or(name)).to_string();
            variables
                .push(((!distance, declared), (name, value.unwrap_or(VariableValue::Unknown))));
        }
        stops.values += 1;
        if stops.values > MAX_STOP_VALUES {
            return Err(error!(
                Limit,
                "the breakpoints would show more than {MAX_STOP_VALUES} values"
            ));
        }
        variables.sort_by_key(|it| it.0);
        let variables = variables.into_iter().map(|it| it.1).collect();
        let thread = self.launch.thread(self.group, self.wave.first + lane, self.wave_size);
        stops.all.extend(cx.source_location(location).map(|location| Stop {
            thread,
            location,
            variables,
        }));
        Ok(())
    }

    fn read_held(&self, held: &Held, lane: usize, scalars: &mut Scalars) -> Option<()> {
        let object = self.code.objects.get(held.object)?;
        let (memory, start) = match object.space {
            Space::Private => {
                let stride = self.code.images[Space::Private as usize].bytes.len();
                (&self.wave.private, object.start + lane * stride)
            }
            Space::Shared => (&self.shared, object.start),
            space => (self.code.images.get(space as usize)?, object.start),
        };
        let tracks_writes = self.wave.registers.tracks_undefined();
        for &(offset, (scalar, at)) in &held.scalars {
            let range = start + at as usize..start + at as usize + scalar.bytes();
            if !tracks_writes || memory.is_written.get(range.clone())?.iter().all(|&it| it) {
                scalars.insert(offset, read_number(memory.bytes.get(range)?));
            }
        }
        Some(())
    }
}

/// Gives a variable's scalars the shape of its type.
struct Reader<'a> {
    cx: &'a Context,
    scalars: &'a Scalars,
    /// How many values the stops hold so far.
    count: &'a mut usize,
}

impl Reader<'_> {
    /// `None` past a limit.
    fn read(&mut self, ty: Metadata, offset: u64, depth: u32) -> Option<VariableValue> {
        *self.count += 1;
        if depth > MAX_NESTING || *self.count > MAX_STOP_VALUES {
            return None;
        }
        Some(match (DebugShape::of(self.cx, ty), self.scalars.get(&offset).copied()) {
            (Some(DebugShape::Array(element, dimensions)), _) => {
                self.read_array((element, &dimensions), offset, depth)?
            }
            (Some(DebugShape::Struct(members)), _) => {
                let mut values = Vec::with_capacity(members.len());
                for member in members {
                    let value =
                        self.read(member.ty, offset.saturating_add(member.offset), depth + 1)?;
                    values.push((Escaped(member.name).to_string(), value));
                }
                VariableValue::Struct(values)
            }
            (Some(DebugShape::Bool(_)), Some(bits)) => VariableValue::Bool(bits != 0),
            (Some(DebugShape::Int(width @ 1..=64)), Some(bits)) => {
                VariableValue::Int(sign_extend(bits, width as u32))
            }
            (Some(DebugShape::Uint(_)), Some(bits)) => VariableValue::Uint(bits),
            (Some(DebugShape::Float(width)), Some(bits)) => match width {
                16 => VariableValue::Float(f16::from_bits(bits as u16).into()),
                32 => VariableValue::Float(f32::from_bits(bits as u32)),
                _ => VariableValue::Double(f64::from_bits(bits)),
            },
            _ => VariableValue::Unknown,
        })
    }

    fn read_array(
        &mut self,
        (element, dimensions): (Metadata, &[Dimension]),
        offset: u64,
        depth: u32,
    ) -> Option<VariableValue> {
        let Some((outer, inner)) = dimensions.split_first() else {
            return self.read(element, offset, depth + 1);
        };
        let at = |index: u64| offset.saturating_add(index.saturating_mul(outer.stride));
        let elements =
            (0..outer.len).map(|index| self.read_array((element, inner), at(index), depth + 1));
        elements.collect::<Option<_>>().map(VariableValue::Array)
    }
}
