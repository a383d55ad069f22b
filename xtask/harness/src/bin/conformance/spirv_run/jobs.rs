//! Binds a case's inputs twice: to the descriptors of its SPIR-V, and to the registers that `dxil-spv` reports.

use anyhow::{Context, Result, bail};
use cases::{Case, FILLER, Results};
use dxil::ResourceClass;
use dxil_spv::{Bound, Compiled, Source};

use harness::job::{
    Buffer, Class, Draw, Job, Kind, Output, Register, Resource, Topology, b, values,
};

use super::reflect::{self, Declared};
use super::{stages, tools};

/// The size of a buffer that has no input.
const OUTPUT_BYTES: usize = 16 << 10;
/// No case has more resources in an array.
const ELEMENTS: u32 = 8;

/// A case, and its resources.
pub(super) struct Setup<'a> {
    pub(super) case: &'a Case<'a>,
    declared: Vec<Declared>,
    items: Vec<Item>,
    is_mesh: bool,
}

/// A resource, with the register that it has in the job for Vulkan.
struct Item {
    name: String,
    source: Source,
    register: Register,
    resource: Resource,
}

/// A job, and where its results are.
pub(super) struct Run<'a> {
    setup: &'a Setup<'a>,
    job: Job,
    written: Vec<(&'a str, Register)>,
}

impl<'a> Setup<'a> {
    pub(super) fn new(case: &'a Case<'a>, modules: &[Vec<u32>]) -> Result<Self> {
        let (mut declared, mut items) = (Vec::<Declared>::new(), Vec::new());
        for module in modules {
            for found in reflect::descriptors(module)? {
                // Stages share a binding, and so do the blocks that alias it.
                if !declared.iter().any(|it| it.descriptor == found.descriptor) {
                    add_items(case, &found, &mut items).context(found.name.clone())?;
                    declared.push(found);
                }
            }
        }
        Ok(Self { case, declared, items, is_mesh: modules.len() > 1 && case.has("groups") })
    }

    /// What `results` would be if no shader wrote anything.
    pub(super) fn untouched(&self, results: &Results) -> Results {
        let mut untouched = results.clone();
        untouched.values_mut().for_each(|bytes| bytes.fill(0));
        untouched.extend(self.first_contents());
        untouched
    }

    fn first_contents(&self) -> Results {
        let contents = |item: &Item| match (&item.resource, item.register.class) {
            (Resource::Buffer(buffer), Class::ReadWrite) => {
                Some((item.name.clone(), buffer.bytes.clone()))
            }
            (Resource::Texture(texture), Class::ReadWrite) => {
                Some((item.name.clone(), texture.bytes.clone()))
            }
            _ => None,
        };
        self.items.iter().filter_map(contents).collect()
    }

    fn push_constants(&self) -> Result<Vec<u32>> {
        Ok(values(&self.case.input("push")?.unwrap_or_default()))
    }

    /// A job with nothing bound.
    fn start(&self, mut shaders: Vec<Vec<u8>>, y_down: bool) -> Result<Run<'_>> {
        let (case, last) = (self.case, shaders.pop().context("there is no shader")?);
        let groups = case.numbers("groups", [1; 3]);
        if shaders.is_empty() {
            return Ok(Run { setup: self, job: Job::dispatch(&last, groups), written: Vec::new() });
        }
        let first = shaders.remove(if self.is_mesh { shaders.len() - 1 } else { 0 });
        let mut draw =
            cases::configure(case, Draw::new(&first, &last, case.numbers("size", [16; 2])))?;
        for attribute in draw.vertex_buffers.iter_mut().flat_map(|it| &mut it.attributes) {
            attribute.semantic = "TEXCOORD".into();
        }
        let topology = match case.words("topology") {
            [] => Topology::Triangles,
            ["Points"] => Topology::Points,
            ["Lines"] => Topology::Lines,
            ["LinesWithAdjacency"] => Topology::LinesWithAdjacency,
            ["TrianglesWithAdjacency"] => Topology::TrianglesWithAdjacency,
            ["Patches", points] => Topology::Patches(points.parse()?),
            other => bail!("{other:?} is no topology"),
        };
        let draw = Draw {
            other_shaders: shaders,
            groups: self.is_mesh.then_some(groups),
            topology,
            first: case.numbers("first", [0; 2]),
            layers: case.numbers("layers", [1])[0],
            multiview: case.words("layers").contains(&"multiview"),
            y_down,
            ..draw
        };
        Ok(Run { setup: self, job: Job::draw(draw), written: Vec::new() })
    }

    pub(super) fn vulkan_job(&self, modules: &[Vec<u32>]) -> Result<Run<'_>> {
        let shaders = modules.iter().map(|module| tools::to_bytes(module)).collect();
        let mut run = self.start(shaders, self.case.has("flip-y"))?;
        run.job = run.job.set_root_constants(b(0), &self.push_constants()?);
        run.job.vulkan.descriptors = self.declared.iter().map(|it| it.descriptor).collect();
        run.job.vulkan.constants = stages::constants(self.case)?;
        for item in &self.items {
            run.bind(item, item.register);
        }
        Ok(run)
    }

    pub(super) fn direct3d_job(&self, stages: &[Compiled]) -> Result<Run<'_>> {
        let mut run = self.start(stages.iter().map(|it| it.container.clone()).collect(), false)?;
        let mut bound = Vec::<Bound>::new();
        for &it in stages.iter().flat_map(|stage| &stage.bindings) {
            if bound.contains(&it) {
                continue;
            }
            bound.push(it);
            let first = first_register(it)?;
            match it.source {
                Source::PushConstants => {
                    run.job = run.job.set_root_constants(first, &self.push_constants()?)
                }
                Source::RuntimeConstants => {
                    run.job =
                        run.job.set_root_constants(first, &self.runtime_constants(stages.len()))
                }
                source => {
                    let is_meant = |item: &&Item| {
                        item.source == source
                            && (item.register.class == Class::Sampler)
                                == (first.class == Class::Sampler)
                    };
                    for item in self.items.iter().filter(is_meant) {
                        run.bind(
                            item,
                            Register { index: first.index + item.register.index, ..first },
                        );
                    }
                }
            }
        }
        Ok(run)
    }

    fn runtime_constants(&self, stages: usize) -> [u32; 4] {
        let [x, y, z] = match stages == 1 || self.is_mesh {
            true => self.case.numbers("groups", [1; 3]),
            false => self.case.numbers("first", [0; 3]),
        };
        [x, y, z, 0]
    }
}

