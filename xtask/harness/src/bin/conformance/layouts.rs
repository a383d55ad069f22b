//! We pack random structs into constant buffers and structured buffers as DXC does.

use std::fmt::Write;

use anyhow::{Context as _, Result};
use dxil::container::Container;
use dxil::ir::Context;
use dxil::ops::LowPrecision;
use dxil::resources::Binding;
use dxil::shader::layout::{DataType, Layout, LayoutKind, Orientation, StructType};
use dxil::shader::{Compute, Reflection, Shader};
use dxil::{ComponentType, EmitOptions, ShaderModel};
use fastrand::Rng;

use harness::suite::{Suite, expect};

/// Each with its name where 16-bit types are native, and where they are not.
const SCALARS: [(ComponentType, [&str; 2]); 8] = [
    (ComponentType::F32, ["float"; 2]),
    (ComponentType::U32, ["uint"; 2]),
    (ComponentType::I32, ["int"; 2]),
    (ComponentType::I1, ["bool"; 2]),
    (ComponentType::F64, ["double"; 2]),
    (ComponentType::U64, ["uint64_t"; 2]),
    (ComponentType::F16, ["half", "min16float"]),
    (ComponentType::I16, ["int16_t", "min16int"]),
];

struct Generator<'a> {
    rng: &'a mut Rng,
    native: bool,
    /// The HLSL of the structs so far.
    structs: Vec<String>,
}

impl Generator<'_> {
    /// A struct, and its members in HLSL. The first member is `float used`.
    fn members(&mut self, name: &str, depth: u32) -> Result<(StructType, String)> {
        let mut ty = StructType::new(name).member("used", DataType::scalar(ComponentType::F32));
        let mut hlsl = String::from("float used; ");
        for index in 0..self.rng.u32(1..7) {
            let (mut member, spelling) = self.element(depth)?;
            let lengths = Vec::from_iter(
                (0..self.rng.u32(0..6).saturating_sub(3)).map(|_| self.rng.u32(1..4)),
            );
            member = lengths.iter().rev().fold(member, |inner, &len| inner.array(len));
            write!(
                hlsl,
                "{spelling} m{index}{}; ",
                String::from_iter(lengths.iter().map(|len| format!("[{len}]")))
            )?;
            ty = ty.member(format!("m{index}"), member);
        }
        Ok((ty, hlsl))
    }

    fn element(&mut self, depth: u32) -> Result<(DataType, String)> {
        let (component, names) = SCALARS[self.rng.usize(..SCALARS.len())];
        let scalar = names[usize::from(!self.native)];
        let is_wide = matches!(component, ComponentType::F64 | ComponentType::U64);
        let (rows, columns) = (self.rng.u32(1..5), self.rng.u32(1..5));
        Ok(match self.rng.u32(0..if depth < 2 { 8 } else { 7 }) {
            0..3 => (DataType::scalar(component), scalar.into()),
            3..5 => (DataType::vector(component, rows), format!("{scalar}{rows}")),
            5..7 => {
                let order = if self.rng.bool() {
                    Orientation::ROW_MAJOR
                } else {
                    Orientation::COLUMN_MAJOR
                };
                // DXC does not align a constant buffer's own matrix of one line, even to its scalar. We do.
                let least = if depth == 0 && (self.native || is_wide) { 2 } else { 1 };
                let (rows, columns) = (rows.max(least), columns.max(least));
                (
                    DataType::matrix(component, rows, columns, order),
                    format!("{order} {scalar}{rows}x{columns}"),
                )
            }
            _ => self.structure(depth + 1)?,
        })
    }

    fn structure(&mut self, depth: u32) -> Result<(DataType, String)> {
        let name = format!("S{}", self.rng.u32(..));
        let (ty, members) = self.members(&name, depth)?;
        self.structs.push(format!("struct {name} {{ {members}}};\n"));
        Ok((ty.into(), name))
    }
}

/// A line for each member, without its use.
fn flatten(layout: &Layout, path: &str, lines: &mut Vec<String>) {
    let stride = match *layout.kind() {
        LayoutKind::Array { stride, .. } | LayoutKind::Matrix { stride, .. } => stride,
        _ => 0,
    };
    lines.push(format!("{path}: {layout}, size {}, stride {stride}", layout.size()));
    for member in layout.without_arrays().members() {
        let path = format!("{path}.{}@{}", String::from_utf8_lossy(member.name()), member.offset());
        flatten(member.layout(), &path, lines);
    }
}

fn reflect(bytes: &[u8]) -> Result<Vec<String>> {
    let cx = Context::new();
    let shader = Shader::from_container(&cx, &Container::parse(bytes)?)?;
    let mut lines = Vec::new();
    for (resource, layout) in shader.layouts(&cx)? {
        let info = resource.info();
        flatten(&layout, &format!("{resource} {:?} {:?}", info.size(), info.stride()), &mut lines);
    }
    Ok(lines)
}

pub(super) fn run(suite: &Suite) -> Result<()> {
    suite.random_cases("random", 60, 2000, |rng| {
        let native = rng.bool();
        let mut generator = Generator { rng, native, structs: Vec::new() };
        let (constants, members) = generator.members("Constants", 0)?;
        let (element, element_name) = generator.structure(1)?;
        let source = format!(
            "{}cbuffer Constants {{ {members}}};\nStructuredBuffer<{element_name}> items;\n\
             RWByteAddressBuffer result;\n\
             [numthreads(1, 1, 1)] void main() {{ result.Store(0, used + items[0].used); }}",
            generator.structs.concat()
        );
        let args = ["-T", "cs_6_2", "-enable-16bit-types"];
        let theirs = reflect(&suite.dxc.compile(&source, &args[..2 + usize::from(native)])?)?;

        let cx = Context::new();
        let mut shader = Shader::new(ShaderModel::V6_2);
        shader.set_low_precision(if native { LowPrecision::Native } else { LowPrecision::Minimum });
        shader.add_cbuffer(&cx, Binding::AUTO, &constants)?;
        shader.add_structured_buffer(&cx, "items", Binding::AUTO, &element)?;
        let main = shader.add_entry(&cx, "main", Compute::new([1; 3]));
        let mut b = shader.define(&cx, main);
        b.ret_void();
        b.finish()?;
        let ours =
            dxil::emit(&cx, shader, &EmitOptions::default().with_reflection(Reflection::Separate))?;
        suite.dxc.validate(&ours)?;
        suite.dxc.disassemble(&ours)?;

        let ours = reflect(&ours)?;
        ours.iter()
            .zip(&theirs)
            .try_for_each(|(ours, theirs)| expect(ours, theirs))
            .context(source)?;
        expect(ours.len(), theirs.len())
    });
    Ok(())
}
