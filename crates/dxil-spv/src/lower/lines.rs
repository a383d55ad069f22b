//! Source lines, from `OpLine` or from `NonSemantic.Shader.DebugInfo`.

use dxil::ir::debug::{DebugBuilder, DebugFile, DebugScope};
use dxil::ir::{Function, Metadata, Module};
use hashbrown::HashMap;
use spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op};

use super::{Input, Lowering};
use crate::error::{Result, malformed};
use crate::globals::{Definition, InstructionSet};
use crate::module::{Id, Instruction};

const PRODUCER: &str = concat!("dxil-spv ", env!("CARGO_PKG_VERSION"));

pub(super) struct Lines<'a> {
    builder: DebugBuilder<'a>,
    /// By the id of its name's `OpString`, and by that of each `DebugSource`.
    files: HashMap<Id, DebugFile>,
    /// The offset of each `OpString`.
    strings: HashMap<Id, usize>,
    main_file: Option<DebugFile>,
    /// The subprogram of each function, and the function of the IR that it is unless it is inlined.
    scopes: HashMap<(Id, Option<Function>), DebugScope>,
}

/// Where the code of one call is.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// The location of the call itself.
    pub(super) inlined_at: Option<Metadata>,
    pub(super) current: Option<Metadata>,
}

fn debug_op(input: Input<'_>, inst: Instruction<'_>) -> Option<DebugOp> {
    let &[_, _, set, op, ..] = inst.operands else { return None };
    let is_debug_info =
        matches!(input.globals.get(set), Some(Definition::Instructions(InstructionSet::DebugInfo)));
    DebugOp::from_u32(op).filter(|_| is_debug_info && inst.op == Op::ExtInst)
}

fn string(input: Input<'_>, strings: &HashMap<Id, usize>, id: Id) -> Result<String> {
    let &offset = strings.get(&id).ok_or_else(|| malformed!("%{id} is not defined as a string"))?;
    Ok(input.globals.module.instruction(offset)?.string(1)?.0)
}

/// SPIR-V 1.0 has no `OpModuleProcessed`, so glslang puts those before the text as comments. Its lines count from after them.
fn without_preamble(text: &str) -> &str {
    let is_preamble = |line: &&str| line.starts_with("// OpModuleProcessed ");
    let len = text.split_inclusive('\n').take_while(is_preamble).map(str::len).sum();
    text[len..].strip_prefix("#line 1\n").filter(|_| len > 0).unwrap_or(text)
}

impl<'a> Lines<'a> {
    /// Embeds the sources that the module holds.
    pub(super) fn new(input: Input<'a>) -> Result<Self> {
        let (module, mut strings, mut aliases) = (input.globals.module, HashMap::new(), Vec::new());
        // The name's id and the text of each source, and the strings that have been taken as text.
        let (mut sources, mut taken) = (Vec::<(Id, String)>::new(), hashbrown::HashSet::new());
        // The id and the `DebugSource` of each compilation unit, and the unit that has an entry point.
        let (mut units, mut entry_unit) = (Vec::new(), None);
        for &offset in &module.declarations {
            let inst = module.instruction(offset)?;
            let mut text_of = |id: Option<&Id>| {
                id.filter(|&&id| taken.insert(id))
                    .map_or(Ok(String::new()), |&id| string(input, &strings, id))
            };
            let (name, text) = match (inst.op, debug_op(input, inst)) {
                (Op::String, _) => {
                    strings.insert(inst.word(0)?, offset);
                    continue;
                }
                (Op::Source, _) if inst.operands.len() == 3 => {
                    (Some(inst.word(2)?), Ok(String::new()))
                }
                (Op::Source, _) if inst.operands.len() > 3 => {
                    (Some(inst.word(2)?), inst.string(3).map(|it| it.0))
                }
                (Op::SourceContinued, _) => (None, inst.string(0).map(|it| it.0)),
                (_, Some(DebugOp::DebugSource)) => {
                    aliases.push((inst.word(1)?, inst.word(4)?));
                    (Some(inst.word(4)?), text_of(inst.operands.get(5)))
                }
                (_, Some(DebugOp::DebugSourceContinued)) => (None, text_of(inst.operands.get(4))),
                (_, Some(DebugOp::DebugCompilationUnit)) => {
                    units.push((inst.word(1)?, inst.word(6)?));
                    continue;
                }
                (_, Some(DebugOp::DebugEntryPoint)) => {
                    entry_unit.get_or_insert(inst.word(5)?);
                    continue;
                }
                _ => continue,
            };
            sources.extend(name.map(|name| (name, String::new())));
            if let Some((_, so_far)) = sources.last_mut() {
                *so_far += &text.map_err(|error| error.or_at(offset))?;
            }
        }
        let mut builder = DebugBuilder::new(input.globals.cx, PRODUCER);
        builder.set_optimized(!input.options.skips_optimization);
        let mut lines = Self {
            builder,
            files: HashMap::new(),
            strings,
            main_file: None,
            scopes: HashMap::new(),
        };
        let unit = units.iter().find(|&&(id, _)| Some(id) == entry_unit).or(units.first());
        let main = unit.and_then(|&(_, source)| aliases.iter().find(|&&(id, _)| id == source));
        let main_name = main.map(|&(_, name)| name);
        // The first file is the main one. A file may be named twice, and have its text only once.
        sources.sort_by_key(|(name, text)| (Some(*name) != main_name, text.is_empty()));
        for (name, text) in sources {
            lines.file(input, name, without_preamble(&text))?;
        }
        // rust-gpu names its files only in lines.
        if let (None, Some(line)) = (lines.main_file, module.code.first_line) {
            let line = module.instruction(line)?;
            lines.file(input, line.word(0)?, "")?;
        }
        for (source, name) in aliases {
            let file = lines.file(input, name, "")?;
            lines.files.insert(source, file);
        }
        Ok(lines)
    }

