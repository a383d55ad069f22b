//! What a rule is. The rules themselves are in `table.rs`.

use std::fmt;

use dxil_core::Severity;

macro_rules! rules {
    ($($severity:ident { $($rule:ident = $name:literal: $explanation:literal,)* })*) => {
        use super::Severity;

        /// A rule of DXIL. It prints as its [name](Self::name).
        ///
        /// An error's variant is DXC's identifier, typos included (`SmMaxTheadGroup`), so that one search
        /// finds the rule in both code bases.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $($(#[doc = $explanation] $rule,)*)*
        }

        impl Rule {
            /// Every rule: the errors by name, then the warnings.
            pub const ALL: &'static [Self] = &[$($(Self::$rule,)*)*];
        }

        /// The name, severity and explanation of each rule.
        pub(super) static FACTS: [(&str, Severity, &str); Rule::ALL.len()] = [
            $($(($name, Severity::$severity, $explanation),)*)*
        ];
    };
}

mod table;

pub use table::Rule;

impl Rule {
    /// The rule with this [name](Self::name), in any case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name().eq_ignore_ascii_case(name))
    }

    /// Its name, which for an error is DXC's: `Instr.NoReadingUninitialized`.
    pub fn name(self) -> &'static str {
        table::FACTS[self as usize].0
    }

    /// Whether breaking it makes a shader invalid.
    pub fn severity(self) -> Severity {
        table::FACTS[self as usize].1
    }

    /// What it asks, in a sentence of Markdown.
    pub fn explanation(self) -> &'static str {
        table::FACTS[self as usize].2
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
