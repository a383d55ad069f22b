//! Describes a remapping, and resolves it against a shader's resources.

use std::collections::BTreeMap;

use dxil_core::{Escaped, ResourceClass};
use dxil_interface::{Result, invalid};
use dxil_resources::{Binding, Resource, ResourceTable};
use hashbrown::HashMap;

/// The moves that [`remap`](super::remap) makes. All read the old bindings, so two resources can swap.
///
/// A resource that is picked by [name](Self::resource) or by [register](Self::register) goes where that says.
/// Any other follows [`space`](Self::space) and [`shift`](Self::shift), or stays. An array moves whole.
#[derive(Clone, Debug, Default)]
pub struct Remapping {
    picks: Vec<(Pick, Binding)>,
    spaces: Vec<(u32, u32)>,
    shifts: Vec<(ResourceClass, i64)>,
    ignores_missing: bool,
    pub(super) keeps_root_signature: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Pick {
    Name(ResourceClass, Vec<u8>),
    Register(Register),
}

/// Ordered by class, then by space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Register {
    pub(super) class: ResourceClass,
    pub(super) space: u32,
    pub(super) number: u32,
}

impl Register {
    pub(super) fn first_of(class: ResourceClass, binding: Binding) -> Self {
        let [space, number, _] = binding.to_raw();
        Self { class, space, number }
    }
}

impl std::fmt::Display for Register {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let letter = self.class.register_letter().unwrap_or('?');
        write!(f, "{letter}{}, space{}", self.number, self.space)
    }
}

impl Remapping {
    /// No moves yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves the resource of `class` with this name, which needs reflection, debug info or a library.
    #[must_use]
    pub fn resource(mut self, class: ResourceClass, name: impl AsRef<[u8]>, to: Binding) -> Self {
        self.picks.push((Pick::Name(class, name.as_ref().into()), to));
        self
    }

    /// Moves the resource of `class` that starts at `from`.
    #[must_use]
    pub fn register(mut self, class: ResourceClass, from: Binding, to: Binding) -> Self {
        self.picks.push((Pick::Register(Register::first_of(class, from)), to));
        self
    }

    /// Moves the registers of one space to another.
    #[must_use]
    pub fn space(mut self, from: u32, to: u32) -> Self {
        self.spaces.push((from, to));
        self
    }

    /// Adds a number to every register of a class, in any space.
    #[must_use]
    pub fn shift(mut self, class: ResourceClass, by: i64) -> Self {
        self.shifts.push((class, by));
        self
    }

    /// Whether a name or a register that the shader lacks is skipped, so that one set of moves serves many
    /// shaders. By default it is an error. Such a register still moves in a root signature.
    #[must_use]
    pub fn with_missing_ignored(self, ignores_missing: bool) -> Self {
        Self { ignores_missing, ..self }
    }

    /// Whether root signatures stay as they are. By default their registers move too, so that each resource
    /// keeps its root parameter and its place in its table.
    #[must_use]
    pub fn with_root_signature_kept(self, keeps_root_signature: bool) -> Self {
        Self { keeps_root_signature, ..self }
    }

