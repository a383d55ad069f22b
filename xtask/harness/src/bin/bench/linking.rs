//! Linking beside DXC's linker, and specializing beside compiling that permutation with DXC. Each side goes from
//! its input's bytes to a validated container.

use anyhow::Result;
use dxil::EmitOptions;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::layout::LayoutKind;
use dxil::shader::{Shader, Specialization, specialize};

use harness::bench::{Bench, Sample};
use harness::dxc::IsolatedDxc;
use harness::linking::{Link, main_arguments};

pub(super) fn link(bench: &Bench) -> Result<()> {
    let (isolated, mut samples) = (IsolatedDxc::new()?, Vec::new());
    for link in Link::all(&bench.inputs, &isolated)? {
        if isolated.link(&link.libraries, "main", &link.profile).is_ok() {
            let (name, size) = (link.name.clone(), link.libraries.iter().map(Vec::len).sum());
            samples.push(Sample { name, size, data: link });
        }
    }
    let theirs = |link: &Link| Ok(bench.dxc.link(&link.libraries, "main", &link.profile)?);
    bench.compare("link", &samples, |link| link.ours(true), theirs)
}

/// A compiled shader with values for it, and the source in which macros give it the same.
struct Permutation {
    bytes: Vec<u8>,
    values: Specialization,
    source: String,
    args: Vec<String>,
}

impl Permutation {
    /// Fixes each scalar of the first `cbuffer`. `None` if there is none, or DXC cannot compile either source.
    fn new(dxc: &IsolatedDxc, source: &str) -> Option<Self> {
        const VALUE: u32 = 1;
        let args = main_arguments(source);
        let bytes = dxc.compile(source, &args).ok()?;
        let cx = Context::new();
        let shader = Shader::from_container(&cx, &Container::parse(&bytes).ok()?).ok()?;
        let (start, layout) =
            shader.layouts(&cx).ok()?.into_iter().find_map(|(buffer, layout)| {
                Some((
                    source.find(&format!("cbuffer {}", str::from_utf8(buffer.name()).ok()?))?,
                    layout,
                ))
            })?;

        let (mut values, mut macros) = (Specialization::new(), String::new());
        for member in layout.members() {
            if let LayoutKind::Scalar { .. } = member.layout().kind() {
                let name = str::from_utf8(member.name()).ok()?;
                values = values.member(name, [VALUE]);
                macros += &format!("\n#define {name} (({}){VALUE})\n", member.layout());
            }
        }
        let end = start + source[start..].find('}')? + 1;
        let source = [&source[..end], &macros, &source[end..]].concat();
        let compiles = !macros.is_empty() && dxc.compile(&source, &args).is_ok();
        compiles.then_some(Self { bytes, values, source, args })
    }

    fn ours(&self) -> Result<Vec<u8>> {
        let cx = Context::new();
        let mut shader = Shader::from_container(&cx, &Container::parse(&self.bytes)?)?;
        specialize(&cx, &mut shader, &self.values)?;
        Ok(dxil::emit(&cx, shader, &EmitOptions::default())?)
    }
}

pub(super) fn specialization(bench: &Bench) -> Result<()> {
    let (isolated, mut samples) = (IsolatedDxc::new()?, Vec::new());
    for source in bench.inputs.files("hlsl")? {
        if let Some(data) = Permutation::new(&isolated, &String::from_utf8_lossy(&source.bytes)) {
            samples.push(Sample { name: source.name, size: data.bytes.len(), data });
        }
    }
    let theirs = |it: &Permutation| Ok(bench.dxc.compile(&it.source, &it.args)?);
    bench.compare("specialize", &samples, Permutation::ours, theirs)
}
