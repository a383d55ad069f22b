//! The rules on the named metadata that LLVM itself defines.

use hashbrown::HashMap;

use crate::error::{Result, ensure, error};
use crate::{Context, Metadata, Module};

/// How a linker merges two module flags of one key.
mod behavior {
    pub(super) const ERROR: u64 = 1;
    pub(super) const WARNING: u64 = 2;
    pub(super) const REQUIRE: u64 = 3;
    pub(super) const OVERRIDE: u64 = 4;
    pub(super) const APPEND: u64 = 5;
    pub(super) const APPEND_UNIQUE: u64 = 6;
}

pub(super) fn check(cx: &Context, module: &Module) -> Result<()> {
    for &node in module.named_metadata("llvm.ident").unwrap_or_default() {
        let is_text =
            matches!(cx.as_md_tuple(node), Some(&[text]) if cx.as_md_string(text).is_some());
        ensure!(is_text, Invalid, "each node of `!llvm.ident` must hold one string");
    }
    module.named_metadata("llvm.module.flags").map_or(Ok(()), |flags| check_flags(cx, flags))
}

fn check_flags(cx: &Context, flags: &[Metadata]) -> Result<()> {
    let malformed = || {
        error!(
            Invalid,
            "a module flag must be a behavior, a key, and a value that suits the behavior"
        )
    };
    let (mut values, mut required) = (HashMap::new(), Vec::new());
    for &flag in flags {
        let Some(&[behavior, key, value]) = cx.as_md_tuple(flag) else { return Err(malformed()) };
        let key = cx.as_md_string(key).ok_or_else(malformed)?;
        match (cx.as_md_uint(behavior), cx.as_md_tuple(value)) {
            (Some(behavior::REQUIRE), Some(&[key, value])) => {
                required.push((cx.as_md_string(key).ok_or_else(malformed)?, value));
            }
            (Some(behavior::ERROR | behavior::WARNING | behavior::OVERRIDE), _)
            | (Some(behavior::APPEND | behavior::APPEND_UNIQUE), Some(_)) => {
                ensure!(
                    values.insert(key, value).is_none(),
                    Invalid,
                    "two module flags have one key"
                );
            }
            _ => return Err(malformed()),
        }
    }
    let are_met = required.iter().all(|(key, value)| values.get(key) == Some(value));
    ensure!(are_met, Invalid, "a module flag requires a value that another does not have");
    Ok(())
}