fn first_register(bound: Bound) -> Result<Register> {
    let class = match bound.class {
        ResourceClass::CBUFFER => Class::Constant,
        ResourceClass::SRV => Class::ReadOnly,
        ResourceClass::UAV => Class::ReadWrite,
        _ => Class::Sampler,
    };
    let (space, index) =
        bound.binding.space().zip(bound.binding.register()).context("a register is left open")?;
    Ok(Register { class, index, space })
}

/// Of an array, only the elements that the case mentions are bound.
fn add_items(case: &Case<'_>, declared: &Declared, items: &mut Vec<Item>) -> Result<()> {
    let descriptor = declared.descriptor;
    let source = Source::Descriptor { set: descriptor.set, binding: descriptor.binding };
    for index in 0..descriptor.count.min(ELEMENTS) {
        let name = if declared.is_array {
            format!("{}[{index}]", declared.name)
        } else {
            declared.name.clone()
        };
        let (words, input) = (case.words(&name), case.input(&name)?);
        if declared.is_array && input.is_none() && !case.has(&name) {
            continue;
        }
        let register = Register { index, ..descriptor.first };
        let bytes = |size| input.unwrap_or_else(|| vec![FILLER; size]);
        let resource = match descriptor.kind {
            Kind::Buffer | Kind::Counter => Buffer::of(&bytes(OUTPUT_BYTES)).into(),
            Kind::TypedBuffer => Buffer::of(&bytes(OUTPUT_BYTES))
                .typed(cases::format(words).context("there is no format")?)
                .into(),
            Kind::Sampler => cases::sampler(words).into(),
            Kind::Scene => cases::scene(words)?.into(),
            Kind::Texture(_) | Kind::CombinedSampler(_) | Kind::InputAttachment => {
                let mut texture = cases::texture(case, &name, Vec::new())?;
                texture.bytes =
                    bytes((texture.size.iter().product::<u32>() * texture.format.size()) as usize);
                texture.into()
            }
        };
        if let Kind::CombinedSampler(_) = descriptor.kind {
            let register = Register { class: Class::Sampler, ..register };
            items.push(Item {
                name: name.clone(),
                source,
                register,
                resource: cases::sampler(words).into(),
            });
        }
        items.push(Item { name, source, register, resource });
    }
    Ok(())
}

impl<'a> Run<'a> {
    fn bind(&mut self, item: &'a Item, register: Register) {
        self.job.bindings.push(harness::job::Binding { register, resource: item.resource.clone() });
        if register.class == Class::ReadWrite {
            self.written.push((&item.name, register));
        }
    }

    /// Gives each storage buffer and image, each render target and the depth buffer.
    pub(super) fn run(&self, execute: impl FnOnce(&Job) -> Result<Output>) -> Result<Results> {
        let (output, mut results) = (execute(&self.job)?, self.setup.first_contents());
        for &(name, register) in &self.written {
            results.insert(name.to_owned(), output.values(register));
        }
        results.insert("depth".into(), output.depth);
        results.extend((0..).map(|slot| format!("target{slot}")).zip(output.targets));
        Ok(results)
    }
}
