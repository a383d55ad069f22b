//! A module's words, and where its parts lie among them. Nothing here depends on the options.

mod decorations;
mod functions;
mod id_map;
mod instruction;

use std::collections::BTreeSet;

use dxil::{Escaped, ShaderKind};
use hashbrown::HashMap;
use spirv::{Capability, Decoration, ExecutionModel, MAGIC_NUMBER, Op};

pub(crate) use self::decorations::{Decorations, Target};
use self::functions::Code;
pub(crate) use self::id_map::IdMap;
pub(crate) use self::instruction::{Instruction, known};
use crate::error::{Error, ErrorKind, Result, malformed};

pub(crate) type Id = u32;

const HEADER_WORDS: usize = 5;
const LATEST_MINOR_VERSION: u8 = 6;

/// Whether `bytes` start as SPIR-V does, in either byte order.
pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// A SPIR-V module, from which any of its entry points can be compiled.
#[derive(Clone, Debug)]
pub struct Module {
    words: Vec<u32>,
    entry_points: Vec<EntryPoint>,
    pub(crate) capabilities: BTreeSet<u32>,
    /// The offsets of the types, constants, variables and other instructions that define a global id.
    pub(crate) declarations: Vec<usize>,
    /// The offsets of the execution modes, by their function.
    pub(crate) modes: HashMap<Id, Vec<usize>>,
    /// The offset of each id's `OpName`.
    names: HashMap<Id, usize>,
    pub(crate) decorations: Decorations,
    pub(crate) code: Code,
}

/// An entry point of a [`Module`].
#[derive(Clone, Debug)]
pub struct EntryPoint {
    name: String,
    pub(crate) model: ExecutionModel,
    pub(crate) function: Id,
    pub(crate) interface: Vec<Id>,
    pub(crate) offset: usize,
}

impl EntryPoint {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The stage that it becomes, if Direct3D has one.
    pub fn stage(&self) -> Option<ShaderKind> {
        use ExecutionModel as M;
        Some(match self.model {
            M::Vertex => ShaderKind::VERTEX,
            M::TessellationControl => ShaderKind::HULL,
            M::TessellationEvaluation => ShaderKind::DOMAIN,
            M::Geometry => ShaderKind::GEOMETRY,
            M::Fragment => ShaderKind::PIXEL,
            M::GLCompute => ShaderKind::COMPUTE,
            M::TaskEXT => ShaderKind::AMPLIFICATION,
            M::MeshEXT => ShaderKind::MESH,
            M::RayGenerationKHR => ShaderKind::RAY_GENERATION,
            M::IntersectionKHR => ShaderKind::INTERSECTION,
            M::AnyHitKHR => ShaderKind::ANY_HIT,
            M::ClosestHitKHR => ShaderKind::CLOSEST_HIT,
            M::MissKHR => ShaderKind::MISS,
            M::CallableKHR => ShaderKind::CALLABLE,
            M::Kernel | M::TaskNV | M::MeshNV => return None,
        })
    }

    /// One with no stage is refused when its stage's properties are asked for.
    pub(crate) fn kind(&self) -> ShaderKind {
        self.stage().unwrap_or(ShaderKind::LIBRARY)
    }
}

