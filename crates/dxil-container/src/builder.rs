//! Building a container, and editing one that was read.

use std::borrow::Cow;

use dxil_core::FeatureFlags;

use crate::bytes::Put;
use crate::container::{HEADER_SIZE, MAGIC, MAJOR_VERSION, PART_OVERHEAD, check_limits};
use crate::error::Result;
use crate::{Container, Digest, PartKind};

/// Builds a container from a list of parts. Each part is owned or borrowed.
///
/// Start from nothing with [`new`](Self::new), or from a [`Container`] with [`edit`](Self::edit). `from`
/// takes a container's parts whatever its digest. Parts are laid end to end without padding, as DXC lays
/// them, so each part's writer must align it.
#[derive(Clone, Debug, Default)]
pub struct ContainerBuilder<'a> {
    minor_version: u16,
    /// The placeholder digest to keep, if this edits a container that was not signed.
    placeholder: Option<Digest>,
    parts: Vec<(PartKind, Cow<'a, [u8]>)>,
}

impl<'a> From<&Container<'a>> for ContainerBuilder<'a> {
    fn from(container: &Container<'a>) -> Self {
        let parts = container.parts().map(|part| (part.kind(), part.data().into())).collect();
        Self { minor_version: container.minor_version, placeholder: None, parts }
    }
}

impl<'a> ContainerBuilder<'a> {
    /// A container with no parts.
    pub fn new() -> Self {
        Self::default()
    }

    /// The parts of a container, for an edit that does not make it more trusted than it is:
    /// [`finish`](Self::finish) signs only if the container was signed, and otherwise keeps its digest.
    ///
    /// # Errors
    ///
    /// If the container is not [intact](Container::check_intact).
    pub fn edit(container: &Container<'a>) -> Result<Self> {
        container.check_intact()?;
        let placeholder = Some(container.digest()).filter(|digest| digest.is_placeholder());
        Ok(Self { placeholder, ..container.into() })
    }

    /// The contents of the first part of a kind.
    pub fn get(&self, kind: PartKind) -> Option<&[u8]> {
        self.parts.iter().find(|(known, _)| *known == kind).map(|(_, data)| &**data)
    }

    /// Replaces the first part of a kind in place, or adds it where DXC would put it.
    ///
    /// An unknown kind goes last but for `PRIV`.
    pub fn set(&mut self, kind: PartKind, data: impl Into<Cow<'a, [u8]>>) -> &mut Self {
        if let Some((_, old)) = self.parts.iter_mut().find(|(known, _)| *known == kind) {
            *old = data.into();
        } else {
            let rank = kind.rank().or(PartKind::DXIL.rank());
            let later = self.parts.iter().position(|(other, _)| other.rank() > rank);
            self.parts.insert(later.unwrap_or(self.parts.len()), (kind, data.into()));
        }
        self
    }

    /// Sets the `SFI0` part.
    pub fn set_features(&mut self, features: FeatureFlags) -> &mut Self {
        self.set(PartKind::SFI0, features.bits().to_le_bytes().to_vec())
    }

    /// Adds a part at the end, even if there is one of its kind.
    pub fn push(&mut self, kind: PartKind, data: impl Into<Cow<'a, [u8]>>) -> &mut Self {
        self.parts.push((kind, data.into()));
        self
    }

    /// Removes every part of a kind, and tells whether there was one.
    pub fn remove(&mut self, kind: PartKind) -> bool {
        let before = self.parts.len();
        self.parts.retain(|(known, _)| *known != kind);
        self.parts.len() != before
    }

    /// Copies the borrowed parts, so that the builder can outlive its input.
    pub fn into_owned(self) -> ContainerBuilder<'static> {
        let parts =
            self.parts.into_iter().map(|(kind, data)| (kind, data.into_owned().into())).collect();
        ContainerBuilder { minor_version: self.minor_version, placeholder: self.placeholder, parts }
    }

    /// Writes the container and signs it, unless it is an [edit](Self::edit) of one that was not signed.
    ///
    /// # Errors
    ///
    /// If its size or its number of parts is past [`dxil_core::limits`].
    pub fn finish(&self) -> Result<Vec<u8>> {
        if let Some(placeholder) = self.placeholder {
            return self.finish_with_digest(placeholder);
        }
        let mut bytes = self.finish_with_digest(Digest::UNSIGNED)?;
        Digest::of_container(&bytes).store(&mut bytes);
        Ok(bytes)
    }

    /// Writes the container with a given digest, such as [`Digest::UNSIGNED`] or [`Digest::BYPASS`].
    ///
    /// # Errors
    ///
    /// As for [`finish`](Self::finish).
    pub fn finish_with_digest(&self, digest: Digest) -> Result<Vec<u8>> {
        let count = self.parts.len();
        let size = self
            .parts
            .iter()
            .fold(HEADER_SIZE, |size, (_, data)| size.saturating_add(PART_OVERHEAD + data.len()));
        // Within the limits, every size and offset fits 32 bits.
        check_limits(size, count)?;
        let mut out = Vec::with_capacity(size);
        out.extend(MAGIC);
        out.extend(digest.to_bytes());
        out.extend(MAJOR_VERSION.to_le_bytes());
        out.extend(self.minor_version.to_le_bytes());
        out.put_words(&[size as u32, count as u32]);
        out.resize(HEADER_SIZE + 4 * count, 0);
        for (index, (kind, data)) in self.parts.iter().enumerate() {
            let offset = out.len() as u32;
            out[HEADER_SIZE + 4 * index..][..4].copy_from_slice(&offset.to_le_bytes());
            out.extend(kind.to_bytes());
            out.put_words(&[data.len() as u32]);
            out.extend_from_slice(data);
        }
        Ok(out)
    }
}
