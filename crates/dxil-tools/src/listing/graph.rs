//! The control flow graph of each function, in Graphviz's DOT language.

use dxil_core::Escaped;
use dxil_core::limits::{LISTING_ALLOWANCE, MAX_LISTING_EXPANSION};
use dxil_interface::{Error, ErrorKind, Result};
use dxil_ir::text::Printer;
use dxil_ir::{Block, Body, Context, Function, InstKind, Module, passes};
use dxil_ops::OpCall;
use hashbrown::HashMap;

use super::out::put;
use super::source::SourceComments;

/// One `digraph`, with a cluster for each function that has a body and a node for each block.
pub(super) fn module_graph(
    cx: &Context,
    module: &Module,
    source: Option<SourceComments<'_>>,
) -> Result<String> {
    let mut graph = Graph {
        cx,
        module,
        printer: Printer::new(cx, module),
        source,
        out: "digraph shader {\n  node [shape=box, fontname=monospace];\n".into(),
        limit: LISTING_ALLOWANCE,
    };
    for (number, (function, body)) in module.bodies().enumerate() {
        graph.function(number, function, body)?;
    }
    Ok(graph.out + "}\n")
}

struct Graph<'a, 's> {
    cx: &'a Context,
    module: &'a Module,
    printer: Printer<'a>,
    source: Option<SourceComments<'s>>,
    out: String,
    /// The most bytes that the graph may have, given the operands so far.
    limit: usize,
}

impl Graph<'_, '_> {
    fn function(&mut self, number: usize, function: Function, body: &Body) -> Result<()> {
        let name = quote(&format!("@{}", Escaped(self.module[function].name())), "");
        put(&mut self.out, format_args!("  subgraph cluster_{number} {{\n    label={name};\n"));
        let mut positions = HashMap::new();
        for (block, position) in body.blocks().zip(0usize..) {
            positions.insert(block, position);
        }
        for (from, block) in body.blocks().enumerate() {
            put(&mut self.out, format_args!("    f{number}_{from} [label="));
            self.label(function, body, block)?;
            self.out += "];\n";
            for (target, condition) in self.edges(function, body, block) {
                let Some(to) = positions.get(&target) else { continue };
                put(&mut self.out, format_args!("    f{number}_{from} -> f{number}_{to}"));
                if !condition.is_empty() {
                    put(&mut self.out, format_args!(" [label={}]", quote(&condition, "")));
                }
                self.out += ";\n";
                self.check_size(1)?;
            }
        }
        self.out += "  }\n";
        Ok(())
    }

    /// The block's name and instructions. Each line is a string of its own, since Graphviz caps their length.
    fn label(&mut self, function: Function, body: &Body, block: Block) -> Result<()> {
        self.out += &quote(&format!("{}:", self.printer.block(function, block)), r"\l");
        if let Some(source) = &mut self.source {
            source.restart();
        }
        for it in body.walk(block) {
            if passes::is_debug_call(self.cx, self.module, it.kind()) {
                continue;
            }
            let mut comment = String::new();
            if let Some(source) = &mut self.source {
                source.write(it, &mut comment);
            }
            let text = self.printer.inst(function, it.inst());
            // The edges show a switch's cases.
            let text = text.lines().next().unwrap_or_default().trim_end_matches(" [");
            let mut text = text.split(", !dbg !").next().unwrap_or_default().to_owned();
            if let Some(info) = OpCall::at(self.cx, self.module, it).and_then(|call| call.info()) {
                put(&mut text, format_args!("  ; {}", info.name()));
            }
            for line in [comment, text].iter().filter(|line| !line.is_empty()) {
                let line = quote(&format!("  {line}"), r"\l");
                put(&mut self.out, format_args!("\n      + {line}"));
            }
            self.check_size(1 + it.operands().len())?;
        }
        Ok(())
    }

    /// Each successor, with the value of the condition that leads to it.
    fn edges(&self, function: Function, body: &Body, block: Block) -> Vec<(Block, String)> {
        match body.terminator(block).map(|inst| body.kind(inst)) {
            Some(InstKind::Branch { if_true, if_false, .. }) => {
                vec![(if_true, "true".into()), (if_false, "false".into())]
            }
            Some(InstKind::Switch { default, cases, targets, .. }) => {
                let mut edges = vec![(default, "default".into())];
                for (&case, &target) in cases.iter().zip(targets) {
                    edges.push((target, self.printer.value(function, case)));
                }
                edges
            }
            _ => body.successors(block).iter().map(|&target| (target, String::new())).collect(),
        }
    }

    fn check_size(&mut self, operands: usize) -> Result<()> {
        self.limit = self.limit.saturating_add(operands * MAX_LISTING_EXPANSION);
        if self.out.len() <= self.limit {
            return Ok(());
        }
        let message = format!(
            "the module repeats huge types, constants or names so often that its graph is over the limit of {} MiB",
            self.limit >> 20
        );
        Err(Error::new(ErrorKind::Limit, message))
    }
}

/// A DOT string that shows `text` as it is. `ending` is not escaped.
fn quote(text: &str, ending: &str) -> String {
    let text = text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{text}{ending}\"")
}
