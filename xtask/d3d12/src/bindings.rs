//! The resources of a run, from which come its layout and its bind groups.

use std::collections::BTreeMap;

use dxil_wgpu::PipelineLayout;
use wgpu::{BindGroupLayoutEntry, BindingResource};

use crate::gpu::Gpu;

/// What one binding holds. It is bound as an array if its entry has a `count`.
pub(crate) enum Resource {
    /// The buffer, the size of the binding, and its dynamic offset if it has one.
    Buffer(wgpu::Buffer, u64, Option<u32>),
    Textures(Vec<wgpu::TextureView>),
    Samplers(Vec<wgpu::Sampler>),
    External(wgpu::ExternalTexture),
}

#[derive(Default)]
pub(crate) struct Bindings {
    /// By group and binding.
    groups: BTreeMap<u32, BTreeMap<u32, (BindGroupLayoutEntry, Resource)>>,
    pub(crate) immediates: Vec<u8>,
}

/// A bind group, with its layout and its dynamic offsets.
pub(crate) struct Group {
    pub(crate) index: u32,
    pub(crate) layout: wgpu::BindGroupLayout,
    pub(crate) group: wgpu::BindGroup,
    pub(crate) offsets: Vec<u32>,
}

impl Bindings {
    pub(crate) fn insert(&mut self, group: u32, entry: BindGroupLayoutEntry, resource: Resource) {
        self.groups.entry(group).or_default().insert(entry.binding, (entry, resource));
    }

    /// From the last binding to the first, since their order must not matter.
    fn entries(&self, group: u32) -> Vec<BindGroupLayoutEntry> {
        let bindings = self.groups.get(&group).into_iter().flat_map(BTreeMap::values);
        bindings.rev().map(|&(entry, _)| entry).collect()
    }

    pub(crate) fn layout(&self) -> PipelineLayout {
        let count = self.groups.last_key_value().map_or(0, |(last, _)| last + 1);
        let groups = Vec::from_iter((0..count).map(|group| self.entries(group)));
        PipelineLayout::new(&Vec::from_iter(groups.iter().map(Vec::as_slice)))
            .with_immediate_size(self.immediates.len() as u32)
    }

    /// Their layouts are made apart from any pipeline's, as an application's are.
    pub(crate) fn groups(&self, gpu: &Gpu) -> Vec<Group> {
        let mut made = Vec::new();
        for (&index, bindings) in &self.groups {
            let (mut views, mut samplers, mut offsets) =
                (BTreeMap::new(), BTreeMap::new(), Vec::new());
            for (binding, (_, resource)) in bindings {
                match resource {
                    Resource::Textures(all) => drop(views.insert(binding, Vec::from_iter(all))),
                    Resource::Samplers(all) => drop(samplers.insert(binding, Vec::from_iter(all))),
                    Resource::Buffer(.., offset) => offsets.extend(offset),
                    Resource::External(_) => {}
                }
            }
            let entries = Vec::from_iter(bindings.iter().map(|(binding, (entry, resource))| {
                let resource = match (resource, entry.count) {
                    (Resource::Buffer(buffer, size, _), _) => {
                        BindingResource::Buffer(wgpu::BufferBinding {
                            buffer,
                            offset: 0,
                            size: (*size).try_into().ok(),
                        })
                    }
                    (Resource::Textures(all), None) => BindingResource::TextureView(&all[0]),
                    (Resource::Textures(_), _) => {
                        BindingResource::TextureViewArray(&views[binding])
                    }
                    (Resource::Samplers(all), None) => BindingResource::Sampler(&all[0]),
                    (Resource::Samplers(_), _) => BindingResource::SamplerArray(&samplers[binding]),
                    (Resource::External(texture), _) => BindingResource::ExternalTexture(texture),
                };
                wgpu::BindGroupEntry { binding: *binding, resource }
            }));
            let descriptor =
                wgpu::BindGroupLayoutDescriptor { label: None, entries: &self.entries(index) };
            let layout = gpu.device.create_bind_group_layout(&descriptor);
            let descriptor =
                wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries };
            let group = gpu.device.create_bind_group(&descriptor);
            made.push(Group { index, layout, group, offsets });
        }
        made
    }
}

/// Sets the bind groups and the immediates on a compute or a render pass, which share no trait for that.
macro_rules! bind {
    ($pass:expr, $groups:expr, $immediates:expr) => {
        for group in $groups {
            $pass.set_bind_group(group.index, &group.group, &group.offsets);
        }
        if !$immediates.is_empty() {
            $pass.set_immediates(0, $immediates);
        }
    };
}
pub(crate) use bind;
