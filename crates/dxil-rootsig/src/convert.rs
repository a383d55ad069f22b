//! Moving a signature between versions, and between given and omitted flags.

use crate::{DescriptorFlags, Error, RangeFlags, Result, RootElement, RootSignature, Version};

impl RootSignature {
    /// The same signature in another version.
    ///
    /// Leaving 1.0 writes out its volatile flags, which are not the later defaults. In going to 1.0,
    /// flags that are omitted, 0 or the default become volatile, which allows every use that they did.
    ///
    /// # Errors
    ///
    /// If the signature breaks a rule, or gives flags that `version` cannot hold: static sampler
    /// flags before 1.2, or in 1.0 any but the default and the volatile ones.
    pub fn convert(&self, version: Version) -> Result<Self> {
        Error::unless_clean(self.validate())?;
        let mut converted = self.clone();
        if self.version == Version::V1_0 {
            converted.fill_in_flags();
        } else if version == Version::V1_0 {
            converted
                .map_flags(|flags, default| flags.filter(|&bits| bits != 0 && bits != default));
        }
        converted.version = version;
        converted.omit_implied_flags();
        Error::unless_clean(converted.validate())?;
        Ok(converted)
    }

    /// Gives omitted flags the value that they stand for.
    pub(crate) fn fill_in_flags(&mut self) {
        self.map_flags(|flags, default| flags.or(Some(default)));
    }

    /// Treats 0 as omitted, as `RTS0` does.
    pub(crate) fn omit_zero_flags(&mut self) {
        self.map_flags(|flags, _| flags.filter(|&bits| bits != 0));
    }

    /// Version 1.0 has one choice of flags, so readers give one model whether it is spelled or not.
    pub(crate) fn omit_implied_flags(&mut self) {
        if self.version == Version::V1_0 {
            self.map_flags(|flags, default| flags.filter(|&bits| bits != default));
        }
    }

    /// Replaces the flags of every root descriptor and range, given them and their default.
    fn map_flags(&mut self, map: impl Fn(Option<u32>, u32) -> Option<u32>) {
        for element in &mut self.elements {
            match element {
                RootElement::Descriptor(it) => {
                    let default = DescriptorFlags::default_for(it.class, self.version);
                    it.flags = map(it.flags.map(|flags| flags.bits()), default.bits())
                        .map(DescriptorFlags::from_bits_retain);
                }
                RootElement::Table(table) => {
                    for it in &mut table.ranges {
                        let default = RangeFlags::default_for(it.class, self.version);
                        it.flags = map(it.flags.map(|flags| flags.bits()), default.bits())
                            .map(RangeFlags::from_bits_retain);
                    }
                }
                _ => {}
            }
        }
    }
}
