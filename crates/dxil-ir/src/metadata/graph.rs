//! Turns nodes that refer to each other by number, in any order and in cycles, into interned metadata.
//!
//! Bitcode, text and remapping all end here. A node is reserved only when it is distinct, or a cycle with no
//! distinct node leads back to it, so all others are uniqued as LLVM would unique them.

use std::ops::Range;

use super::debug::{DebugKind, DebugNode};
use crate::error::{Result, bail};
use crate::{Context, Metadata, MetadataKind};

/// An operand of a node that is not yet interned.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Link {
    Null,
    Done(Metadata),
    /// The graph's entry with this number, which may come later.
    Entry(u32),
}

#[derive(Clone, Debug)]
struct Node {
    debug: Option<DebugKind>,
    distinct: bool,
    numbers: Range<u32>,
    links: Range<u32>,
}

#[derive(Clone, Debug)]
enum Entry {
    Missing,
    Waiting(u32),
    /// On the path of the walk, or distinct and left for a later one, with the handle that is reserved for it.
    Visiting(u32, Option<Metadata>),
    Done(Metadata),
}

#[derive(Debug, Default)]
pub(crate) struct Graph {
    entries: Vec<Entry>,
    nodes: Vec<Node>,
    numbers: Vec<u64>,
    links: Vec<Link>,
    /// The entries that were given a node since the last `resolve`.
    waiting: Vec<u32>,
    operands: Vec<Option<Metadata>>,
}

impl Graph {
    pub(crate) fn with_capacity(entries: usize) -> Self {
        Self {
            entries: Vec::with_capacity(entries),
            operands: Vec::with_capacity(16),
            ..Self::default()
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Forgets the entries from `len` on, which must be resolved.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.entries.truncate(len);
    }

    /// Adds an entry, for `set` or `set_node` to fill.
    #[inline]
    pub(crate) fn add(&mut self) -> u32 {
        self.entries.push(Entry::Missing);
        self.entries.len() as u32 - 1
    }

    #[inline]
    pub(crate) fn set(&mut self, entry: u32, metadata: Metadata) {
        self.entries[entry as usize] = Entry::Done(metadata);
    }

    /// The metadata of an entry, once it is known.
    #[inline]
    pub(crate) fn get(&self, entry: usize) -> Option<Metadata> {
        if let Entry::Done(metadata) = self.entries.get(entry)? { Some(*metadata) } else { None }
    }

    /// Fills an entry with a tuple or a debug node. It is interned at once if its operands are known.
    pub(crate) fn set_node(
        &mut self,
        cx: &Context,
        entry: u32,
        debug: Option<DebugKind>,
        distinct: bool,
        numbers: &[u64],
        links: impl Iterator<Item = Link> + Clone,
    ) {
        if gather(&self.entries, links.clone(), &mut self.operands) {
            let node = cx.make_metadata(contents(debug, numbers, &self.operands), distinct);
            return self.set(entry, node);
        }
        self.entries[entry as usize] = Entry::Waiting(self.nodes.len() as u32);
        self.waiting.push(entry);
        let (numbers, links) =
            (append(&mut self.numbers, numbers.iter().copied()), append(&mut self.links, links));
        self.nodes.push(Node { debug, distinct, numbers, links });
    }

    /// Interns every waiting node, in a depth-first search on an explicit stack: operands first, but on a cycle.
    pub(crate) fn resolve(&mut self, cx: &Context) -> Result<()> {
        // Each frame is an entry and the position of its next link.
        let mut path: Vec<(u32, u32)> = Vec::new();
        for root in std::mem::take(&mut self.waiting) {
            if let Entry::Waiting(node) = self.entries[root as usize] {
                self.entries[root as usize] = Entry::Visiting(node, None);
            }
            if let Entry::Visiting(node, _) = self.entries[root as usize] {
                path.push((root, self.nodes[node as usize].links.start));
            }
            while let Some((entry, next)) = path.last_mut() {
                let entry = *entry;
                let Entry::Visiting(node, reserved) = self.entries[entry as usize] else {
                    unreachable!("the path holds only entries that are being visited");
                };
                let node = &self.nodes[node as usize];
                if *next < node.links.end {
                    let link = self.links[*next as usize];
                    *next += 1;
                    if let Link::Entry(target) = link {
                        self.enter(cx, target, &mut path)?;
                    }
                    continue;
                }
                gather(
                    &self.entries,
                    slice(&self.links, &node.links).iter().copied(),
                    &mut self.operands,
                );
                let kind =
                    contents(node.debug, slice(&self.numbers, &node.numbers), &self.operands);
                let metadata = match reserved {
                    Some(reserved) => {
                        cx.define_metadata(reserved, kind, node.distinct);
                        reserved
                    }
                    None => cx.make_metadata(kind, node.distinct),
                };
                self.set(entry, metadata);
                path.pop();
            }
        }
        self.nodes.clear();
        self.numbers.clear();
        self.links.clear();
        Ok(())
    }

    /// Follows a link. A distinct node is only reserved here, which cuts every cycle through it, and gets a
    /// search of its own later. Any other node is reserved if the search comes back to it.
    fn enter(&mut self, cx: &Context, number: u32, path: &mut Vec<(u32, u32)>) -> Result<()> {
        match self.entries.get_mut(number as usize) {
            None | Some(Entry::Missing) => {
                bail!(Malformed, "metadata {number} is used and never defined");
            }
            Some(entry @ &mut Entry::Waiting(node)) if self.nodes[node as usize].distinct => {
                *entry = Entry::Visiting(node, Some(cx.md_reserve()));
            }
            Some(entry @ &mut Entry::Waiting(node)) => {
                *entry = Entry::Visiting(node, None);
                path.push((number, self.nodes[node as usize].links.start));
            }
            Some(Entry::Visiting(_, reserved @ None)) => *reserved = Some(cx.md_reserve()),
            Some(_) => {}
        }
        Ok(())
    }
}

/// Looks up the handle of each link, and returns whether all have one.
#[inline]
fn gather(
    entries: &[Entry],
    links: impl Iterator<Item = Link>,
    operands: &mut Vec<Option<Metadata>>,
) -> bool {
    operands.clear();
    for link in links {
        operands.push(match link {
            Link::Null => None,
            Link::Done(metadata) => Some(metadata),
            Link::Entry(number) => match entries.get(number as usize) {
                Some(&(Entry::Done(metadata) | Entry::Visiting(_, Some(metadata)))) => {
                    Some(metadata)
                }
                _ => return false,
            },
        });
    }
    true
}

fn contents<'a>(
    debug: Option<DebugKind>,
    numbers: &'a [u64],
    operands: &'a [Option<Metadata>],
) -> MetadataKind<'a> {
    match debug {
        Some(kind) => MetadataKind::Debug(DebugNode { kind, numbers, operands }),
        None => MetadataKind::Tuple(operands),
    }
}

fn append<T>(pool: &mut Vec<T>, items: impl Iterator<Item = T>) -> Range<u32> {
    let start = pool.len() as u32;
    pool.extend(items);
    start..pool.len() as u32
}

fn slice<'a, T>(pool: &'a [T], range: &Range<u32>) -> &'a [T] {
    &pool[range.start as usize..range.end as usize]
}
