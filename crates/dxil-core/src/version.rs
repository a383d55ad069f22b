//! The three version numbers of a shader: its shader model, its DXIL and its validator.

use std::{fmt, str::FromStr};

/// Text that is not a version.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a {what} such as `{example}`, found `{}`", crate::Escaped(.found))]
pub struct ParseVersionError {
    what: &'static str,
    example: &'static str,
    found: String,
}

macro_rules! version {
    ($(#[$meta:meta])* $name:ident, $what:literal, $major:literal $(or $open:ident)?: $($constant:ident = $minor:literal),*) => {
        $(#[$meta])*
        ///
        /// It prints and parses as `major.minor`; `major_minor` parses too.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            major: u32,
            minor: u32,
        }

        impl $name {
            $(
                #[doc = concat!("Version ", $major, ".", $minor, ".")]
                pub const $constant: Self = Self::new($major, $minor);
            )*

            /// Any version, known or not.
            pub const fn new(major: u32, minor: u32) -> Self {
                Self { major, minor }
            }

            /// The number before the point.
            pub const fn major(self) -> u32 {
                self.major
            }

            /// The number after the point.
            pub const fn minor(self) -> u32 {
                self.minor
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                $(if *self == Self::$open {
                    return write!(f, "{}.x", self.major);
                })?
                write!(f, "{}.{}", self.major, self.minor)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl FromStr for $name {
            type Err = ParseVersionError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $(if matches!(text.trim(), concat!($major, ".x") | concat!($major, "_x")) {
                    return Ok(Self::$open);
                })?
                text.trim()
                    .split_once(['.', '_'])
                    .and_then(|(major, minor)| Some(Self::new(major.parse().ok()?, minor.parse().ok()?)))
                    .ok_or_else(|| ParseVersionError {
                        what: $what,
                        example: concat!($major, ".6"),
                        found: text.to_owned(),
                    })
            }
        }
    };
}

version! {
    /// The feature level that a shader targets.
    ShaderModel, "shader model", 6 or OFFLINE:
    V6_0 = 0, V6_1 = 1, V6_2 = 2, V6_3 = 3, V6_4 = 4, V6_5 = 5, V6_6 = 6, V6_7 = 7, V6_8 = 8, V6_9 = 9
}

version! {
    /// The version of the DXIL format that a module uses.
    DxilVersion, "DXIL version", 1:
    V1_0 = 0, V1_1 = 1, V1_2 = 2, V1_3 = 3, V1_4 = 4, V1_5 = 5, V1_6 = 6, V1_7 = 7, V1_8 = 8, V1_9 = 9
}

version! {
    /// The validator that a module is written for, which decides the layout of its container's parts.
    ValidatorVersion, "validator version", 1:
    V1_0 = 0, V1_1 = 1, V1_2 = 2, V1_3 = 3, V1_4 = 4, V1_5 = 5, V1_6 = 6, V1_7 = 7, V1_8 = 8, V1_9 = 9,
    V1_10 = 10
}

impl ShaderModel {
    /// The model of `lib_6_x`, a library that must be linked for a real one before it can be validated or run.
    /// It is stored as 6.15, and prints and parses as `6.x`.
    pub const OFFLINE: Self = Self::new(6, 15);

    /// The DXIL version that goes with this shader model: 1.*n* for 6.*n*, and 1.9 for
    /// [`OFFLINE`](Self::OFFLINE).
    pub const fn dxil_version(self) -> DxilVersion {
        match self {
            Self::OFFLINE => DxilVersion::V1_9,
            _ => DxilVersion::new(1, self.minor),
        }
    }

    /// The validator version that a new shader names: 1.8 up to shader model 6.8, then 1.*n* for 6.*n*, and
    /// none for [`OFFLINE`](Self::OFFLINE).
    ///
    /// It never follows the latest validator, so a later release emits the same bytes.
    pub const fn default_validator(self) -> ValidatorVersion {
        match self {
            Self::OFFLINE => ValidatorVersion::UNBOUND,
            _ => ValidatorVersion::new(1, if self.minor > 8 { self.minor } else { 8 }),
        }
    }
}

impl ValidatorVersion {
    /// Version 0.0, which a module names when it is for no validator, as an offline library is.
    pub const UNBOUND: Self = Self::new(0, 0);

    /// Whether a module for this validator has what version `other` introduced. Unlike `>=`, this counts
    /// [`UNBOUND`](Self::UNBOUND) as the latest, as DXC does.
    pub fn at_least(self, other: Self) -> bool {
        self == Self::UNBOUND || self >= other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn minor_versions_compare_as_numbers() {
        assert!("6_10".parse::<ShaderModel>().unwrap() > ShaderModel::V6_9);
    }

    #[test]
    fn the_offline_model_is_spelled_as_in_dxc() {
        assert_eq!("6_x".parse(), Ok(ShaderModel::new(6, 15)));
        assert_eq!(crate::ShaderKind::LIBRARY.profile(ShaderModel::OFFLINE).unwrap(), "lib_6_x");
        assert_eq!(ValidatorVersion::new(1, 15).to_string(), "1.15");
    }

    #[test]
    fn a_bad_version_is_named() {
        let error = "six".parse::<ShaderModel>().unwrap_err();
        assert_eq!(error.to_string(), "expected a shader model such as `6.6`, found `six`");
    }
}
