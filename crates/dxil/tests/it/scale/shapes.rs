//! Makes the inputs of `testdata/scale` at any size. The harness shares this file.

use std::fmt::Write;

pub(crate) const MODULES: &str = include_str!("../../../../../testdata/scale/modules.txt");
pub(crate) const ROOT_SIGNATURES: &str =
    include_str!("../../../../../testdata/scale/root-signatures.txt");

pub(crate) struct Shape {
    pub(crate) name: &'static str,
    template: String,
    weight: usize,
}

impl Shape {
    pub(crate) fn all_in(file: &'static str) -> Vec<Self> {
        let sections = file.strip_prefix("== ").unwrap().split("\n== ");
        let sections: Vec<_> = sections.map(|it| it.split_once('\n').unwrap()).collect();
        let shape = |&(heading, text): &(&'static str, &str)| {
            let [name, frame, weight] = heading.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let (_, frame) = sections.iter().find(|it| it.0 == frame).unwrap();
            let (code, rest) = text.split_once("--\n").unwrap_or((text, ""));
            let is_replaced = |line: &str| line.starts_with("!3 = ") && rest.contains("\n!3 = ");
            let frame: String = frame.split_inclusive('\n').filter(|it| !is_replaced(it)).collect();
            let template = frame.replace("$code", code) + rest;
            Some(Self { name, template, weight: weight.parse().unwrap() })
        };
        sections.iter().filter_map(shape).collect()
    }

    pub(crate) fn is_valid(&self) -> bool {
        !self.name.starts_with("invalid")
    }

    pub(crate) fn text(&self, size: usize) -> String {
        let (n, mut text) = (size / self.weight, String::new());
        for (nth, piece) in self.template.split(['«', '»']).enumerate() {
            for i in 1..=if nth % 2 == 0 { 1 } else { n } {
                let mut runs = piece.split('$');
                text.extend(runs.next());
                for (variable, run) in runs.map(|run| run.split_at(1)) {
                    let values = [i - 1, i, i + 1, n - i, n - i + 1, n - i + 2, n, n + 1];
                    write!(text, "{}{run}", values["piscdenm".find(variable).unwrap()]).unwrap();
                }
            }
        }
        text
    }
}
