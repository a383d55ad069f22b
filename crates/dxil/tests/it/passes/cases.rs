//! Reads the cases of `testdata/passes/`. The conformance harness shares this file.

use dxil::ir::{Context, text};
use dxil::shader::Shader;

const PRELUDE: &str = include_str!("../../../../../testdata/passes/prelude.txt");
const FILES: [&str; 2] = [
    include_str!("../../../../../testdata/passes/optimize.txt"),
    include_str!("../../../../../testdata/passes/legalize.txt"),
];

pub(crate) struct Case {
    pub(crate) name: &'static str,
    pub(crate) before: &'static str,
    /// `optimize`, `legalize` or `error`.
    pub(crate) action: &'static str,
    #[allow(dead_code, reason = "the harness asks DXC instead")]
    pub(crate) after: &'static str,
}

pub(crate) fn all() -> Vec<Case> {
    let sections = FILES.iter().flat_map(|file| file.split(";; ").skip(1));
    let sections: Vec<_> = sections.map(|section| section.split_once('\n').unwrap()).collect();
    let case = |&[(name, before), (action, after)]: &[(&'static str, &'static str); 2]| Case {
        name: name.trim(),
        before,
        action: action.trim(),
        after,
    };
    sections.as_chunks().0.iter().map(case).collect()
}

impl Case {
    /// A compute shader with this code.
    pub(crate) fn shader(&self, cx: &Context, code: &str) -> Result<Shader, dxil::Error> {
        let minor = self.name.rsplit_once("-sm6").map_or("2", |parts| parts.1);
        Shader::from_module(cx, text::parse(cx, &(PRELUDE.replace("MINOR", minor) + code))?)
    }
}
