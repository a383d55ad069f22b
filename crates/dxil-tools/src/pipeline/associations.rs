//! Decides which root signatures and configs each shader gets.
//!
//! For libraries this follows "Subobject association behavior" in Microsoft's DirectX Raytracing specification.

use dxil_core::{RaytracingPipelineFlags, ShaderKind};
use dxil_interface::{Error, Result};
use dxil_rootsig::RootSignature;
use dxil_shader::SubobjectData;
use hashbrown::{HashMap, HashSet};

use super::Pipeline;
use super::exports::{Exports, Steps};
use super::file::File;
use super::report::{Report, Rule, quoted};

/// What can be associated with a shader, which gets at most one of each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Global,
    Local,
    ShaderConfig,
    PipelineConfig,
}

const KINDS: [Kind; 4] = [Kind::Global, Kind::Local, Kind::ShaderConfig, Kind::PipelineConfig];

pub(super) enum Value {
    RootSignature(RootSignature),
    Sizes { payload: u32, attributes: u32 },
    Recursion { depth: u32 },
}

pub(super) struct Definition {
    /// For messages, as in "`perObject` of hits.dxil".
    pub(super) description: String,
    pub(super) kind: Kind,
    pub(super) value: Value,
    /// The position of the first definition with the same contents.
    pub(super) identity: usize,
}

/// How a definition reaches a shader, the strongest first. Only two of one rank can conflict.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    ApplicationExplicit,
    ApplicationDefault,
    Explicit,
    /// By an association with no exports.
    StatedDefault,
    /// By being in no association of its library.
    ImpliedDefault,
    SharedStatedDefault,
    SharedImpliedDefault,
}

#[derive(Clone, Copy)]
struct Choice {
    rank: Rank,
    definition: usize,
    /// Another definition of the same rank that differs.
    rival: Option<usize>,
}

pub(super) struct Associations {
    pub(super) definitions: Vec<Definition>,
    /// For each shader and each kind.
    choices: Vec<[Option<Choice>; KINDS.len()]>,
}

impl Associations {
    pub(super) fn new(
        pipeline: &Pipeline,
        exports: &Exports<'_>,
        steps: &mut Steps,
        report: &mut Report,
    ) -> Result<Self> {
        let choices = vec![Default::default(); exports.shaders.len()];
        let mut resolver = Resolver {
            result: Self { definitions: Vec::new(), choices },
            exports,
            identities: HashMap::new(),
            hit_groups: hit_groups(&pipeline.files, exports),
            steps,
            report,
        };
        resolver.add_application(pipeline)?;
        resolver.add_embedded(pipeline)?;
        resolver.add_subobjects(&pipeline.files)?;
        resolver.report_conflicts(&pipeline.files);
        Ok(resolver.result)
    }

    /// The position of the definition that a shader gets.
    pub(super) fn position(&self, shader: usize, kind: Kind) -> Option<usize> {
        self.choices[shader][kind as usize].map(|choice| choice.definition)
    }

    pub(super) fn get(&self, shader: usize, kind: Kind) -> Option<&Definition> {
        self.position(shader, kind).map(|position| &self.definitions[position])
    }

    /// Each definition that some shader gets, once.
    pub(super) fn in_use(&self, kind: Kind) -> Vec<&Definition> {
        let mut seen = HashSet::new();
        let used = (0..self.choices.len()).filter_map(|shader| self.get(shader, kind));
        used.filter(|definition| seen.insert(definition.identity)).collect()
    }
}

impl Definition {
    pub(super) fn root_signature(&self) -> Option<&RootSignature> {
        match &self.value {
            Value::RootSignature(signature) => Some(signature),
            _ => None,
        }
    }
}

/// The shaders of each hit group, as positions among the exports.
fn hit_groups<'a>(files: &'a [File], exports: &Exports<'_>) -> HashMap<&'a str, Vec<usize>> {
    let mut groups = HashMap::new();
    for subobject in files.iter().flat_map(|file| &file.subobjects) {
        if let SubobjectData::HitGroup { any_hit, closest_hit, intersection, .. } = &subobject.data
        {
            let shaders =
                [any_hit, closest_hit, intersection].map(|name| exports.named(name).first());
            groups
                .insert(subobject.name.as_str(), shaders.into_iter().flatten().copied().collect());
        }
    }
    groups
}

struct Resolver<'a> {
    result: Associations,
    exports: &'a Exports<'a>,
    identities: HashMap<(Kind, Vec<u8>), usize>,
    hit_groups: HashMap<&'a str, Vec<usize>>,
    steps: &'a mut Steps,
    report: &'a mut Report,
}

