//! Finds the scalars that a path such as `lights[2].color` names in a buffer's layout.

use std::ops::Range;

use dxil_core::ComponentType as C;
use dxil_interface::layout::{Layout, LayoutKind, Orientation};
use dxil_ops::LowPrecision;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step<'a> {
    Member(&'a str),
    Index(u32),
}

pub(super) fn parse_path(path: &str) -> Option<Vec<Step<'_>>> {
    let mut steps = Vec::new();
    for part in path.split('.') {
        let mut pieces = part.split('[');
        steps.push(Step::Member(pieces.next().map(str::trim).filter(|it| !it.is_empty())?));
        for index in pieces {
            steps.push(Step::Index(index.trim().strip_suffix(']')?.trim().parse().ok()?));
        }
    }
    Some(steps)
}

/// One scalar in a buffer.
pub(super) struct Scalar {
    pub(super) offset: u32,
    pub(super) component: C,
    /// Which of the bits from its offset on it has.
    pub(super) bits: Range<u32>,
}

/// A member, or some of the scalars of a vector or a matrix.
#[derive(Clone, PartialEq)]
pub(super) struct Selection<'a> {
    layout: &'a Layout,
    offset: u32,
    bits: Option<Range<u32>>,
    part: Option<Range<u32>>,
}

impl<'a> Selection<'a> {
    fn whole(layout: &'a Layout, offset: u32) -> Self {
        Self { layout, offset, bits: None, part: None }
    }

    /// What `steps` lead to in a buffer. One that only wraps a struct, as `ConstantBuffer<T>` does, has its members.
    pub(super) fn find(buffer: &'a Layout, steps: &[Step<'_>]) -> Option<Self> {
        let follow = |start: Self| steps.iter().try_fold(start, |at, &step| at.step(step));
        follow(Self::whole(buffer, 0)).or_else(|| match buffer.members() {
            [only] if !only.layout().members().is_empty() => {
                follow(Self::whole(only.layout(), only.offset()))
            }
            _ => None,
        })
    }

    fn step(&self, step: Step<'_>) -> Option<Self> {
        match (self.layout.kind(), step) {
            (LayoutKind::Struct { .. }, Step::Member(name)) => {
                let member = self.layout.member(name)?;
                let offset = self.offset.checked_add(member.offset())?;
                Some(Self { bits: member.bits(), ..Self::whole(member.layout(), offset) })
            }
            (LayoutKind::Array { element, len, stride, .. }, Step::Index(index))
                if index < *len =>
            {
                Some(Self::whole(element, self.offset.checked_add(index.checked_mul(*stride)?)?))
            }
            (LayoutKind::Matrix { shape, .. }, Step::Index(row)) if self.part.is_none() => {
                let first = (row < shape.rows).then(|| row.checked_mul(shape.columns))??;
                Some(Self { part: Some(first..first.checked_add(shape.columns)?), ..self.clone() })
            }
            (LayoutKind::Matrix { .. }, _) => self.component(self.part.clone()?, step),
            (LayoutKind::Vector { len, .. }, _) if self.part.is_none() => {
                self.component(0..*len, step)
            }
            _ => None,
        }
    }

    fn component(&self, mut vector: Range<u32>, step: Step<'_>) -> Option<Self> {
        let index = match step {
            Step::Index(index) => index as usize,
            Step::Member(name) if name.len() == 1 => "xyzw".find(name).or("rgba".find(name))?,
            Step::Member(_) => return None,
        };
        let index = vector.nth(index)?;
        Some(Self { part: Some(index..index + 1), ..self.clone() })
    }

    /// How many scalars it has.
    pub(super) fn len(&self) -> u64 {
        self.part.as_ref().map_or_else(|| count_scalars(self.layout), |part| part.len() as u64)
    }

    /// Adds its scalars, in the order of an HLSL initializer.
    pub(super) fn list_scalars(&self, precision: LowPrecision, all: &mut Vec<Scalar>) {
        let at = |bytes: u32| self.offset.saturating_add(bytes);
        let mut add = |component: C, vector: u32, index: u32| {
            let bytes = size_of(component, precision);
            let offset = at(vector).saturating_add(index.saturating_mul(bytes));
            all.push(Scalar { offset, component, bits: self.bits.clone().unwrap_or(0..8 * bytes) });
        };
        let indices = self.part.clone().unwrap_or(0..self.len() as u32);
        match self.layout.kind() {
            &LayoutKind::Scalar { component, .. } | &LayoutKind::Vector { component, .. } => {
                for index in indices {
                    add(component, 0, index);
                }
            }
            &LayoutKind::Matrix { component, shape, stride, .. } => {
                for index in indices {
                    let (row, column) = (index / shape.columns, index % shape.columns);
                    match shape.orientation {
                        Orientation::ROW_MAJOR => {
                            add(component, row.saturating_mul(stride), column)
                        }
                        _ => add(component, column.saturating_mul(stride), row),
                    }
                }
            }
            LayoutKind::Array { element, len, stride, .. } if !indices.is_empty() => {
                for index in 0..*len {
                    Self::whole(element, at(index.saturating_mul(*stride)))
                        .list_scalars(precision, all);
                }
            }
            _ => {
                for member in self.layout.members() {
                    let whole = Self::whole(member.layout(), at(member.offset()));
                    Self { bits: member.bits(), ..whole }.list_scalars(precision, all);
                }
            }
        }
    }
}

fn count_scalars(layout: &Layout) -> u64 {
    match layout.kind() {
        LayoutKind::Scalar { .. } => 1,
        LayoutKind::Vector { len, .. } => (*len).into(),
        LayoutKind::Matrix { shape, .. } => u64::from(shape.rows) * u64::from(shape.columns),
        LayoutKind::Array { element, len, .. } => {
            count_scalars(element).saturating_mul((*len).into())
        }
        _ => layout
            .members()
            .iter()
            .map(|it| count_scalars(it.layout()))
            .fold(0, u64::saturating_add),
    }
}

/// The bytes that a component takes in a buffer.
fn size_of(component: C, precision: LowPrecision) -> u32 {
    match component {
        C::I64 | C::U64 | C::F64 | C::SNORM_F64 | C::UNORM_F64 => 8,
        C::I16 | C::U16 | C::F16 | C::SNORM_F16 | C::UNORM_F16
            if precision == LowPrecision::Native =>
        {
            2
        }
        _ => 4,
    }
}
