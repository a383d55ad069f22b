//! Scalarization of instructions on vectors.

use super::values::{Parts, Rewriter};
use crate::inst::Operation;
use crate::{BinaryOp, CastOp, Inst, IntPredicate, Type, Value};

impl Rewriter<'_, '_> {
    /// The components of a vector, split or not. Any other value is its own only component.
    fn components(&mut self, value: Value) -> Parts {
        let ty = self.at.type_of(value);
        let is_native = self.shapes.is_whole(ty) && self.at.cx.vector_len(ty).is_some();
        if is_native { self.members_of(value) } else { self.parts(value) }
    }

    fn define_components(&mut self, inst: Inst, components: Parts) {
        let ty = self.at.body.inst_type(inst);
        if self.shapes.is_whole(ty) && self.at.cx.vector_len(ty).is_some() {
            let vector = self.assemble(ty, &mut components.into_iter());
            self.define(inst, &[vector]);
        } else {
            self.define(inst, &components);
        }
    }

    /// Splits arithmetic, a cast, a comparison, a select or a shuffle of components.
    pub(super) fn visit_componentwise(&mut self, inst: Inst) {
        let (cx, body) = (self.at.cx, &*self.at.body);
        let (op, ty) = (body.operation(inst), body.inst_type(inst));
        let (component_type, operands) =
            (cx.scalar_type(ty), Parts::from_slice(body.operands(inst)));
        let mut components = self.components(operands[0]);
        match (op, &operands[..]) {
            (Operation::Cast(CastOp::Bitcast), _) if cx.pointee(component_type).is_none() => {
                components =
                    self.regroup(&components, component_type, cx.vector_len(ty).unwrap_or(1));
            }
            (Operation::Cast(_), _) => {
                for component in &mut components {
                    *component = self.at.add_part(op, component_type, &[*component]);
                }
            }
            (Operation::Select, &[condition, yes, no]) => {
                let is_componentwise = cx.vector_len(self.at.type_of(condition)).is_some();
                let split = if is_componentwise { Self::components } else { Self::parts };
                let arms = split(self, yes).into_iter().zip(split(self, no));
                let choose = |(&condition, (yes, no))| self.at.select(condition, yes, no);
                components = components.iter().cycle().zip(arms).map(choose).collect();
            }
            (Operation::ExtractElement, &[_, index]) => {
                components = Parts::from_elem(self.pick(&components, index), 1);
            }
            (Operation::InsertElement, &[_, element, index]) => match cx.as_uint(index) {
                Some(index) => {
                    if let Some(component) = components.get_mut(index as usize) {
                        *component = element;
                    }
                }
                None => {
                    for (component, position) in components.iter_mut().zip(0..) {
                        let is_picked = self.index_equals(index, position);
                        *component = self.at.select(is_picked, element, *component);
                    }
                }
            },
            (Operation::ShuffleVector, &[_, second, mask]) => {
                components.extend(self.components(second));
                let picks =
                    self.components(mask).into_iter().map(|pick| cx.as_uint(pick).unwrap_or(0));
                components = picks.map(|pick| components[pick as usize]).collect();
            }
            _ => {
                for (component, rhs) in components.iter_mut().zip(self.components(operands[1])) {
                    *component = self.at.add_part(op, component_type, &[*component, rhs]);
                }
            }
        }
        self.define_components(inst, components);
    }

    fn index_equals(&mut self, index: Value, position: u64) -> Value {
        let index = self.at.resize(index, self.at.cx.i32(), CastOp::ZExt);
        self.at.compare(IntPredicate::Eq, index, position)
    }

    /// The component at `index`, by a chain of selects. An index past the end gives the last.
    fn pick(&mut self, components: &[Value], index: Value) -> Value {
        let last = components.len() - 1;
        if let Some(index) = self.at.cx.as_uint(index) {
            return components[index.min(last as u64) as usize];
        }
        components[..last].iter().zip(0..).fold(
            components[last],
            |other, (&component, position)| {
                let is_picked = self.index_equals(index, position);
                self.at.select(is_picked, component, other)
            },
        )
    }

    /// The bits of `components` as `count` components of another type. The first component holds the lowest bits.
    fn regroup(&mut self, components: &[Value], to: Type, count: u32) -> Parts {
        let (cx, at) = (self.at.cx, &mut self.at);
        if components.len() == count as usize {
            return components.iter().map(|&component| at.bitcast(component, to)).collect();
        }
        let bits = |ty| u64::from(cx.number_bits(ty).unwrap_or(1));
        let (old, new) = (bits(at.type_of(components[0])), bits(to));
        let (old_int, new_int) = (cx.int(old as u32), cx.int(new as u32));
        let ints: Parts =
            components.iter().map(|&component| at.bitcast(component, old_int)).collect();
        let component_at = |start: u64| {
            let mut whole = None;
            for source in start / old..(start + new).div_ceil(old) {
                let low = at.with_constant(
                    BinaryOp::LShr,
                    ints[source as usize],
                    start.saturating_sub(source * old),
                );
                let piece = at.resize(low, new_int, CastOp::ZExt);
                let piece =
                    at.with_constant(BinaryOp::Shl, piece, (source * old).saturating_sub(start));
                whole = Some(whole.map_or(piece, |whole| at.binary(BinaryOp::Or, whole, piece)));
            }
            at.bitcast(whole.expect("a component has bits"), to)
        };
        (0..u64::from(count)).map(|component| component * new).map(component_at).collect()
    }
}