    /// Finds what each pick means among a shader's resources.
    pub(super) fn resolve(&self, resources: &ResourceTable) -> Result<Moves> {
        let first = |it: &Resource| Register::first_of(it.class(), it.binding());
        let mut by_pick = HashMap::new();
        for it in resources.iter() {
            if !it.name().is_empty() {
                by_pick.entry(Pick::Name(it.class(), it.name().into())).or_insert(it);
            }
            if it.binding().register().is_some() {
                by_pick.insert(Pick::Register(first(it)), it);
            }
        }
        let mut moves = Moves {
            spaces: unique_map(&self.spaces)
                .map_err(|space| invalid!("space{space} is moved to two places"))?,
            shifts: unique_map(&self.shifts)
                .map_err(|class| invalid!("the {class} registers are given two shifts"))?,
            by_id: HashMap::new(),
            ranges: BTreeMap::new(),
        };
        for &(ref pick, to) in &self.picks {
            if to.register().is_none() {
                return Err(invalid!("a resource can only move to a register that is stated"));
            }
            match (by_pick.get(pick), pick) {
                (Some(resource), _) => {
                    let earlier = moves.by_id.insert((resource.class(), resource.id()), to);
                    if earlier.is_some_and(|earlier| earlier != to) {
                        return Err(invalid!("{resource} is moved to two places"));
                    }
                    if let Some(last) = resource.binding().last_register() {
                        moves.ranges.insert(first(resource), (last, to));
                    }
                }
                (None, &Pick::Register(register)) => {
                    let holds = |it: &&Resource| {
                        it.binding().overlaps(Binding::new(register.space, register.number))
                    };
                    if let Some(array) = resources.of_class(register.class).iter().find(holds) {
                        return Err(invalid!(
                            "{register} is inside {array}, which moves whole: name its first register"
                        ));
                    } else if !self.ignores_missing {
                        return Err(invalid!("the shader has no resource at {register}"));
                    }
                    moves.ranges.insert(register, (register.number, to));
                }
                (None, Pick::Name(..)) if resources.iter().any(|it| it.name().is_empty()) => {
                    return Err(invalid!(
                        "the shader's resources have no names, as its reflection is stripped: pick them by register"
                    ));
                }
                (None, Pick::Name(..)) if self.ignores_missing => {}
                (None, Pick::Name(class, name)) => {
                    return Err(invalid!("the shader has no {class} named `{}`", Escaped(name)));
                }
            }
        }
        Ok(moves)
    }
}

/// The pairs as a map, or else a key that has two values.
fn unique_map<K: Copy + Ord, V: Copy + Eq>(pairs: &[(K, V)]) -> Result<BTreeMap<K, V>, K> {
    let map = BTreeMap::from_iter(pairs.iter().copied());
    pairs.iter().find(|(key, value)| map[key] != *value).map_or(Ok(map), |&(key, _)| Err(key))
}

/// A [`Remapping`] for one shader.
pub(super) struct Moves {
    spaces: BTreeMap<u32, u32>,
    shifts: BTreeMap<ResourceClass, i64>,
    by_id: HashMap<(ResourceClass, u32), Binding>,
    /// For the first register of each pick: its last, and where the first goes.
    ranges: BTreeMap<Register, (u32, Binding)>,
}

impl Moves {
    /// Where a resource goes. One of a library that has no register yet can change its space.
    pub(super) fn of_resource(&self, resource: &Resource) -> Result<Binding> {
        let old = resource.binding();
        Ok(match (self.by_id.get(&(resource.class(), resource.id())), old.register()) {
            (Some(&to), _) => to,
            (None, None) => old.space().map_or(old, |space| Binding::auto_in(self.space(space))),
            (None, Some(_)) => {
                let (new, _) = self.of_register(Register::first_of(resource.class(), old))?;
                Binding::new(new.space, new.number)
            }
        })
    }

    /// Where a register goes, and the last of the old registers that move by the same distance.
    pub(super) fn of_register(&self, old: Register) -> Result<(Register, u32)> {
        let same_space = |other: &Register| (other.class, other.space) == (old.class, old.space);
        let (space, by, last) = match self.ranges.range(..=old).next_back() {
            Some((first, &(last, to))) if same_space(first) && old.number <= last => {
                let to = Register::first_of(old.class, to);
                (to.space, i64::from(to.number) - i64::from(first.number), last)
            }
            _ => {
                let next = self.ranges.range(old..).next().filter(|(next, _)| same_space(next));
                let last = next.map_or(u32::MAX, |(next, _)| next.number - 1);
                (self.space(old.space), self.shifts.get(&old.class).copied().unwrap_or(0), last)
            }
        };
        match u32::try_from(by.saturating_add(old.number.into())) {
            // The last number stands for no register.
            Ok(number) if number != u32::MAX || by == 0 => {
                Ok((Register { space, number, ..old }, last))
            }
            _ => Err(invalid!("{old} cannot move by {by}, as there is no such register")),
        }
    }

    fn space(&self, old: u32) -> u32 {
        self.spaces.get(&old).copied().unwrap_or(old)
    }
}