impl Module {
    /// Reads a module in either byte order.
    ///
    /// # Errors
    ///
    /// If it is no SPIR-V 1.0 to 1.6, or its instructions do not fit together. Their types and operands are
    /// checked when an entry point is compiled.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (words, rest) = bytes.as_chunks();
        if !rest.is_empty() && is_spirv(bytes) {
            return Err(malformed!("the module ends within a word").or_at(words.len()));
        }
        Self::from_words(words.iter().map(|&word| u32::from_le_bytes(word)).collect::<Vec<_>>())
    }

    /// Reads a module from its words.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse).
    pub fn from_words(words: impl Into<Vec<u32>>) -> Result<Self> {
        let mut words = words.into();
        if words.first() == Some(&MAGIC_NUMBER.swap_bytes()) {
            for word in &mut words {
                *word = word.swap_bytes();
            }
        }
        check_header(&words)?;
        let mut module = Self {
            words: Vec::new(),
            entry_points: Vec::new(),
            capabilities: BTreeSet::new(),
            declarations: Vec::new(),
            modes: HashMap::new(),
            names: HashMap::new(),
            decorations: Decorations::default(),
            code: Code::default(),
        };
        let (mut offset, mut groups) = (HEADER_WORDS, Vec::new());
        while offset < words.len() {
            let inst = Instruction::read(&words, offset)?;
            offset = inst.end();
            match inst.op {
                Op::Function => {
                    offset = module
                        .code
                        .add_function(&words, inst)
                        .map_err(|it| it.or_at(inst.offset))?
                }
                Op::GroupDecorate | Op::GroupMemberDecorate => groups.push(inst),
                _ => module.add(inst).map_err(|it| it.or_at(inst.offset))?,
            }
        }
        module.decorations.finish(&groups)?;
        module.code.finish();
        Ok(Self { words, ..module })
    }

    fn add(&mut self, inst: Instruction<'_>) -> Result<()> {
        match inst.op {
            Op::Capability => _ = self.capabilities.insert(inst.word(0)?),
            Op::EntryPoint => {
                let (model, (name, end)) =
                    (inst.known(0, ExecutionModel::from_u32)?, inst.string(2)?);
                let (function, interface) = (inst.word(1)?, inst.rest(end).to_vec());
                self.entry_points.push(EntryPoint {
                    name,
                    model,
                    function,
                    interface,
                    offset: inst.offset,
                });
            }
            Op::ExecutionMode | Op::ExecutionModeId => {
                self.modes.entry(inst.word(0)?).or_default().push(inst.offset)
            }
            Op::Name => _ = self.names.insert(inst.word(0)?, inst.offset),
            Op::Decorate | Op::DecorateId | Op::MemberDecorate => self.decorations.add(inst)?,
            _ => self.declarations.push(inst.offset),
        }
        Ok(())
    }

    /// The entry points, in the module's order.
    pub fn entry_points(&self) -> &[EntryPoint] {
        &self.entry_points
    }

    /// The keys that [`Options::with_overrides`](crate::Options::with_overrides) takes: each specialization constant's
    /// id, and its name.
    pub fn override_keys(&self) -> impl Iterator<Item = String> {
        self.decorations.all(Decoration::SpecId).flat_map(|(id, spec_id)| self.keys_of(id, spec_id))
    }

    pub(crate) fn keys_of(&self, id: Id, spec_id: u32) -> impl Iterator<Item = String> + use<> {
        [Some(spec_id.to_string()), self.name(id)].into_iter().flatten()
    }

    /// The one entry point with this name, among those of `stages` if any are given.
    pub(crate) fn find_entry(
        &self,
        name: Option<&str>,
        stages: &[ShaderKind],
    ) -> Result<&EntryPoint> {
        let mut found = self.entry_points.iter().filter(|entry| {
            (stages.is_empty() || stages.contains(&entry.kind()))
                && name.is_none_or(|name| name == entry.name)
        });
        let kinds: Vec<_> = stages.iter().map(|stage| format!("{stage} ")).collect();
        let kinds = kinds.join("or ");
        let mut message = match (found.next(), found.next(), name) {
            (Some(entry), None, _) => return Ok(entry),
            (Some(_), Some(_), _) => {
                format!("there is more than one {kinds}entry point, so one must be chosen")
            }
            (None, _, Some(name)) => format!("there is no {kinds}entry point `{}`", Escaped(name)),
            (None, _, None) => format!("there is no {kinds}entry point"),
        };
        for (position, entry) in self.entry_points.iter().enumerate() {
            message += if position == 0 { ": the module has " } else { ", " };
            message += &format!("`{}` ({})", Escaped(&entry.name), entry.kind());
        }
        Err(Error::new(ErrorKind::EntryPoint, message))
    }

    pub(crate) fn instruction(&self, offset: usize) -> Result<Instruction<'_>> {
        Instruction::read(&self.words, offset)
    }

    pub(crate) fn name(&self, id: Id) -> Option<String> {
        let (name, _) = self.instruction(*self.names.get(&id)?).ok()?.string(1).ok()?;
        Some(name).filter(|name| !name.is_empty())
    }

    pub(crate) fn has_capability(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    pub(crate) fn word_count(&self) -> usize {
        self.words.len()
    }

    pub(crate) fn id_map<T>(&self) -> IdMap<T> {
        IdMap::new(self.words.len().min(self.words[3] as usize))
    }
}

fn check_header(words: &[u32]) -> Result<()> {
    if words.first() != Some(&MAGIC_NUMBER) {
        return Err(
            malformed!("this is no SPIR-V: it does not start with {MAGIC_NUMBER:#010x}").or_at(0)
        );
    }
    if words.len() < HEADER_WORDS {
        return Err(malformed!("the module ends within its header").or_at(words.len()));
    }
    match words[1].to_be_bytes() {
        [0, 1, 0..=LATEST_MINOR_VERSION, 0] => Ok(()),
        [_, major, minor, _] => Err(Error::unsupported(format_args!(
            "version {major}.{minor}, only 1.0 to 1.{LATEST_MINOR_VERSION}"
        ))
        .or_at(1)),
    }
}
