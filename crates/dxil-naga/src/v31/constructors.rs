//! Rewrites the constant vector constructors that naga 31 folds wrongly, before naga parses the text.
//!
//! naga's constant evaluator keeps the arguments of `vec4f(vec3f(), 1)` as they are. It then counts a zero value
//! among them as one component, panics in `select` on any vector among them, and refuses the splat of a zero
//! value. A conversion spells zero values out and a swizzle flattens, so this becomes
//! `vec4f(vec4f(vec3f(), 1)).xyzw`. naga folds all that away, and the module holds no trace of it.

use std::ops::Range;

use naga::{FastHashMap, FastHashSet};

use crate::tokens::Token;

/// A vector constructor to rewrite.
pub(super) struct Constructor {
    range: Range<usize>,
    /// The type, as it is written.
    ty: String,
    size: usize,
    /// `vec4(...)` converts nothing, so an operator must do that, and none takes both numbers and `bool`s.
    is_inferred: bool,
    has_bools: bool,
}

/// The names that a text declares. Scopes are ignored, since it does no harm to rewrite too much.
#[derive(Default)]
struct Names<'a> {
    constants: FastHashSet<&'a str>,
    functions: FastHashSet<&'a str>,
    /// Each struct and alias, with the first word of what an alias stands for.
    types: FastHashMap<&'a str, Option<&'a str>>,
}

fn is_predeclared_type(name: &str) -> bool {
    let mut sized = ["vec", "mat", "f", "i", "u"].iter().filter_map(|it| name.strip_prefix(it));
    matches!(name, "array" | "bool")
        || sized.any(|rest| rest.starts_with(['1', '2', '3', '4', '6']))
}

