//! A dependence graph, and the sources that each node reaches.
//!
//! A node whose sources are known is *settled*, and needs no edges. Only loops, memory and calls
//! leave nodes unsettled until the final search.

use std::ops::BitOrAssign;

/// The things from outside the shader that a value depends on. A component's bit is 4 × row + column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sources {
    pub(super) view: bool,
    pub(super) inputs: u128,
    /// A domain shader's patch constants, or the outputs that a hull shader reads back.
    pub(super) patch: u128,
}

impl BitOrAssign for Sources {
    fn bitor_assign(&mut self, other: Self) {
        self.view |= other.view;
        self.inputs |= other.inputs;
        self.patch |= other.patch;
    }
}

/// A node's number. Node 0 depends on nothing, and stands for all that has no node.
pub(super) type Node = u32;

#[derive(Clone, Copy, Default)]
struct NodeData {
    /// Its newest edge that is not yet followed, or 0.
    edge: u32,
    /// Its sources so far, as a position in [`Graph::sets`].
    set: u32,
    /// 0 before the search finds it, `DONE` after, and between them Tarjan's low-link.
    low: u32,
    /// It has all its edges, and [`Graph::settle`] has not tried it.
    is_complete: bool,
}

impl NodeData {
    fn settled(set: u32) -> Self {
        Self { set, low: DONE, ..Self::default() }
    }
}

const DONE: u32 = u32::MAX;

pub(super) struct Graph {
    nodes: Vec<NodeData>,
    /// The target, and the next edge of the same node.
    edges: Vec<(Node, u32)>,
    /// Most nodes share the set of one that they depend on.
    sets: Vec<Sources>,
}

impl Graph {
    pub(super) fn new() -> Self {
        let mut graph = Self {
            nodes: Vec::with_capacity(64),
            edges: vec![(0, 0)],
            sets: Vec::with_capacity(16),
        };
        graph.add_sources(Sources::default());
        graph
    }

    #[inline]
    fn push(&mut self, data: NodeData) -> Node {
        self.nodes.push(data);
        (self.nodes.len() - 1) as Node
    }

    #[inline]
    pub(super) fn add_node(&mut self) -> Node {
        self.push(NodeData::default())
    }

    /// A node that will have all its edges before anything is [settled](Self::settle).
    pub(super) fn add_early_node(&mut self) -> Node {
        self.push(NodeData { is_complete: true, ..NodeData::default() })
    }

    /// The node in `slot`, which is made if there is none.
    #[inline]
    pub(super) fn node_in(&mut self, slot: &mut Node) -> Node {
        if *slot == 0 {
            *slot = self.add_node();
        }
        *slot
    }

    #[inline]
    pub(super) fn depend(&mut self, node: Node, on: Node) {
        if node != 0 && on != 0 {
            let newest = &mut self.nodes[node as usize].edge;
            self.edges.push((on, *newest));
            *newest = (self.edges.len() - 1) as u32;
        }
    }

    /// A settled node.
    pub(super) fn add_sources(&mut self, sources: Sources) -> Node {
        self.sets.push(sources);
        self.push(NodeData::settled(self.sets.len() as u32 - 1))
    }

    /// A node that depends on all that two others do, which is often one of them. It takes no more edges.
    #[inline]
    pub(super) fn join(&mut self, a: Node, b: Node) -> Node {
        if a == b || a == 0 || b == 0 { a.max(b) } else { self.join_distinct(a, b) }
    }

    fn join_distinct(&mut self, a: Node, b: Node) -> Node {
        let (first, second) = (self.nodes[a as usize], self.nodes[b as usize]);
        if first.low != DONE || second.low != DONE {
            let both = self.add_node();
            self.depend(both, a);
            self.depend(both, b);
            return both;
        }
        match self.union(first.set, second.set) {
            set if set == first.set => a,
            set if set == second.set => b,
            set => self.push(NodeData::settled(set)),
        }
    }

    /// Makes a node that has no edges, and will get none, stand for another.
    pub(super) fn define(&mut self, node: Node, other: Node) {
        match self.nodes[other as usize] {
            settled @ NodeData { low: DONE, .. } => self.nodes[node as usize] = settled,
            _ => self.depend(node, other),
        }
    }

    /// Settles an [early](Self::add_early_node) node if all that it depends on is settled, or is early and can
    /// be. Each is tried once. This recurses as deep as early nodes depend on one another.
    pub(super) fn settle(&mut self, node: Node) -> bool {
        let data = &mut self.nodes[node as usize];
        if !std::mem::take(&mut data.is_complete) {
            return data.low == DONE;
        }
        let (mut edge, mut set) = (data.edge, 0);
        while edge != 0 {
            let (target, next) = self.edges[edge as usize];
            if !self.settle(target) {
                return false;
            }
            (edge, set) = (next, self.union(set, self.nodes[target as usize].set));
        }
        self.nodes[node as usize] = NodeData::settled(set);
        true
    }

    /// All the sources that `root` reaches. No edge may be added afterwards.
    ///
    /// This is Tarjan's algorithm for strongly connected components, whose members share one answer. Over all
    /// calls, it follows each edge once.
    pub(super) fn sources(&mut self, root: Node) -> Sources {
        let (mut open, mut path) = (Vec::new(), Vec::new());
        self.enter(root, &mut open, &mut path);
        while let Some(&(node, place)) = path.last() {
            let NodeData { edge, set, low, .. } = self.nodes[node as usize];
            if edge != 0 {
                let (target, next) = self.edges[edge as usize];
                // The edge stays until its target has been searched.
                if !self.enter(target, &mut open, &mut path) {
                    let target = self.nodes[target as usize];
                    let set = self.union(set, target.set);
                    self.nodes[node as usize] =
                        NodeData { edge: next, set, low: low.min(target.low), is_complete: false };
                }
                continue;
            }
            path.pop();
            if low == place {
                for member in open.drain(place as usize - 1..) {
                    self.nodes[member as usize] = NodeData::settled(set);
                }
            }
        }
        self.sets[self.nodes[root as usize].set as usize]
    }

    /// Starts on a node, unless the search has found it before.
    #[inline]
    fn enter(&mut self, node: Node, open: &mut Vec<Node>, path: &mut Vec<(Node, u32)>) -> bool {
        let low = &mut self.nodes[node as usize].low;
        let is_new = *low == 0;
        if is_new {
            open.push(node);
            *low = open.len() as u32;
            path.push((node, *low));
        }
        is_new
    }

    #[inline]
    fn union(&mut self, a: u32, b: u32) -> u32 {
        if a == b || a == 0 || b == 0 {
            return a.max(b);
        }
        let mut both = self.sets[a as usize];
        both |= self.sets[b as usize];
        [a, b].into_iter().find(|&set| self.sets[set as usize] == both).unwrap_or_else(|| {
            self.sets.push(both);
            (self.sets.len() - 1) as u32
        })
    }
}
