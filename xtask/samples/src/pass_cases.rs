//! Reads the cases of `testdata/passes/`.

use dxil::ir::{Context, text};
use dxil::shader::Shader;

const PRELUDE: &str = include_str!("../../../testdata/passes/prelude.txt");
const FILES: [&str; 3] = [
    include_str!("../../../testdata/passes/run.txt"),
    include_str!("../../../testdata/passes/optimize.txt"),
    include_str!("../../../testdata/passes/legalize.txt"),
];

pub struct Case {
    pub name: &'static str,
    pub before: &'static str,
    /// `optimize`, `legalize`, `run` or `error`.
    pub action: &'static str,
    pub after: &'static str,
}

pub fn all() -> Vec<Case> {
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
    pub fn shader(&self, cx: &Context, code: &str) -> Result<Shader, dxil::Error> {
        let minor = self.name.rsplit_once("-sm6").map_or("2", |parts| parts.1);
        Shader::from_module(cx, text::parse(cx, &(PRELUDE.replace("MINOR", minor) + code))?)
    }
}
