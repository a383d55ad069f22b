//! The properties of a work graph node.

use dxil_core::{NodeIoFlags, NodeLaunchType};
use dxil_ir::Metadata;

use crate::node_io::Declared;
use crate::{DispatchGridField, NodeId, WaveSize};

/// The properties of a node of a work graph, from shader model 6.8.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// How it turns records into threads.
    pub launch: NodeLaunchType,
    /// The size of a thread group.
    pub num_threads: [u32; 3],
    /// The wave sizes that it asks for.
    pub wave_size: Option<WaveSize>,
    /// Whether the application can send it records.
    pub is_program_entry: bool,
    /// Its name in the graph. `Shader::add_entry` gives one that has none its own name.
    pub id: Option<NodeId>,
    /// Its entry in the table of local root arguments.
    pub local_root_arguments_index: Option<u32>,
    /// The node whose input it also receives.
    pub shares_input_of: Option<NodeId>,
    /// The thread groups that each record launches.
    pub dispatch_grid: Option<[u32; 3]>,
    /// The most thread groups that a record may ask for.
    pub max_dispatch_grid: Option<[u32; 3]>,
    /// How deep it may send records to itself.
    pub max_recursion_depth: u32,
    /// What it receives: one kind of record at most.
    pub inputs: Vec<NodeIo>,
    /// What it sends.
    pub outputs: Vec<NodeIo>,
}

impl Node {
    fn new(launch: NodeLaunchType, num_threads: [u32; 3]) -> Self {
        Self { launch, num_threads, ..Self::default() }
    }

    /// A node that launches the same grid of thread groups for each record.
    pub fn broadcasting(num_threads: [u32; 3], dispatch_grid: [u32; 3]) -> Self {
        Self {
            dispatch_grid: Some(dispatch_grid),
            ..Self::new(NodeLaunchType::BROADCASTING, num_threads)
        }
    }

    /// A node that launches the grid that each record asks for, up to `max_grid`.
    pub fn broadcasting_up_to(num_threads: [u32; 3], max_grid: [u32; 3]) -> Self {
        Self {
            max_dispatch_grid: Some(max_grid),
            ..Self::new(NodeLaunchType::BROADCASTING, num_threads)
        }
    }

    /// A node that launches one thread group for several records.
    pub fn coalescing(num_threads: [u32; 3]) -> Self {
        Self::new(NodeLaunchType::COALESCING, num_threads)
    }

    /// A node that launches one thread for each record.
    pub fn thread() -> Self {
        Self::new(NodeLaunchType::THREAD, [1; 3])
    }

    /// As a node that the application can send records to, or not.
    #[must_use]
    pub fn with_program_entry(self, is_program_entry: bool) -> Self {
        Self { is_program_entry, ..self }
    }

    /// With the wave sizes that it needs.
    #[must_use]
    pub fn with_wave_size(self, wave_size: WaveSize) -> Self {
        Self { wave_size: Some(wave_size), ..self }
    }
}

/// An input or an output of a [`Node`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeIo {
    /// Its kind.
    pub flags: NodeIoFlags,
    /// The layout of its records, if they hold data.
    pub record: Option<NodeRecord>,
    /// The most records that a thread group receives or sends; 0 where that is not stated.
    pub max_records: u32,
    /// The position of the output whose budget of records this output shares.
    pub max_records_shared_with: Option<u32>,
    /// The node that receives this output's records.
    pub output_id: Option<NodeId>,
    /// The nodes in an array of outputs: 0 for no array, `u32::MAX` for an unbounded one.
    pub array_size: u32,
    /// Whether the array may have gaps.
    pub allow_sparse_nodes: bool,
    /// The tags that this release does not know, with their values.
    pub other_properties: Vec<(u32, Metadata)>,
    pub(crate) declared: Declared,
}

/// The layout of the records of a [`NodeIo`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeRecord {
    /// The size in bytes.
    pub size: u32,
    /// The alignment in bytes; 0 where that is not stated.
    pub alignment: u32,
    /// The field that is `SV_DispatchGrid`.
    pub dispatch_grid: Option<DispatchGridField>,
    /// The tags that this release does not know, with their values.
    pub other_properties: Vec<(u32, Metadata)>,
}
