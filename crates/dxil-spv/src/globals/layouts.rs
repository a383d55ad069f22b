//! The layouts of blocks, from their `Offset`, `ArrayStride` and `MatrixStride` decorations.

use dxil::lower::{Layout, Packing};
use spirv::Decoration;

use super::{Globals, Kind};
use crate::error::{Error, Result, malformed};
use crate::module::Id;

impl Globals<'_> {
    pub(crate) fn layout(&self, block: Id) -> Result<Layout> {
        self.layout_in(block, (block, 0))
    }

    /// A matrix takes its stride and its order from `member`, the member of a struct that it lies in.
    fn layout_in(&self, id: Id, member: (Id, u32)) -> Result<Layout> {
        let (cx, decorations, ty) = (self.cx, &self.module.decorations, self.value_type(id)?);
        let layout = match self.ty(id)?.kind {
            Kind::Struct(ref members) => return self.struct_layout(id, members),
            Kind::Array { element, len } => {
                let stride = decorations.get(id, Decoration::ArrayStride);
                let stride = stride.ok_or_else(|| {
                    malformed!("the array %{id} is in a buffer, and has no `ArrayStride`")
                })?;
                Layout::array(cx, self.layout_in(element, member)?, len, stride)
            }
            Kind::Matrix { column, len } => {
                let stride = decorations.get(member, Decoration::MatrixStride);
                let stride = stride.ok_or_else(|| {
                    malformed!("member {} of %{} has no `MatrixStride`", member.1, member.0)
                })?;
                if decorations.has(member, Decoration::RowMajor) {
                    Layout::row_major(cx, ty, stride)
                } else {
                    Layout::array(cx, self.layout_in(column, member)?, len, stride)
                }
            }
            _ => Layout::new(cx, ty, Packing::Scalar),
        };
        layout.map_err(Error::of_ir)
    }

    fn struct_layout(&self, id: Id, members: &[Id]) -> Result<Layout> {
        if let Some(known) = self.layouts.borrow().get(&id) {
            return Ok(known.clone());
        }
        let mut parts = Vec::with_capacity(members.len());
        for (position, &member) in (0..).zip(members) {
            let offset = self.module.decorations.get((id, position), Decoration::Offset);
            let offset = offset.ok_or_else(|| {
                malformed!("member {position} of %{id} is in a buffer, and has no `Offset`")
            })?;
            parts.push((offset, self.layout_in(member, (id, position))?));
        }
        let layout =
            Layout::structure(self.cx, self.value_type(id)?, parts).map_err(Error::of_ir)?;
        self.layouts.borrow_mut().insert(id, layout.clone());
        Ok(layout)
    }
}
