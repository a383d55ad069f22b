//! Small random edits to a module, made through the IR, for comparing validators' verdicts.
//!
//! An edit keeps the module writable, and little else: most of them break some rule.

mod code;
mod metadata;
mod values;

use dxil::ir::{Context, Module};

use crate::suite::Rng;

/// Changes a module and says how, or gives `None` if the edit does not apply to it.
type Edit = fn(&mut Editor<'_>) -> Option<String>;

/// Each kind of edit, with how often it is chosen.
const EDITS: &[(u32, Edit)] = &[
    (12, code::replace_operand),
    (12, code::change_constant),
    (3, code::swap_operands),
    (5, code::change_opcode),
    (8, code::insert_op),
    (2, code::change_operator),
    (6, code::insert_instruction),
    (3, code::remove_instruction),
    (3, code::repeat_call),
    (3, code::move_instruction),
    (5, code::retarget_branch),
    (3, code::add_branch),
    (3, code::change_variable),
    (3, code::change_function),
    (20, metadata::change_number),
    (10, metadata::change_shape),
    (4, metadata::attach),
    (1, metadata::change_name),
];

struct Editor<'a> {
    cx: &'a Context,
    module: &'a mut Module,
    rng: &'a mut Rng,
}

impl Editor<'_> {
    fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        self.rng.choice(choices.into_iter().collect::<Vec<_>>())
    }
}

/// Makes one edit and describes it. After `None`, the module must be discarded.
pub fn edit(cx: &Context, module: &mut Module, rng: &mut Rng) -> Option<String> {
    let weighted = EDITS.iter().flat_map(|&(weight, edit)| (0..weight).map(move |_| edit));
    let mut editor = Editor { cx, module, rng };
    editor.pick(weighted)?(&mut editor)
}
