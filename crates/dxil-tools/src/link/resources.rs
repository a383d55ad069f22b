//! Merges the resources of libraries by name.

use std::collections::BTreeMap;

use dxil_core::{Escaped, ResourceKind};
use dxil_interface::Result;
use dxil_interface::layout::{Layout, LayoutKind, LayoutReader};
use dxil_ir::{Constant, Context, DataLayout, GlobalVariable};
use dxil_resources::{Binding, Resource};
use dxil_shader::Shader;
use hashbrown::HashSet;

use super::symbols::Plan;
use super::{Library, link_error};
use crate::retarget::Globals;

/// The resources that are used, by name. DXC's linker has them in that order, which decides their ids and the
/// registers that they are given.
pub(super) struct Resources(BTreeMap<Vec<u8>, Vec<Merged>>);

struct Merged {
    resource: Resource,
    /// The first library that has it, and the one that it has its registers from.
    library: usize,
    bound_in: usize,
    globals: Vec<GlobalVariable>,
    needs_bounds_checks: bool,
}

pub(super) fn merge(cx: &Context, libraries: &[Library], plan: &Plan) -> Result<Resources> {
    let used = HashSet::<Constant>::from_iter(plan.globals.iter().copied());
    let mut layouts = Layouts { cx, libraries, readers: libraries.iter().map(|_| None).collect() };
    let mut all = BTreeMap::<_, Vec<Merged>>::new();
    for (library, Library { shader, .. }) in libraries.iter().enumerate() {
        for resource in shader.resources.iter() {
            let global = resource.global(cx).filter(|&it| used.contains(&Constant::from(it)));
            let Some(global) = global else { continue };
            let namesakes = all.entry(resource.name().to_vec()).or_default();
            // Within a library names need not be unique, or even be there.
            let first = namesakes.first_mut();
            match first.filter(|it| it.library != library && !resource.name().is_empty()) {
                Some(merged) => merged.add(&mut layouts, library, resource, global)?,
                None => namesakes.push(Merged {
                    resource: resource.clone(),
                    library,
                    bound_in: library,
                    globals: vec![global],
                    needs_bounds_checks: resource.needs_bounds_checks(),
                }),
            }
        }
    }
    Ok(Resources(all))
}

impl Merged {
    fn add(
        &mut self,
        layouts: &mut Layouts<'_>,
        library: usize,
        other: &Resource,
        global: GlobalVariable,
    ) -> Result<()> {
        let (own, libraries) = (&self.resource, layouts.libraries);
        let clash = |first: usize, what: &str| {
            let (first, second) = (&libraries[first], &libraries[library]);
            link_error!("{own} of {first} clashes with {other} of {second}: they differ in {what}")
        };
        if let Some(what) = first_difference(own, other) {
            return Err(clash(self.library, what));
        }
        if let Some(first) = layouts.of(self.library, own)?
            && let Some(second) = layouts.of(library, other)?
            && !has_same_members(&first, &second)
        {
            return Err(clash(self.library, "their members"));
        }
        let binding = common_binding(own.binding(), other.binding());
        let binding = binding.ok_or_else(|| clash(self.bound_in, "their registers"))?;
        if binding != own.binding() {
            self.bound_in = library;
        }
        // A library records a counter only if its own code uses it.
        let fuller = if other.info().has_counter() { other } else { own };
        self.resource = fuller.clone().with_binding(binding);
        if other.info().has_counter() {
            self.library = library;
        }
        self.globals.push(global);
        self.needs_bounds_checks |= other.needs_bounds_checks();
        Ok(())
    }
}

fn first_difference(first: &Resource, second: &Resource) -> Option<&'static str> {
    let (a, b) = (first.info(), second.info());
    let differences = [
        ("class", a.class() != b.class()),
        ("kind", a.kind() != b.kind() || a.sampler_kind() != b.sampler_kind()),
        ("the length of their arrays", first.binding().count() != second.binding().count()),
        ("their elements", a.element() != b.element() || a.feedback_type() != b.feedback_type()),
        ("their sample counts", a.sample_count() != b.sample_count()),
        ("stride", a.stride() != b.stride()),
        ("size", a.kind() == ResourceKind::CBUFFER && a.size() != b.size()),
        ("coherence or ordering", a.uav_flags() != b.uav_flags()),
    ];
    differences.into_iter().find_map(|(what, differs)| differs.then_some(what))
}

/// The binding that says all that two do, unless they contradict each other.
fn common_binding(a: Binding, b: Binding) -> Option<Binding> {
    let is_within = |vague: Binding, exact: Binding| {
        vague.register().is_none_or(|it| Some(it) == exact.register())
            && vague.space().is_none_or(|it| Some(it) == exact.space())
    };
    if is_within(b, a) { Some(a) } else { is_within(a, b).then_some(b) }
}

/// Compares names, offsets and types. Sizes depend on whether a library has been given host layouts.
fn has_same_members(a: &Layout, b: &Layout) -> bool {
    let (inner_a, inner_b) = (a.without_arrays(), b.without_arrays());
    let is_struct = |it: &Layout| matches!(it.kind(), LayoutKind::Struct { .. });
    if !is_struct(inner_a) || !is_struct(inner_b) {
        return a.to_string() == b.to_string();
    }
    inner_a.members().len() == inner_b.members().len()
        && inner_a.members().iter().zip(inner_b.members()).all(|(a, b)| {
            (a.name(), a.offset(), a.bits()) == (b.name(), b.offset(), b.bits())
                && has_same_members(a.layout(), b.layout())
        })
}

/// Reads layouts on demand, since only resources that share a name need them.
struct Layouts<'a> {
    cx: &'a Context,
    libraries: &'a [Library],
    readers: Vec<Option<LayoutReader<'a>>>,
}

impl Layouts<'_> {
    fn of(&mut self, library: usize, resource: &Resource) -> Result<Option<Layout>> {
        let shader = &self.libraries[library].shader;
        let reader = match &mut self.readers[library] {
            Some(reader) => reader,
            empty => {
                let data_layout = DataLayout::new(self.cx, shader.module.data_layout())?;
                let precision = shader.low_precision();
                empty.insert(LayoutReader::new(
                    self.cx,
                    &shader.annotations,
                    data_layout,
                    precision,
                ))
            }
        };
        reader.of(resource)
    }
}

impl Resources {
    /// Adds them to the result, whose code still loads them from the libraries' globals.
    pub(super) fn add_to(&self, cx: &Context, shader: &mut Shader) -> Result<Globals> {
        let mut globals = Globals::default();
        for merged in self.0.values().flatten() {
            let reference = globals.add(cx, shader, &merged.resource, &merged.globals)?;
            shader.resources.set_needs_bounds_checks(reference, merged.needs_bounds_checks);
        }
        Ok(globals)
    }

    pub(super) fn check_overlaps(&self, libraries: &[Library], shader: &Shader) -> Result<()> {
        let Some(&(first, second)) = shader.resources.overlaps().first() else { return Ok(()) };
        let describe = |resource: &Resource| {
            let mut namesakes = self.0.get(resource.name()).into_iter().flatten();
            match namesakes.find(|it| it.resource.binding() == resource.binding()) {
                Some(merged) => format!("{resource} of {}", libraries[merged.bound_in]),
                None => Escaped(resource.name()).to_string(),
            }
        };
        Err(link_error!("{} overlaps {}", describe(second), describe(first)))
    }
}
