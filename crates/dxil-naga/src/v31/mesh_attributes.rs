//! Keeps `@mesh` from naga's parser where an override may give the length of an output array.
//!
//! naga 31.0 adds an expression for such a length without telling its constant evaluator, and panics at the next
//! constant of the module, before its validator can refuse the array. So the function is parsed as a compute shader,
//! and gets its stage back afterwards.

use std::borrow::Cow;

use naga::{FastHashMap, Module, ShaderStage};

use crate::tokens::{Token, tokens};

const STAND_IN: &str = "@compute";

/// A text with each `@mesh(variable)` replaced, at the same length.
pub(super) struct Hidden<'a> {
    pub(super) text: Cow<'a, str>,
    /// The name of each such function's output variable.
    variables: FastHashMap<&'a str, &'a str>,
}

impl<'a> Hidden<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        let mut this = Self { text: source.into(), variables: FastHashMap::default() };
        if !(source.contains("wgpu_mesh_shader") && source.contains("override")) {
            return this;
        }
        let (tokens, mut variable) = (Vec::from_iter(tokens(source)), None);
        for window in tokens.windows(5) {
            match std::array::from_fn(|at| window[at].text) {
                ["@", "mesh", "(", name, ")"] if window[3].is_name() && variable.is_none() => {
                    let (Token { start, .. }, end) = (window[0], window[4].start + 1);
                    let stand_in = STAND_IN.to_owned() + &" ".repeat(end - start - STAND_IN.len());
                    this.text.to_mut().replace_range(start..end, &stand_in);
                    variable = Some(name);
                }
                ["fn", function, ..] => {
                    this.variables.extend(variable.take().map(|it| (function, it)))
                }
                _ => {}
            }
        }
        this
    }

    /// Gives the mesh shaders their stage. naga's validator refuses one whose variable is missing or wrong.
    pub(super) fn restore(&self, module: &mut Module) {
        if self.variables.is_empty() {
            return;
        }
        let globals = module.global_variables.iter();
        let globals: FastHashMap<_, _> =
            globals.filter_map(|(handle, it)| Some((it.name.clone()?, handle))).collect();
        for position in 0..module.entry_points.len() {
            let Some(&variable) = self.variables.get(module.entry_points[position].name.as_str())
            else {
                continue;
            };
            let info =
                globals.get(variable).map(|&global| module.analyze_mesh_shader_info(global).0);
            let entry = &mut module.entry_points[position];
            (entry.stage, entry.mesh_info) = (ShaderStage::Mesh, info);
        }
    }
}
