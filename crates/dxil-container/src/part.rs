//! A container's parts, and the four-character codes that name them.

use std::{fmt, str::FromStr};

use dxil_core::Escaped;

use crate::error::{Error, ErrorKind, Result};

/// The four-character code of a part. Any code can be held, so unknown parts survive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartKind([u8; 4]);

macro_rules! part_kinds {
    ($($name:ident: $description:literal,)*) => {
        impl PartKind {
            $(
                #[doc = concat!("`", stringify!($name), "`: ", $description, ".")]
                pub const $name: Self = Self(*stringify!($name).as_bytes().first_chunk().unwrap());
            )*
        }

        /// The known parts, in the order that DXC writes them.
        const KNOWN: &[(PartKind, &str)] = &[$((PartKind::$name, $description)),*];
    };
}

part_kinds! {
    RDEF: "Shader Model 5 resource definitions",
    ISGN: "Shader Model 5 input signature",
    OSGN: "Shader Model 5 output signature",
    OSG5: "Shader Model 5 output signature with streams",
    PCSG: "Shader Model 5 patch constant signature",
    SHDR: "Shader Model 4 bytecode",
    SHEX: "Shader Model 5 bytecode",
    SFI0: "required features",
    ISG1: "input signature",
    OSG1: "output signature",
    PSG1: "patch constant or primitive signature",
    VERS: "compiler version",
    RDAT: "library runtime data",
    PSV0: "pipeline state validation",
    RTS0: "root signature",
    SRCI: "sources",
    PDBI: "sources and arguments",
    ILDB: "program with debug info",
    STAT: "reflection",
    ILDN: "debug file name",
    HASH: "shader hash",
    DXIL: "program",
    PRIV: "private data",
}

impl PartKind {
    /// Any code, known or not.
    pub const fn from_bytes(code: [u8; 4]) -> Self {
        Self(code)
    }

    /// The code as the container stores it.
    pub const fn to_bytes(self) -> [u8; 4] {
        self.0
    }

    /// A few words on what the part holds, or `None` for an unknown code.
    pub fn description(self) -> Option<&'static str> {
        self.rank().map(|rank| KNOWN[rank].1)
    }

    /// The part's place in DXC's order.
    pub(crate) fn rank(self) -> Option<usize> {
        KNOWN.iter().position(|(kind, _)| *kind == self)
    }
}

impl fmt::Display for PartKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&Escaped(self.0), f)
    }
}

impl fmt::Debug for PartKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for PartKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.as_bytes().try_into().map(Self).map_err(|_| {
            let message =
                format!("expected a four-character code such as `RTS0`, found `{}`", Escaped(text));
            Error::new(ErrorKind::Malformed, message)
        })
    }
}

/// One part of a [`Container`](crate::Container), borrowed from it.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    pub(crate) kind: PartKind,
    pub(crate) offset: usize,
    pub(crate) data: &'a [u8],
}

impl<'a> Part<'a> {
    /// The part's code.
    pub fn kind(self) -> PartKind {
        self.kind
    }

    /// Where [`data`](Self::data) starts in the container.
    pub fn offset(self) -> usize {
        self.offset
    }

    /// The contents, without the code and the size that precede them.
    pub fn data(self) -> &'a [u8] {
        self.data
    }

    /// Runs a part's parser, such as [`Program::parse`](crate::Program::parse), on the contents.
    ///
    /// # Errors
    ///
    /// The parser's, with this part's name and an offset in the container.
    pub fn parse<T>(self, parser: impl FnOnce(&'a [u8]) -> Result<T>) -> Result<T> {
        parser(self.data).map_err(|error| error.within(self))
    }
}
