//! A pipeline file of LLVM's offload-test-suite.

use std::collections::HashMap;

use dxil::Escaped;
use dxil_run::Sampler;

use super::buffer::{Budget, Buffer};
use super::resources::{Resource, RootParameter, read_sampler};
use super::results::Expectation;
use super::yaml::{Fields, Node, Result};

/// The keys of ray tracing and graphics pipelines.
const NOT_RUN: [&str; 5] = [
    "Bindings",
    "AccelerationStructures",
    "RayTracingPipelineConfig",
    "HitGroups",
    "ShaderBindingTable",
];

pub(super) struct Job<'n> {
    pub(super) entry: &'n str,
    pub(super) groups: [u32; 3],
    pub(super) buffers: Vec<Buffer<'n>>,
    pub(super) resources: Vec<Resource<'n>>,
    pub(super) root_parameters: Vec<RootParameter<'n>>,
    pub(super) results: Vec<Expectation<'n>>,
    pub(super) budget: Budget,
}

/// What resources and results refer to.
#[derive(Default)]
pub(super) struct Names<'n> {
    buffers: HashMap<&'n str, usize>,
    samplers: HashMap<&'n str, Sampler>,
}

impl Names<'_> {
    /// The position of the buffer that a node names.
    pub(super) fn buffer(&self, name: &Node<'_>) -> Result<usize> {
        find(&self.buffers, name, "buffer")
    }

    pub(super) fn sampler(&self, name: &Node<'_>) -> Result<Sampler> {
        find(&self.samplers, name, "sampler")
    }
}

fn find<T: Copy>(all: &HashMap<&str, T>, name: &Node<'_>, what: &str) -> Result<T> {
    let text = name.text()?;
    all.get(text)
        .copied()
        .ok_or_else(|| name.error(format!("there is no {what} `{}`", Escaped(text))))
}

impl<'n> Job<'n> {
    pub(super) fn read(document: &'n Node<'n>) -> Result<Self> {
        document.fields(|fields| {
            let mut job = Self {
                entry: read_entry(fields.required("Shaders")?)?,
                groups: fields.or("DispatchParameters", [1; 3], read_groups)?,
                buffers: Vec::new(),
                resources: Vec::new(),
                root_parameters: Vec::new(),
                results: Vec::new(),
                budget: Budget::new(),
            };
            for key in NOT_RUN {
                if let Some(node) = fields.get(key) {
                    return Err(
                        node.error(format!("`{key}` is for rays or graphics, which are not run"))
                    );
                }
            }
            // Only Vulkan has these.
            fields.get("PushConstants");
            let names = job.read_named(fields)?;
            for set in fields.required("DescriptorSets")?.list()? {
                for node in set.fields(|set| set.required("Resources"))?.list()? {
                    job.resources.push(Resource::read(node, &names)?);
                }
            }
            for node in fields.or("RuntimeSettings", &[][..], root_parameters)? {
                job.root_parameters.push(RootParameter::read(node, &names)?);
            }
            for node in fields.list("Results")? {
                job.results.push(node.fields(|it| Expectation::read(it, &names, &job.buffers))?);
            }
            Ok(job)
        })
    }

    /// Reads the buffers and the samplers. Of two with one name, the first counts, as for `offloader`.
    fn read_named(&mut self, fields: &Fields<'n>) -> Result<Names<'n>> {
        let mut names = Names::default();
        for node in fields.required("Buffers")?.list()? {
            let buffer = node.fields(|fields| Buffer::read(fields, &mut self.budget))?;
            names.buffers.entry(buffer.name).or_insert(self.buffers.len());
            self.buffers.push(buffer);
        }
        for node in fields.list("Samplers")? {
            let (name, sampler) = node.fields(read_sampler)?;
            names.samplers.entry(name).or_insert(sampler);
        }
        Ok(names)
    }

    pub(super) fn listing(&self) -> String {
        let mut out = String::from("---\nBuffers:\n");
        for buffer in &self.buffers {
            buffer.print(&mut out, "  - ");
        }
        out + "...\n"
    }
}

fn read_entry<'n>(shaders: &'n Node<'n>) -> Result<&'n str> {
    let read = |shader: &'n Node<'n>| {
        shader.fields(|fields| {
            let stage = fields.required("Stage")?;
            if stage.text()? != "Compute" {
                let name = Escaped(stage.text()?);
                return Err(stage.error(format!(
                    "the stage {name} is not run: a job has one `Compute` shader"
                )));
            }
            // Only Vulkan has these.
            fields.get("SpecializationConstants");
            fields.required("Entry")?.text()
        })
    };
    match shaders.list()?.iter().map(read).collect::<Result<Vec<_>>>()?[..] {
        [entry] => Ok(entry),
        _ => Err(shaders.error("a job has one `Compute` shader")),
    }
}

fn read_groups(parameters: &Node<'_>) -> Result<[u32; 3]> {
    parameters.fields(|fields| {
        fields.or("DispatchGroupCount", [1; 3], |node| match node.list()? {
            [x, y, z] => Ok([x.u32()?, y.u32()?, z.u32()?]),
            _ => Err(node.error("expected three counts")),
        })
    })
}

fn root_parameters<'n>(settings: &'n Node<'n>) -> Result<&'n [Node<'n>]> {
    settings
        .fields(|all| all.or("DirectX", &[][..], |it| it.fields(|it| it.list("RootParameters"))))
}