    fn file(&mut self, input: Input<'_>, name: Id, text: &str) -> Result<DebugFile> {
        if let Some(&file) = self.files.get(&name) {
            return Ok(file);
        }
        let file = self.builder.file(&string(input, &self.strings, name)?, text);
        self.main_file.get_or_insert(file);
        Ok(*self.files.entry(name).or_insert(file))
    }

    pub(super) fn finish(self, module: &mut Module) {
        self.builder.finish(module);
    }
}

impl Lowering<'_, '_> {
    /// Takes note of an instruction, if it states a line and lines are wanted.
    pub(super) fn note_line(&mut self, inst: Instruction<'_>) -> Result<()> {
        let Some(lines) = &mut self.shared.lines else { return Ok(()) };
        let [file, line, column] = match (inst.op, debug_op(self.input, inst)) {
            (Op::Line, _) => inst.words()?,
            (_, Some(DebugOp::DebugLine)) => [
                inst.word(4)?,
                self.globals.integer(inst.word(5)?)?,
                self.globals.integer(inst.word(7)?)?,
            ],
            _ => return Ok(()),
        };
        let file = lines.file(self.input, file, "")?;
        self.move_to(file, line, column)
    }

    fn move_to(&mut self, file: DebugFile, line: u32, column: u32) -> Result<()> {
        let (code, is_entry) = (self.b.function(), self.around().call == 0);
        let (function, inlined_at) =
            self.current_call().map(|call| (call.function, call.position.inlined_at))?;
        let Some(Lines { builder, scopes, .. }) = &mut self.shared.lines else { return Ok(()) };
        let key = (function, is_entry.then_some(code));
        let scope = *scopes.entry(key).or_insert_with(|| {
            // glslang puts the types of the parameters after the name.
            let name =
                self.globals.module.name(function).unwrap_or_else(|| format!("function{function}"));
            let name = if is_entry {
                self.input.entry.name()
            } else {
                name.split('(').next().unwrap_or_default()
            };
            builder.function(key.1, name, file, line)
        });
        let location =
            builder.inlined_location(builder.in_file(scope, file), line, column, inlined_at);
        self.b.set_location(location);
        self.current_call().map(|call| call.position.current = Some(location))
    }

    /// The position at which a call from here starts.
    pub(super) fn position_of_call(&mut self) -> Result<Position> {
        if self.run.frames.is_empty() {
            return Ok(Position::default());
        }
        // A callee's lines need a line of the caller to lie in.
        if let (Some(file), None) = (
            self.shared.lines.as_ref().and_then(|lines| lines.main_file),
            self.current_call()?.position.current,
        ) {
            self.move_to(file, 0, 0)?;
        }
        let site = self.current_call()?.position.current;
        Ok(Position { inlined_at: site, current: None })
    }
}
