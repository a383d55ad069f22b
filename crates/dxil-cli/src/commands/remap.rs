//! `dxil remap`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use dxil::ResourceClass;
use dxil::resources::Binding;
use dxil::shader::patch::{Remapping, remap};

use crate::batch::Editing;
use crate::diagnostic::usage_error;
use crate::io::{Edited, display_name};

/// Move resources to other registers
///
/// The code and every part are updated, including the reflection, the debug info and the root signature.
/// All moves refer to the original bindings, so two resources can swap. An array moves whole.
/// The output is signed if the input was, or if it validates. An input with a wrong digest is rejected.
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "dxil remap [OPTIONS] <PATH>... <MOVE>... <--output <OUTPUT>|--out-dir <FOLDER>|--in-place>"
)]
#[command(after_help = "\
Moves:
  t0=t4            the resource at a register; add `,spaceN` on either side for a space other than 0
  albedo=t4        the resource with a name; write `name:t0` for one that looks like a register
  space0=space2    every other resource of a space
  t+16, u-1        every other resource of a class (b, s, t or u), in any space

Examples:
  dxil remap shader.dxil t0=t1 t1=t0 -o swapped.dxil
  dxil remap shader.dxil albedo=t0,space1 -o shader.dxil
  dxil remap build/shaders space0=space3 s+8 --out-dir moved")]
pub(crate) struct Args {
    /// Containers or folders, or `-` for standard input, and then the moves to apply
    #[arg(required = true, value_name = "PATH|MOVE")]
    arguments: Vec<PathBuf>,
    #[command(flatten)]
    editing: Editing,
    /// Ignore names and registers that the shader does not have
    #[arg(long)]
    ignore_missing: bool,
    /// Leave the root signature as it is; it must cover the new registers
    #[arg(long)]
    keep_root_signature: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Move {
    Name(String, ResourceClass, Binding),
    Register(ResourceClass, Binding, Binding),
    Space(u32, u32),
    Shift(ResourceClass, i64),
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (paths, moves) = split_arguments(self.arguments);
        let mut remapping = Remapping::new()
            .with_missing_ignored(self.ignore_missing)
            .with_root_signature_kept(self.keep_root_signature);
        for step in moves {
            remapping = match step {
                Move::Name(name, class, to) => remapping.resource(class, name, to),
                Move::Register(class, from, to) => remapping.register(class, from, to),
                Move::Space(from, to) => remapping.space(from, to),
                Move::Shift(class, by) => remapping.shift(class, by),
            };
        }
        self.editing.run(&paths, "remapped", |input| {
            let bytes = remap(&input.container()?, &remapping);
            Edited::sign_if_valid(bytes.with_context(|| input.name.clone())?)
        })
    }
}

/// The first argument is a path, and so is any other that exists and is not a move.
fn split_arguments(arguments: Vec<PathBuf>) -> (Vec<PathBuf>, Vec<Move>) {
    let (mut paths, mut moves) = (Vec::new(), Vec::new());
    for argument in arguments {
        match parse_move(&argument.to_string_lossy()) {
            _ if paths.is_empty() => paths.push(argument),
            Ok(step) => moves.push(step),
            Err(_) if argument.exists() => paths.push(argument),
            Err(cause) => usage_error(format_args!(
                "`{}` is neither a file nor a move: {cause}",
                display_name(&argument)
            )),
        }
    }
    if moves.is_empty() {
        usage_error("no move is given, such as `t0=t4`");
    }
    (paths, moves)
}

fn parse_move(text: &str) -> Result<Move, String> {
    let Some((from, to)) = text.rsplit_once('=') else {
        let shift = class(text.trim()).filter(|(_, by)| by.starts_with(['+', '-']));
        let shift = shift.and_then(|(class, by)| Some(Move::Shift(class, by.parse().ok()?)));
        return shift.ok_or(
            "expected a move such as `t0=t4`, `albedo=t4`, `space0=space2` or `t+16`".into(),
        );
    };
    if let (Some(from), Some(to)) = (space(from), space(to)) {
        return Ok(Move::Space(from, to));
    }
    let (class, to) =
        register(to).ok_or("expected a register such as `t4` or `t4,space1` after `=`")?;
    match (register(from), from.trim()) {
        (Some((same, from)), _) if same == class => Ok(Move::Register(class, from, to)),
        (Some((other, _)), _) => {
            Err(format!("a resource cannot change its class, from {other} to {class}"))
        }
        (None, "") => Err("expected a register or a name before `=`".into()),
        (None, name) => {
            Ok(Move::Name(name.strip_prefix("name:").unwrap_or(name).into(), class, to))
        }
    }
}

/// The class that a register's letter names, and what follows it. Listings spell `b` as `cb`.
fn class(text: &str) -> Option<(ResourceClass, &str)> {
    let text = if text.starts_with("cb") { &text[1..] } else { text };
    ResourceClass::KNOWN.iter().find_map(|&class| {
        let letter = class.register_letter()?;
        Some((class, text.strip_prefix([letter, letter.to_ascii_uppercase()])?))
    })
}

pub(super) fn register(text: &str) -> Option<(ResourceClass, Binding)> {
    let (register, in_space) = text.split_once(',').unwrap_or((text, "space0"));
    let (class, digits) = class(register.trim())?;
    Some((class, Binding::new(space(in_space)?, number(digits)?)))
}

fn space(text: &str) -> Option<u32> {
    number(text.trim().strip_prefix("space")?)
}

/// Rust would also take a `+`, which here means a shift.
fn number(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}
