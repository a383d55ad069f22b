//! Bounds how deep naga recurses and how long it takes, and finds it the stack that it needs.
//!
//! naga limits brackets, but recurses once for each link of `a + b + c` or of `else if`, and along chains of
//! declarations that use each other. Counting the operator characters and `else`s of each statement, and the
//! declarations, gives more than those depths and needs no parser. The same counts cap the lengths that naga's
//! parser takes quadratic time in.

use std::{io, panic, thread};

use dxil::limits::{
    MAX_NESTING, MAX_WGSL_DEPTH, MAX_WGSL_FUNCTION_LENGTH, MAX_WGSL_FUNCTIONS,
    MAX_WGSL_GLOBALS_LENGTH,
};

use crate::error::{Error, ErrorKind, Result};
use crate::tokens::{comment_len, skip_blanks};

/// The stack that naga takes for each link and each declaration, at the most that was measured.
const LINK_BYTES: usize = if cfg!(debug_assertions) { 48 << 10 } else { 4 << 10 };
const DECLARATION_BYTES: usize = if cfg!(debug_assertions) { 2 << 10 } else { 512 };

/// How much of the caller's stack may be used: half of the 1 MB that Windows gives.
const OWN_STACK_BYTES: usize = 512 << 10;

/// A bound on naga's recursion.
#[derive(Clone, Copy)]
pub(crate) struct Depth {
    pub(crate) links: usize,
    pub(crate) declarations: usize,
}

impl Depth {
    /// For the text with its vector constructors rewritten. Each then has a bracket more, two operators and a
    /// swizzle, and naga refuses brackets that nest very deep.
    pub(crate) fn with_rewriting(self) -> Self {
        Self { links: self.links + 4 * self.links.min(MAX_NESTING as usize), ..self }
    }

    /// Does `work` on a stack that is deep enough: the caller's, or else that of a new thread.
    pub(crate) fn run<T: Send>(self, work: impl Fn() -> Result<T> + Sync) -> Result<T> {
        let bytes = (self.links.saturating_mul(LINK_BYTES))
            .saturating_add(self.declarations.saturating_mul(DECLARATION_BYTES));
        if bytes <= OWN_STACK_BYTES {
            return work();
        }
        // Frames differ between targets, and pages that are not used cost nothing.
        let builder = thread::Builder::new().stack_size(bytes.saturating_mul(2));
        thread::scope(|scope| match builder.spawn_scoped(scope, &work) {
            Ok(worker) => worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
            Err(cause) if cause.kind() == io::ErrorKind::Unsupported => work(),
            Err(cause) => Err(Error::new(
                ErrorKind::Limit,
                format_args!("there is no room for the stack that naga needs: {cause}"),
            )),
        })
    }
}

/// What is known of the text within one pair of brackets.
#[derive(Default)]
struct Level {
    /// The links of the current statement or list item.
    links: u32,
    /// The depth of the deepest brackets within that.
    inner: u32,
    /// The depth of the deepest earlier one.
    earlier: u32,
}

impl Level {
    fn depth(&self) -> u32 {
        self.earlier.max(self.links + self.inner)
    }

    fn next_item(&mut self) {
        *self = Self { earlier: self.depth(), ..Self::default() };
    }
}

/// How long the declarations are so far, in the bytes that [`measure`] looks at.
#[derive(Default)]
struct Lengths {
    current: usize,
    /// Whether the current declaration has had parentheses. A struct has none before its brace.
    has_parentheses: bool,
    is_function: bool,
    functions: usize,
    outside_functions: usize,
}

impl Lengths {
    /// Counts a byte, and says which limit that breaks.
    #[inline]
    fn count(&mut self, byte: u8, is_in_brackets: bool) -> Option<String> {
        self.current += 1;
        if !is_in_brackets {
            self.has_parentheses |= byte == b'(';
            if byte == b'{' && self.has_parentheses {
                (self.is_function, self.functions) = (true, self.functions + 1);
            }
        }
        let unit = "operators, brackets and separators";
        if !self.is_function {
            return (self.outside_functions + self.current > MAX_WGSL_GLOBALS_LENGTH).then(|| {
                format!("the declarations outside functions have more than {MAX_WGSL_GLOBALS_LENGTH} {unit}")
            });
        }
        if self.functions > MAX_WGSL_FUNCTIONS {
            return Some(format!("the module has more than {MAX_WGSL_FUNCTIONS} functions"));
        }
        (self.current > MAX_WGSL_FUNCTION_LENGTH)
            .then(|| format!("a function has more than {MAX_WGSL_FUNCTION_LENGTH} {unit}"))
    }

    fn end_declaration(&mut self) {
        let outside = if self.is_function { 0 } else { self.current };
        let (functions, outside_functions) = (self.functions, self.outside_functions + outside);
        *self = Self { functions, outside_functions, ..Self::default() };
    }
}

/// The bytes that [`measure`] looks at.
const IS_MARK: [bool; 256] = {
    let (mut table, mut marks) = ([false; 256], b"+-*/%&|^!~.<>=,;([{}])".as_slice());
    while let [mark, rest @ ..] = marks {
        (table[*mark as usize], marks) = (true, rest);
    }
    table
};

/// Fails if a chain in the text is longer than [`MAX_WGSL_DEPTH`], or a length is past its limit.
pub(crate) fn measure(source: &str) -> Result<Depth> {
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let (bytes, mut at, mut declarations) = (source.as_bytes(), 0, 0);
    // Brackets that are never closed count too.
    let (mut deepest, mut lengths) = (0, Lengths::default());
    while let Some(plain) = bytes[at..].iter().position(|&byte| IS_MARK[usize::from(byte)]) {
        at += plain;
        let (byte, is_in_brackets) = (bytes[at], !outer.is_empty());
        match byte {
            b'/' if let Some(len) = comment_len(&source[at..]) => {
                at += len;
                continue;
            }
            b',' | b';' => level.next_item(),
            b'(' | b'[' | b'{' => {
                level.links += u32::from(byte == b'[');
                outer.push(std::mem::take(&mut level));
            }
            b')' | b']' | b'}' => {
                let depth = std::mem::replace(&mut level, outer.pop().unwrap_or_default()).depth();
                level.inner = level.inner.max(depth + 1);
            }
            _ => level.links += 1,
        }
        let chain = (level.links + level.inner).max(outer.len() as u32);
        if chain > MAX_WGSL_DEPTH {
            let message = format_args!(
                "a statement chains more than {MAX_WGSL_DEPTH} operators, brackets or `else`s"
            );
            return Err(Error::new(ErrorKind::Limit, message).or_at(Some(at..at + 1)));
        }
        if let Some(message) = lengths.count(byte, is_in_brackets) {
            return Err(Error::new(ErrorKind::Limit, message).or_at(Some(at..at + 1)));
        }
        deepest = deepest.max(chain);
        at += 1;
        if byte == b'}' {
            if skip_blanks(&source[at..]).starts_with("else") {
                level.links += 1
            } else {
                level.next_item()
            }
        }
        if outer.is_empty() && matches!(byte, b';' | b'}') {
            declarations += 1;
            lengths.end_declaration();
        }
    }
    Ok(Depth { links: deepest as usize, declarations })
}