impl<'a> Names<'a> {
    fn of(tokens: &[Token<'a>]) -> Self {
        let mut names = Self::default();
        for (at, pair) in tokens.windows(2).enumerate() {
            let name = pair[1].text;
            match pair[0].text {
                "const" => _ = names.constants.insert(name),
                "fn" => _ = names.functions.insert(name),
                "struct" => _ = names.types.insert(name, None),
                "alias" => _ = names.types.insert(name, tokens.get(at + 3).map(|it| it.text)),
                _ => {}
            }
        }
        names
    }

    fn is_type(&self, name: &str) -> bool {
        self.types.contains_key(name) || is_predeclared_type(name)
    }

    /// The size of the vector type that a name stands for.
    fn vector_size(&mut self, name: &'a str) -> Option<usize> {
        // Taking each alias out ends a cycle, and putting it back with its result keeps chains short.
        let (mut last, mut aliases) = (Some(name), Vec::new());
        while let Some((alias, target)) = last.and_then(|it| self.types.remove_entry(it)) {
            aliases.push(alias);
            last = target;
        }
        last = last.filter(|it| !aliases.contains(it));
        self.types.extend(aliases.into_iter().map(|alias| (alias, last)));
        match last?.as_bytes() {
            [b'v', b'e', b'c', size @ b'2'..=b'4', suffix @ ..]
                if matches!(suffix, [] | [b'f' | b'h' | b'i' | b'u'])
                    && !self.functions.contains(name) =>
            {
                Some(usize::from(size - b'0'))
            }
            _ => None,
        }
    }
}

/// What is known of the text within a pair of parentheses.
#[derive(Default)]
struct Level {
    /// The position of the opening one among the tokens.
    open: usize,
    commas: usize,
    /// Each `array<T, N>` has a comma that separates no arguments.
    arrays: usize,
    is_runtime: bool,
    may_have_zero_value: bool,
}

/// Rules most texts out without reading all their tokens. What comments hold can only make it say yes.
fn may_have_any(source: &str) -> bool {
    let may_be_empty_constructor = |(at, _)| {
        let next = source[at + 1..].trim_ascii_start().bytes().next();
        next.is_some_and(|it| matches!(it, b')' | b'/') || !it.is_ascii_graphic())
            && !["fn main", "workgroupBarrier"].iter().any(|call| source[..at].ends_with(call))
    };
    source.contains("select") || source.match_indices('(').any(may_be_empty_constructor)
}

/// The constructors that naga may get wrong.
pub(super) fn find(source: &str) -> Vec<Constructor> {
    if !may_have_any(source) {
        return Vec::new();
    }
    let mut tokens = Vec::with_capacity(source.len() / 3);
    tokens.extend(crate::tokens::tokens(source));
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let mut names = Names::of(&tokens);
    let (mut has_zero_value, mut has_select) = (false, false);
    let (mut level, mut outer, mut found) = (Level::default(), Vec::new(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "(" => {
                outer.push(std::mem::replace(&mut level, Level { open: at, ..Level::default() }))
            }
            "," if !matches!(text(at + 1), ")" | ">") => level.commas += 1,
            ")" if let Some(parent) = outer.pop() => {
                let inner = std::mem::replace(&mut level, parent);
                level.is_runtime |= inner.is_runtime;
                level.may_have_zero_value |= inner.may_have_zero_value;
                if inner.open + 1 == at {
                    let before = text(inner.open.wrapping_sub(1));
                    has_zero_value |= before == ">" || names.is_type(before);
                    level.may_have_zero_value = true;
                } else if !inner.is_runtime {
                    found.extend(candidate(&tokens, &mut names, &inner, at));
                }
            }
            "select" if text(at + 1) == "(" => has_select = true,
            "array" => level.arrays += usize::from(text(at + 1) == "<"),
            "true" | "false" | "bitcast" => {}
            _ if outer.is_empty() || level.is_runtime || !token.is_name() => {}
            _ if text(at - 1) == "." => {}
            name if text(at + 1) == "(" => level.is_runtime = names.functions.contains(name),
            name if names.constants.contains(name) => level.may_have_zero_value = true,
            name => level.is_runtime = !names.is_type(name),
        }
    }
    found.retain(|it| (has_zero_value && it.may_have_zero_value) || (has_select && it.is_nested));
    found.into_iter().map(|it| it.constructor).collect()
}

struct Candidate {
    constructor: Constructor,
    may_have_zero_value: bool,
    is_nested: bool,
}

/// The vector constructor whose arguments end at `close`, if they are fewer than its components.
fn candidate<'a>(
    tokens: &[Token<'a>],
    names: &mut Names<'a>,
    arguments: &Level,
    close: usize,
) -> Option<Candidate> {
    let before = &tokens[..arguments.open];
    let text = |back: usize| before.len().checked_sub(back).map_or("", |at| before[at].text);
    let len = match [4, 3, 2, 1].map(text) {
        ["<", _, ",", ">"] => 5,
        [_, "<", _, ">"] => 4,
        _ => 1,
    };
    let ty = &before[before.len().checked_sub(len)?..];
    let size = names.vector_size(ty[0].text)?;
    let count = arguments.commas.saturating_sub(arguments.arrays) + 1;
    (count < size).then(|| Candidate {
        constructor: Constructor {
            range: ty[0].start..tokens[close].start + 1,
            ty: ty.iter().map(|token| token.text).collect(),
            size,
            is_inferred: matches!(ty, [only] if matches!(only.text, "vec2" | "vec3" | "vec4")),
            has_bools: false,
        },
        may_have_zero_value: arguments.may_have_zero_value,
        is_nested: count > 1,
    })
}

/// A text with its constructors rewritten.
pub(super) struct Rewritten {
    pub(super) text: String,
    /// Where each piece that was put in lies, with the place in the original that it was put at.
    insertions: Vec<(Range<usize>, usize)>,
    /// Where each `* 1` ends, with the position of its constructor.
    products: FastHashMap<usize, usize>,
}

impl Rewritten {
    pub(super) fn new(source: &str, constructors: &[Constructor]) -> Self {
        let mut pieces = Vec::new();
        for (position, it) in constructors.iter().enumerate() {
            let is_product = it.is_inferred && !it.has_bools;
            pieces.push((it.range.start, format!("{}(", it.ty), None));
            pieces.extend(it.has_bools.then(|| (it.range.start, "!!".into(), None)));
            pieces.extend(is_product.then(|| (it.range.end, " * 1".into(), Some(position))));
            pieces.push((it.range.end, format!(").{}", &"xyzw"[..it.size]), None));
        }
        pieces.sort_by_key(|piece| piece.0);

        let (mut text, mut copied) = (String::with_capacity(source.len()), 0);
        let (mut insertions, mut products) = (Vec::new(), FastHashMap::default());
        for (at, piece, product_of) in pieces {
            text += &source[std::mem::replace(&mut copied, at)..at];
            text += &piece;
            insertions.push((text.len() - piece.len()..text.len(), at));
            products.extend(product_of.map(|position| (text.len(), position)));
        }
        Self { text: text + &source[copied..], insertions, products }
    }

    /// The bytes of the original that a range of the text came from.
    pub(super) fn original(&self, range: Range<usize>) -> Range<usize> {
        let original = |at: usize| {
            let count = self.insertions.partition_point(|(piece, _)| piece.start <= at);
            let last = self.insertions[..count].last();
            last.map_or(at, |(piece, place)| place + at.saturating_sub(piece.end))
        };
        original(range.start)..original(range.end)
    }

    /// If naga's complaint about `range` is that we multiplied `bool`s, notes that for the next rewriting.
    pub(super) fn learn_of_bools(&self, range: Range<usize>, all: &mut [Constructor]) -> bool {
        self.products.get(&range.end).map(|&position| all[position].has_bools = true).is_some()
    }
}
