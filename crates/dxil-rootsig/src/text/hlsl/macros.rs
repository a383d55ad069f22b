//! Macro definitions, and the macros that DXC predefines.

use std::ops::Range;

use hashbrown::HashMap;

use super::fault;
use super::file::Directive;
use super::lines::Token;
use crate::Result;
use crate::text::quoted;

/// What DXC 1.8 predefines for the profile `rootsig_1_1`, in `InitPreprocessor.cpp`. That profile has no stage and no
/// shader model. Most limits of float types, and the strings that name the compiler, are left out.
#[rustfmt::skip]
const PREDEFINED: &[(&str, &str)] = &[
    ("__hlsl_dx_compiler", "1"), ("__HLSL_VERSION", "2021"),
    ("__DXC_VERSION_MAJOR", "1"), ("__DXC_VERSION_MINOR", "8"), ("__DXC_VERSION_RELEASE", "0"),
    ("__DXC_VERSION_COMMITS", "4597"),
    ("__SHADER_TARGET_STAGE", "16"), ("__SHADER_TARGET_MAJOR", "0"), ("__SHADER_TARGET_MINOR", "0"),
    ("__SHADER_STAGE_PIXEL", "0"), ("__SHADER_STAGE_VERTEX", "1"), ("__SHADER_STAGE_GEOMETRY", "2"),
    ("__SHADER_STAGE_HULL", "3"), ("__SHADER_STAGE_DOMAIN", "4"), ("__SHADER_STAGE_COMPUTE", "5"),
    ("__SHADER_STAGE_LIBRARY", "6"), ("__SHADER_STAGE_MESH", "13"), ("__SHADER_STAGE_AMPLIFICATION", "14"),
    ("__llvm__", "1"), ("__clang__", "1"), ("__clang_major__", "3"), ("__clang_minor__", "7"),
    ("__clang_patchlevel__", "0"),
    ("__GNUC__", "4"), ("__GNUC_MINOR__", "2"), ("__GNUC_PATCHLEVEL__", "1"), ("__GXX_ABI_VERSION", "1002"),
    ("__LITTLE_ENDIAN__", "1"), ("__BYTE_ORDER__", "1234"), ("__ORDER_LITTLE_ENDIAN__", "1234"),
    ("__ORDER_BIG_ENDIAN__", "4321"), ("__ORDER_PDP_ENDIAN__", "3412"),
    ("__FLT_MAX__", "3.40282347e+38F"), ("__FLT_MIN__", "1.17549435e-38F"), ("__FLT_EPSILON__", "1.19209290e-7F"),
];

/// The built-in names that take an operand in a condition. Only the first can be true in HLSL.
pub(super) const QUERIES: [&str; 5] =
    ["__has_include", "__has_feature", "__has_extension", "__has_builtin", "__has_attribute"];

/// The other built-in names. Only the first two are expanded, since no other could be part of a root signature.
const BUILT_IN: [&str; 6] =
    ["__LINE__", "__COUNTER__", "__FILE__", "__DATE__", "__TIME__", "_Pragma"];

pub(super) struct Definition<'a> {
    pub(super) name: Token<'a>,
    /// How many parameters a function-like macro has, with the variadic one.
    pub(super) parameters: Option<usize>,
    pub(super) is_variadic: bool,
    /// Each token, with the parameter that it names.
    pub(super) body: Vec<(Token<'a>, Option<usize>)>,
    /// What `__LINE__` was at the definition.
    pub(super) line: usize,
}

/// What the files have said about a name.
pub(super) enum Macro<'a> {
    Defined(Definition<'a>),
    /// By the `#undef` at this span.
    Removed(Range<usize>),
    /// It is defined or removed under the condition at this span, which may depend on an include that was skipped.
    Unknown(Range<usize>),
}

#[derive(Default)]
pub(super) struct Macros<'a>(pub(super) HashMap<&'a str, Macro<'a>>);

impl Macros<'_> {
    /// Whether the name is a macro, or `None` if nothing says.
    pub(super) fn is_defined(&self, name: &str) -> Option<bool> {
        match self.0.get(name) {
            Some(Macro::Defined(_)) => Some(true),
            Some(Macro::Removed(_)) => Some(false),
            Some(Macro::Unknown(_)) => None,
            // Headers that C++ shares with HLSL test this, and no include would define it.
            None if name == "__cplusplus" => Some(false),
            None => {
                let is_built_in = QUERIES.contains(&name) || BUILT_IN.contains(&name);
                (is_built_in || predefined(name).is_some()).then_some(true)
            }
        }
    }
}

pub(super) fn predefined(name: &str) -> Option<&'static str> {
    let known = if name.starts_with("__") { PREDEFINED } else { &[] };
    known.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
}

/// The name that a directive such as `#define` or `#ifdef` is about.
pub(super) fn macro_name<'a>(directive: &Directive<'a>) -> Result<Token<'a>> {
    match directive.operands.first() {
        Some(&name) if name.is_name() && name.text != "defined" => Ok(name),
        _ => {
            let message = format!("`#{}` needs the name of a macro", directive.name.text);
            Err(fault(directive.span.clone(), message))
        }
    }
}

impl<'a> Definition<'a> {
    pub(super) fn parse(directive: &Directive<'a>, line: usize) -> Result<Self> {
        let name = macro_name(directive)?;
        let mut rest = &directive.operands[1..];
        let mut definition =
            Self { name, parameters: None, is_variadic: false, body: Vec::new(), line };
        let mut parameters = HashMap::new();
        if rest.first().is_some_and(|it| it.text == "(" && !it.after_blank) {
            let Some(close) = rest.iter().position(|it| it.text == ")") else {
                return Err(fault(rest[0].span(), "this list of parameters is never closed"));
            };
            definition.read_parameters(&rest[1..close], &mut parameters)?;
            rest = &rest[close + 1..];
        }
        definition.body = rest.iter().map(|&it| (it, parameters.get(it.text).copied())).collect();
        if let Some((first, _)) = definition.body.first_mut() {
            first.after_blank = false;
        }
        definition.check_operators()?;
        Ok(definition)
    }

    fn read_parameters(
        &mut self,
        list: &[Token<'a>],
        names: &mut HashMap<&'a str, usize>,
    ) -> Result<()> {
        for parameter in list.split(|it| it.text == ",").filter(|_| !list.is_empty()) {
            let span = parameter.first().unwrap_or(&self.name).span();
            let (name, is_variadic) = match *parameter {
                _ if self.is_variadic => return Err(fault(span, "no parameter may follow `...`")),
                [dots] if dots.text == "..." => ("__VA_ARGS__", true),
                [name] if name.is_name() => (name.text, false),
                [name, dots] if name.is_name() && dots.text == "..." => (name.text, true),
                _ => {
                    return Err(fault(
                        span,
                        "expected the names of parameters, with commas between them",
                    ));
                }
            };
            self.is_variadic = is_variadic;
            if names.insert(name, names.len()).is_some() {
                return Err(fault(
                    span,
                    format!("there are two parameters named {}", quoted(name)),
                ));
            }
        }
        self.parameters = Some(names.len());
        Ok(())
    }

    fn check_operators(&self) -> Result<()> {
        for (position, &(token, _)) in self.body.iter().enumerate() {
            let next = self.body.get(position + 1);
            if token.text == "##" && (position == 0 || next.is_none()) {
                return Err(fault(token.span(), "`##` needs a token on each side"));
            }
            if token.text == "#" && self.parameters.is_some() && !matches!(next, Some((_, Some(_))))
            {
                return Err(fault(token.span(), "`#` needs a parameter after it"));
            }
        }
        Ok(())
    }
}