impl Resolver<'_> {
    /// Definitions with equal `contents` count as the same.
    fn define(
        &mut self,
        description: String,
        kind: Kind,
        value: Value,
        contents: Vec<u8>,
    ) -> usize {
        let position = self.result.definitions.len();
        let identity = *self.identities.entry((kind, contents)).or_insert(position);
        self.result.definitions.push(Definition { description, kind, value, identity });
        position
    }

    fn define_signature(
        &mut self,
        description: String,
        kind: Kind,
        signature: RootSignature,
    ) -> usize {
        // One that breaks a rule has no bytes, and is reported later.
        let contents = signature.to_rts0().unwrap_or_else(|_| signature.to_string().into_bytes());
        self.define(description, kind, Value::RootSignature(signature), contents)
    }

    fn offer(&mut self, definition: usize, rank: Rank, shaders: &[usize]) -> Result<()> {
        self.steps.take(shaders.len())?;
        let Associations { definitions, choices } = &mut self.result;
        let offered = &definitions[definition];
        let is_default = !matches!(rank, Rank::ApplicationExplicit | Rank::Explicit);
        for &shader in shaders {
            // A default passes over the shaders that have no use for it.
            let stage = self.exports.shaders[shader].bindings.stage;
            let has_record =
                stage.is_ray_tracing() || matches!(stage, ShaderKind::NODE | ShaderKind::LIBRARY);
            if is_default && offered.kind == Kind::Local && !has_record {
                continue;
            }
            match &mut choices[shader][offered.kind as usize] {
                Some(choice) if choice.rank < rank => {}
                Some(choice) if choice.rank == rank => {
                    if definitions[choice.definition].identity != offered.identity {
                        choice.rival = Some(definition);
                    }
                }
                slot => *slot = Some(Choice { rank, definition, rival: None }),
            }
        }
        Ok(())
    }

    /// Returns whether a library exports that name.
    fn offer_by_name(&mut self, definition: usize, rank: Rank, name: &str) -> Result<bool> {
        let group = self.hit_groups.get(name).cloned();
        let shaders = group.as_deref().unwrap_or(self.exports.named(name));
        self.offer(definition, rank, shaders)?;
        Ok(group.is_some() || self.exports.has_function(name))
    }

    fn shaders_of(&self, is_wanted: impl Fn(&File) -> bool) -> Vec<usize> {
        let shaders = self.exports.shaders.iter().enumerate();
        shaders.filter(|(_, shader)| is_wanted(shader.file)).map(|it| it.0).collect()
    }

    fn add_application(&mut self, pipeline: &Pipeline) -> Result<()> {
        if let Some(signature) = pipeline.root_signature.clone() {
            let global =
                self.define_signature("the root signature".into(), Kind::Global, signature);
            self.offer(global, Rank::ApplicationDefault, &self.shaders_of(|_| true))?;
        }
        for given in &pipeline.local_root_signatures {
            let local =
                self.define_signature(given.name.clone(), Kind::Local, given.signature.clone());
            if !pipeline.files.iter().any(|file| file.is_library) {
                let message =
                    format!("{} is a local root signature, which only a library takes", given.name);
                self.report.error(Rule::RootSignature(dxil_rootsig::Rule::LocalSignature), message);
            } else if given.exports.is_empty() {
                self.offer(
                    local,
                    Rank::ApplicationDefault,
                    &self.shaders_of(|file| file.is_library),
                )?;
            }
            for name in &given.exports {
                if !self.offer_by_name(local, Rank::ApplicationExplicit, name)? {
                    let message = format!(
                        "{} is given to {}, which no library exports",
                        given.name,
                        quoted(name)
                    );
                    self.report.error(Rule::Unresolved, message);
                }
            }
        }
        Ok(())
    }

    /// Without one from the application, the root signature that any stage holds serves all, and the others' must match.
    fn add_embedded(&mut self, pipeline: &Pipeline) -> Result<()> {
        let mut first: Option<(usize, &File)> = None;
        for file in
            pipeline.files.iter().filter(|it| !it.is_library && pipeline.root_signature.is_none())
        {
            let Some(signature) = file.root_signature.clone() else { continue };
            let description = format!("the root signature of {}", file.name);
            let definition = self.define_signature(description, Kind::Global, signature);
            match first {
                None => {
                    first = Some((definition, file));
                    self.offer(
                        definition,
                        Rank::ImpliedDefault,
                        &self.shaders_of(|it| !it.is_library),
                    )?;
                }
                Some((identity, other))
                    if identity != self.result.definitions[definition].identity =>
                {
                    let message =
                        format!("{} and {} hold different root signatures", other.name, file.name);
                    self.report.error(Rule::RootSignatureMismatch, message);
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn define_subobject(
        &mut self,
        file: &File,
        name: &str,
        data: &SubobjectData,
    ) -> Result<Option<usize>> {
        let description = format!("{} of {}", quoted(name), file.name);
        let words = |a: u32, b: u32| [a.to_le_bytes(), b.to_le_bytes()].concat();
        let signature = |part: &[u8]| match RootSignature::from_rts0(part) {
            Ok(signature) => Ok(Value::RootSignature(signature)),
            Err(error) => Err(Error::from(error).within(&description)),
        };
        let recursion = |depth, flags: RaytracingPipelineFlags| {
            (Kind::PipelineConfig, Value::Recursion { depth }, words(depth, flags.bits()))
        };
        let (kind, value, contents) = match *data {
            SubobjectData::GlobalRootSignature(ref part) => {
                (Kind::Global, signature(part)?, part.clone())
            }
            SubobjectData::LocalRootSignature(ref part) => {
                (Kind::Local, signature(part)?, part.clone())
            }
            SubobjectData::ShaderConfig {
                max_payload_bytes: payload,
                max_attribute_bytes: attributes,
            } => (
                Kind::ShaderConfig,
                Value::Sizes { payload, attributes },
                words(payload, attributes),
            ),
            SubobjectData::PipelineConfig { max_recursion_depth } => {
                recursion(max_recursion_depth, RaytracingPipelineFlags::empty())
            }
            SubobjectData::PipelineConfig1 { max_recursion_depth, flags } => {
                recursion(max_recursion_depth, flags)
            }
            _ => return Ok(None),
        };
        Ok(Some(self.define(description, kind, value, contents)))
    }

    fn add_subobjects(&mut self, files: &[File]) -> Result<()> {
        // Each subobject's definition, if it can be associated: in its own library, and in any.
        let mut by_file = Vec::new();
        for file in files {
            let mut own = Vec::new();
            for subobject in &file.subobjects {
                own.push((
                    subobject.name.as_str(),
                    self.define_subobject(file, &subobject.name, &subobject.data)?,
                ));
            }
            by_file.push(own);
        }
        let anywhere: HashMap<_, _> = by_file.iter().flatten().copied().collect();
        let mut shaders_by_file = vec![Vec::new(); files.len()];
        for (position, shader) in self.exports.shaders.iter().enumerate() {
            shaders_by_file[shader.position_of_file].push(position);
        }
        let in_libraries = self.shaders_of(|file| file.is_library);

        for ((file, own), shaders) in files.iter().zip(&by_file).zip(&shaders_by_file) {
            let here: HashMap<_, _> = own.iter().copied().collect();
            let others = if file.shares_defaults { &in_libraries[..] } else { &[] };
            let mut associated = HashSet::new();
            for association in &file.subobjects {
                let SubobjectData::Association { subobject, exports } = &association.data else {
                    continue;
                };
                let subject = format!("{} of {}", quoted(&association.name), file.name);
                let Some(&found) =
                    here.get(subobject.as_str()).or(anywhere.get(subobject.as_str()))
                else {
                    let message = format!(
                        "{subject} names the subobject {}, which no library defines",
                        quoted(subobject)
                    );
                    self.report.error(Rule::Unresolved, message);
                    continue;
                };
                let Some(definition) = found else { continue };
                associated.insert(definition);
                if exports.is_empty() {
                    self.offer(definition, Rank::StatedDefault, shaders)?;
                    self.offer(definition, Rank::SharedStatedDefault, others)?;
                }
                for name in exports {
                    // The application may make a hit group of that name.
                    if !self.offer_by_name(definition, Rank::Explicit, name)? {
                        let message =
                            format!("{subject} names {}, which no library exports", quoted(name));
                        self.report.warn(Rule::Unresolved, message);
                    }
                }
            }
            for definition in own.iter().filter_map(|it| it.1).filter(|it| !associated.contains(it))
            {
                self.offer(definition, Rank::ImpliedDefault, shaders)?;
                self.offer(definition, Rank::SharedImpliedDefault, others)?;
            }
        }
        Ok(())
    }

    fn report_conflicts(&mut self, files: &[File]) {
        let result = &self.result;
        let both = |a: usize, b: usize| {
            format!(
                "both {} and {}, which differ",
                result.definitions[a].description, result.definitions[b].description
            )
        };
        for (shader, choices) in self.exports.shaders.iter().zip(&result.choices) {
            for choice in choices.iter().flatten() {
                if let Some(rival) = choice.rival {
                    let message =
                        format!("{} gets {}", shader.describe(), both(choice.definition, rival));
                    self.report.error(Rule::Association, message);
                }
            }
        }
        for subobject in files.iter().flat_map(|file| &file.subobjects) {
            let Some(shaders) = self.hit_groups.get(subobject.name.as_str()) else { continue };
            for kind in KINDS {
                let mut chosen = shaders.iter().filter_map(|&shader| result.position(shader, kind));
                let Some(first) = chosen.next() else { continue };
                let identity = |position: usize| result.definitions[position].identity;
                if let Some(other) = chosen.find(|&other| identity(other) != identity(first)) {
                    let message = format!(
                        "the shaders of the hit group {} get {}",
                        quoted(&subobject.name),
                        both(first, other)
                    );
                    self.report.error(Rule::Association, message);
                }
            }
        }
    }
}
