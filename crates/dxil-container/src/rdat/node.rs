//! What `RDAT` says about a work graph node.
//!
//! An `Option` here is an attribute, which the part holds only if it is `Some`.

use dxil_core::{ComponentType, NodeIoFlags, NodeLaunchType};

/// A work graph node. DXC leaves out an attribute that is zero or has an empty name, except as noted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// The launch type.
    pub launch: NodeLaunchType,
    /// The bytes of groupshared memory that it and its callees use.
    pub group_shared_bytes: u32,
    /// Its name in the graph.
    pub id: Option<NodeId>,
    /// The size of a thread group.
    pub num_threads: Option<[u32; 3]>,
    /// Its entry in the table of local root arguments. Zero is stated.
    pub local_root_arguments_index: Option<u32>,
    /// The node whose input it also receives.
    pub shares_input_of: Option<NodeId>,
    /// The thread groups that each record launches.
    pub dispatch_grid: Option<[u32; 3]>,
    /// How deep it may send records to itself.
    pub max_recursion_depth: Option<u32>,
    /// The largest dispatch grid that a record may request.
    pub max_dispatch_grid: Option<[u32; 3]>,
    /// What it receives.
    pub inputs: Vec<NodeIo>,
    /// What it sends.
    pub outputs: Vec<NodeIo>,
}

/// The name of a node in its graph.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeId {
    /// The name of the node, or of its array.
    pub name: String,
    /// Its place in the array.
    pub index: u32,
}

impl NodeId {
    /// A node that is in no array has the index 0.
    pub fn new(name: impl Into<String>, index: u32) -> Self {
        Self { name: name.into(), index }
    }
}

/// An input or output of a [`Node`]. DXC leaves out an attribute that is zero, except as noted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeIo {
    /// Its kind.
    pub flags: NodeIoFlags,
    /// The node that receives the records. Every output states it.
    pub output_id: Option<NodeId>,
    /// The nodes in the array: 0 for no array, `u32::MAX` for an unbounded one. Every output states it.
    pub array_size: Option<u32>,
    /// The maximum number of records.
    pub max_records: Option<u32>,
    /// The output whose budget of records this one shares, if it has none of its own. Zero is stated.
    pub max_records_shared_with: Option<u32>,
    /// Whether the array of outputs may have gaps.
    pub allow_sparse_nodes: bool,
    /// The size of a record.
    pub record_bytes: Option<u32>,
    /// The record's `SV_DispatchGrid`.
    pub dispatch_grid: Option<DispatchGridField>,
    /// The alignment of a record.
    pub record_alignment: Option<u32>,
}

/// The field of a record that says how many thread groups to launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DispatchGridField {
    /// Its offset in the record, in bytes. The part keeps the low 16 bits.
    pub offset: u32,
    /// The type of a component.
    pub component: ComponentType,
    /// The number of components, from 1 to 3.
    pub components: u32,
}

impl DispatchGridField {
    /// A field of `components` values, `offset` bytes into its record.
    pub fn new(offset: u32, component: ComponentType, components: u32) -> Self {
        Self { offset, component, components }
    }
}
