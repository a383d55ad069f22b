//! What a precompiled shader was compiled for. It is kept as JSON in the container's private data, under the digest.

use dxil_container::Container;
use serde::{Deserialize, Serialize};

use crate::PipelineLayout;
use crate::error::{Error, ErrorKind, Result};
use crate::interface::Interface;

/// Names wgpu's way to assign registers, and the form of the record.
pub(crate) const CONVENTIONS: &str = "wgpu 31";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) conventions: String,
    pub(crate) layout: PipelineLayout,
    /// Its outputs are those that were left after trimming.
    pub(crate) interface: Interface,
    /// The overrides by key, each value as its bits.
    pub(crate) constants: Vec<(String, u64)>,
}

fn not_usable(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Precompiled, cause)
}

/// Overrides in a form that can be compared. The last value of a key counts.
pub(crate) fn canonical<'a>(constants: impl Iterator<Item = (&'a str, f64)>) -> Vec<(String, u64)> {
    let by_key = constants.map(|(key, value)| (key.to_owned(), value.to_bits()));
    std::collections::BTreeMap::from_iter(by_key).into_iter().collect()
}

impl PipelineLayout {
    /// The layout that a precompiled shader is for.
    ///
    /// # Errors
    ///
    /// If the bytes are damaged, or are not from `Pipeline::compile` or `dxil compile --wgpu`.
    pub fn of_precompiled(container: &[u8]) -> Result<Self> {
        Ok(Record::read(container)?.layout)
    }
}

impl Record {
    #[cfg(feature = "compile")]
    pub(crate) fn attach(&self, container: &[u8]) -> Result<Vec<u8>> {
        use dxil_container::{ContainerBuilder, PartKind};

        let mut json = serde_json::to_vec(self).map_err(not_usable)?;
        json.resize(json.len().next_multiple_of(4), b' ');
        let container = Container::parse(container).map_err(not_usable)?;
        let mut builder = ContainerBuilder::edit(&container).map_err(not_usable)?;
        builder.set(PartKind::PRIV, json).finish().map_err(not_usable)
    }

    pub(crate) fn read(container: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            conventions: String,
        }

        let container = Container::parse(container).map_err(not_usable)?;
        container.check_no_trailing_bytes().map_err(not_usable)?;
        if container.digest_status() != dxil_container::DigestStatus::Valid {
            // This hashes again, and tells damage from a digest that was never set.
            container.check_intact().map_err(not_usable)?;
            return Err(not_usable("the container is not signed"));
        }
        let json = container.private_data().unwrap_or_default();
        let Ok(Header { conventions }) = serde_json::from_slice(json) else {
            return Err(not_usable(
                "the container does not say which layout it is for: compile it with \
                 `dxil_wgpu::Pipeline` or `dxil compile --wgpu`, and keep its private data",
            ));
        };
        if conventions != CONVENTIONS {
            let conventions = dxil_core::Escaped(&conventions);
            let message = format!("the shader is for {conventions}, and this is {CONVENTIONS}");
            return Err(not_usable(message));
        }
        let record: Self = serde_json::from_slice(json).map_err(not_usable)?;
        record.layout.check()?;
        Ok(record)
    }
}
