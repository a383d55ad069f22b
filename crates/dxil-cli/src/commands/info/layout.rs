//! A buffer's layout, in the form of the JSON.

use dxil::shader::layout::{self, LayoutKind};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Layout {
    #[serde(rename = "type")]
    pub(super) ty: String,
    pub(super) size: u32,
    #[serde(flatten)]
    pub(super) kind: Kind,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Kind {
    Scalar { component: String },
    Vector { component: String, length: u32 },
    Matrix { component: String, rows: u32, columns: u32, orientation: String, stride: u32 },
    Array { length: u32, stride: u32, element: Box<Layout> },
    Struct { members: Vec<Member> },
    Other,
}

#[derive(Serialize)]
pub(super) struct Member {
    pub(super) name: String,
    pub(super) offset: u32,
    pub(super) used: bool,
    pub(super) bits: Option<Bits>,
    #[serde(flatten)]
    pub(super) layout: Layout,
}

#[derive(Serialize)]
pub(super) struct Bits {
    pub(super) first: u32,
    pub(super) count: u32,
}

impl Layout {
    pub(super) fn new(layout: &layout::Layout) -> Self {
        let kind = match layout.kind() {
            LayoutKind::Scalar { component, .. } => {
                Kind::Scalar { component: component.to_string() }
            }
            LayoutKind::Vector { component, len, .. } => {
                Kind::Vector { component: component.to_string(), length: *len }
            }
            LayoutKind::Matrix { component, shape, stride, .. } => Kind::Matrix {
                component: component.to_string(),
                rows: shape.rows,
                columns: shape.columns,
                orientation: shape.orientation.to_string(),
                stride: *stride,
            },
            LayoutKind::Array { element, len, stride, .. } => {
                Kind::Array { length: *len, stride: *stride, element: Box::new(Self::new(element)) }
            }
            LayoutKind::Struct { members, .. } => {
                Kind::Struct { members: members.iter().map(Member::new).collect() }
            }
            _ => Kind::Other,
        };
        Self { ty: layout.to_string(), size: layout.size(), kind }
    }

    /// The members of a struct, or of the struct that an array holds.
    pub(super) fn members(&self) -> &[Member] {
        match &self.kind {
            Kind::Struct { members } => members,
            Kind::Array { element, .. } => element.members(),
            _ => &[],
        }
    }
}

impl Member {
    fn new(member: &layout::Member) -> Self {
        Self {
            name: String::from_utf8_lossy(member.name()).into_owned(),
            offset: member.offset(),
            used: member.is_used(),
            bits: member.bits().map(|bits| Bits { first: bits.start, count: bits.len() as u32 }),
            layout: Layout::new(member.layout()),
        }
    }
}
