//! A pipeline layout as plain data, since wgpu's own does not show its entries.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use wgpu_types::BindGroupLayoutEntry;

use crate::error::{Error, ErrorKind, Result};

/// wgpu allows this many bind groups on any device.
pub(crate) const MAX_BIND_GROUPS: usize = 8;

/// The entries of each bind group, and the size of the immediates.
///
/// wgpu takes two bind group layouts with equal entries for the same one. So a bind group fits a pipeline whether its
/// layout came from `get_bind_group_layout` or from `create_bind_group_layout`.
///
/// Its text form is JSON, with the entries as wgpu's `serde` feature spells them:
///
/// ```
/// let layout: dxil_wgpu::PipelineLayout = r#"{
///     "bind_groups": [[{ "binding": 0, "visibility": "COMPUTE", "ty": { "Buffer": { "ty": "Uniform" } } }]],
///     "immediate_size": 16
/// }"#.parse()?;
/// assert_eq!(layout.bind_groups()[0].len(), 1);
/// # Ok::<(), dxil_wgpu::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Unsorted")]
pub struct PipelineLayout {
    /// Each is sorted by binding, as wgpu sorts it before it assigns registers. The last is not empty.
    bind_groups: Vec<Vec<BindGroupLayoutEntry>>,
    immediate_size: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename = "PipelineLayout")]
struct Unsorted {
    bind_groups: Vec<Vec<BindGroupLayoutEntry>>,
    #[serde(default)]
    immediate_size: u32,
}

impl From<Unsorted> for PipelineLayout {
    fn from(Unsorted { mut bind_groups, immediate_size }: Unsorted) -> Self {
        for entries in &mut bind_groups {
            entries.sort_by_key(|entry| entry.binding);
        }
        while bind_groups.pop_if(|entries| entries.is_empty()).is_some() {}
        Self { bind_groups, immediate_size }
    }
}

impl PipelineLayout {
    /// A layout with these entries in group 0, 1 and so on. A group that is not used has none.
    pub fn new(bind_groups: &[&[BindGroupLayoutEntry]]) -> Self {
        let bind_groups = bind_groups.iter().map(|entries| entries.to_vec()).collect();
        Unsorted { bind_groups, immediate_size: 0 }.into()
    }

    /// With this many bytes of immediates.
    #[must_use]
    pub fn with_immediate_size(self, immediate_size: u32) -> Self {
        Self { immediate_size, ..self }
    }

    /// The entries of each group, in the order of their bindings.
    pub fn bind_groups(&self) -> &[Vec<BindGroupLayoutEntry>] {
        &self.bind_groups
    }

    /// The bytes of immediates.
    pub fn immediate_size(&self) -> u32 {
        self.immediate_size
    }

    /// The entry for `@group(group) @binding(binding)`.
    pub fn entry(&self, group: u32, binding: u32) -> Option<&BindGroupLayoutEntry> {
        let entries = self.bind_groups.get(group as usize)?;
        Some(&entries[entries.binary_search_by_key(&binding, |entry| entry.binding).ok()?])
    }

    /// Refuses what would leave registers undefined. wgpu checks the rest against the device.
    pub(crate) fn check(&self) -> Result<()> {
        let refuse = |message: String| Err(Error::new(ErrorKind::Layout, message));
        if self.bind_groups.len() > MAX_BIND_GROUPS {
            let count = self.bind_groups.len();
            return refuse(format!("the layout has {count} groups; wgpu allows {MAX_BIND_GROUPS}"));
        }
        if !self.immediate_size.is_multiple_of(4) {
            let size = self.immediate_size;
            return refuse(format!("the layout's `immediate_size`, {size}, is no multiple of 4"));
        }
        // An external texture takes three registers of one class, and a group's samplers one more.
        let mut registers = MAX_BIND_GROUPS as u64;
        for (group, entries) in self.bind_groups.iter().enumerate() {
            for (position, entry) in entries.iter().enumerate() {
                registers += 3 * u64::from(entry.count.map_or(1, u32::from));
                let fault = if position > 0 && entries[position - 1].binding == entry.binding {
                    "twice"
                } else if entry.count.is_some() && entry.ty.has_dynamic_offset() {
                    "as an array with a dynamic offset"
                } else if registers > u32::MAX.into() {
                    "with more descriptors than Direct3D has registers"
                } else {
                    continue;
                };
                let binding = entry.binding;
                return refuse(format!(
                    "the layout has `@group({group}) @binding({binding})` {fault}"
                ));
            }
        }
        Ok(())
    }
}

impl FromStr for PipelineLayout {
    type Err = Error;

    fn from_str(json: &str) -> Result<Self> {
        let refuse = |error: serde_json::Error| Error::new(ErrorKind::Layout, error);
        let mut reader = serde_json::Deserializer::from_str(json.trim_start_matches('\u{feff}'));
        // wgpu's types pass over unknown keys, and a misspelt one would move registers.
        let mut unknown = None;
        let note = |path: serde_ignored::Path<'_>| _ = unknown.get_or_insert(path.to_string());
        let layout: Self = serde_ignored::deserialize(&mut reader, note).map_err(refuse)?;
        reader.end().map_err(refuse)?;
        if let Some(path) = unknown {
            let message = format!("unknown field `{}`", dxil_core::Escaped(&path));
            return Err(Error::new(ErrorKind::Layout, message));
        }
        layout.check()?;
        Ok(layout)
    }
}
