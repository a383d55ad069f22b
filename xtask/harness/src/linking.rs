//! The links that the checks and the benchmark make, on both sides.

use anyhow::Result;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::{LinkOptions, Shader, link};
use dxil::{EmitOptions, ShaderKind};

use crate::dxc::IsolatedDxc;
use crate::inputs::{Input, Inputs};

pub struct Link {
    pub name: String,
    pub libraries: Vec<Vec<u8>>,
    /// Such as `cs_6_0`. A shader's entry point is `main`.
    pub profile: String,
}

/// Libraries of `testdata/linking`, and the profiles that they are linked for.
const CASES: &[(&[&str], &[&str])] = &[
    (&["main", "helpers"], &["cs_6_0", "cs_6_3", "cs_6_8", "lib_6_3", "lib_6_6"]),
    (&["main.sm66", "helpers.sm66"], &["cs_6_2", "cs_6_6", "lib_6_7"]),
    (&["main.offline", "helpers.offline"], &["cs_6_0", "cs_6_6", "lib_6_3", "lib_6_8"]),
    (&["passing", "passed"], &["cs_6_0", "cs_6_6"]),
    (&["matrices.caller", "matrices.callee"], &["cs_6_0", "cs_6_6"]),
    (&["rays", "rays.second"], &["lib_6_6"]),
];

impl Link {
    /// Our own cases, and each source of the corpus compiled as an offline library.
    pub fn all(inputs: &Inputs, dxc: &IsolatedDxc) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for &(names, profiles) in CASES {
            let libraries =
                names.iter().map(|name| fixtures::read(&format!("linking/{name}.dxil")));
            let libraries = Vec::from_iter(libraries);
            for &profile in profiles {
                let name = format!("{} as {profile}", names.join(" and "));
                all.push(Self { name, libraries: libraries.clone(), profile: profile.into() });
            }
        }
        for source in inputs.files("hlsl")?.iter().filter(|it| it.name.contains("corpus/")) {
            all.extend(Self::of_source(source, dxc)?);
        }
        Ok(all)
    }

    /// `None` if the source is too new for DXC, or its entry point has another name.
    fn of_source(source: &Input, dxc: &IsolatedDxc) -> Result<Option<Self>> {
        let mut text = source.text()?.to_owned();
        let mut args = main_arguments(&text);
        let Some(at) = args.iter().position(|it| it == "-T") else { return Ok(None) };
        let profile = std::mem::replace(&mut args[at + 1], "lib_6_x".into());
        let kind = profile.split('_').next().and_then(ShaderKind::from_profile_prefix);
        if let Some(kind) = kind.filter(|&it| it != ShaderKind::LIBRARY) {
            let Some(main) = text.rfind(" main(") else { return Ok(None) };
            let line = text[..main].rfind('\n').map_or(0, |it| it + 1);
            text.insert_str(line, &format!("[shader(\"{kind}\")] "));
        }
        let library = dxc.compile(&text, &args).ok().filter(|_| !profile.ends_with("_9"));
        Ok(library.map(|it| Self { name: source.name.clone(), libraries: vec![it], profile }))
    }

    /// From bytes to a signed container.
    pub fn ours(&self, validates: bool) -> Result<Vec<u8>> {
        let cx = Context::new();
        let mut libraries = Vec::new();
        for bytes in &self.libraries {
            libraries.push(("library", Shader::from_container(&cx, &Container::parse(bytes)?)?));
        }
        let (kind, model) = self.profile.split_once('_').unwrap_or_default();
        let options =
            if kind == "lib" { LinkOptions::library() } else { LinkOptions::shader("main") };
        let shader = link(&cx, libraries, &options.with_shader_model(model.parse()?))?;
        Ok(dxil::emit(&cx, shader, &EmitOptions::default().with_validation(validates))?)
    }
}

/// The arguments on a source's line `// args: ...`.
pub fn main_arguments(source: &str) -> Vec<String> {
    let line = source.lines().find_map(|line| line.strip_prefix("// args:"));
    line.and_then(shlex::split).unwrap_or_default()
}
