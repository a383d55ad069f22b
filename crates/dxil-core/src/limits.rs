//! Every cap on input. What goes past one is refused with an error that names it.

/// The largest container, in bytes: the format's own cap of 2 GiB.
pub const MAX_CONTAINER_BYTES: usize = 1 << 31;

/// The most parts in a container. DXC writes about ten.
pub const MAX_PARTS: usize = 1 << 16;

/// How many times its own size a container part may take up once it is read.
///
/// Records share names and arrays through offsets, so a small part could describe a huge model.
pub const MAX_PART_EXPANSION: usize = 64;

/// The bytes that a part may take up once it is read, beyond [`MAX_PART_EXPANSION`].
pub const PART_EXPANSION_ALLOWANCE: usize = 4 << 20;

/// The most bytes of source files and arguments in a PDB or a shader, once they are decompressed.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;

/// The bytes after which a source line that is shown is truncated.
pub const MAX_SOURCE_LINE_BYTES: usize = 200;

/// How many times the size of its HLSL files the preprocessor may go through to find a root signature.
///
/// Each level of macros or of includes can double the text.
pub const MAX_MACRO_EXPANSION: usize = 16;

/// The bytes that the preprocessor may go through beyond [`MAX_MACRO_EXPANSION`].
pub const MAX_MACRO_GROWTH: usize = 4 << 20;

/// The most elements and ranges that the root signatures in a module's metadata may have in all.
///
/// A node that is shared counts each time that it is used.
pub const MAX_ROOT_SIGNATURE_NODES: usize = 1 << 18;

/// The most steps in checking a pipeline. Each shader takes one for every function, call and resource that it reaches, and
/// each pair of a global and a local root signature one for every range.
pub const MAX_PIPELINE_STEPS: usize = 1 << 22;

/// The largest file that the `dxil` command reads, in bytes.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// How deep types, constants, inline metadata, includes, calls of macros and the condition of an `#if` may nest.
pub const MAX_NESTING: u32 = 128;

/// The most nodes in a type, as a tree. A named struct counts as one.
pub const MAX_TYPE_SIZE: u32 = 1 << 16;

/// The most nodes in a constant, as a tree.
pub const MAX_CONSTANT_SIZE: u32 = 1 << 24;

/// The most types, constants, globals or metadata nodes in a module, and the most instructions or blocks
/// in a function.
pub const MAX_ENTITIES: usize = 1 << 24;

/// The most `annotateHandle` calls, casts and `getelementptr`s that are followed from a handle to its resource.
pub const MAX_HANDLE_STEPS: u32 = 32;

/// The most types that are looked at inside a resource's element, to find its width and its alignment.
pub const MAX_RESOURCE_ELEMENT_PARTS: u32 = 512;

/// The most bytes of a resource type's name that are searched for the sign of its element.
pub const MAX_RESOURCE_TYPE_NAME: usize = 128;

/// The most bytes that a shader's type annotations, or the layouts of its buffers, take up once they are read.
///
/// Each level of nested structs can double the number of members.
pub const MAX_REFLECTION_BYTES: usize = 128 << 20;

/// How many times their own size the records of entry points, resources and subobjects may take up once each
/// node that they share is copied.
pub const MAX_METADATA_EXPANSION: usize = 256;

/// The bytes that those records may take up, beyond [`MAX_METADATA_EXPANSION`].
pub const METADATA_EXPANSION_ALLOWANCE: usize = 4 << 20;

/// The most fields that the validator lays out in a module's constant buffers, with arrays of structs unrolled.
pub const MAX_CBUFFER_FIELDS: u32 = 1 << 22;

/// The bytes of findings after which the validator keeps no more. Each may repeat a long name.
pub const MAX_REPORT_BYTES: usize = 64 << 20;

/// The most metadata attachments on one instruction or function.
pub const MAX_ATTACHMENTS: usize = 256;

/// The most string attributes on one function or call. Many can share one list, and each searches it.
pub const MAX_TEXT_ATTRIBUTES: usize = 256;

/// The most intervals in a `!range`. Many can share one node, and each checks it.
pub const MAX_RANGE_INTERVALS: usize = 256;

/// The most components in the mask of a `shufflevector`. Many can share one mask, and each checks it.
pub const MAX_SHUFFLE_LANES: usize = 4096;

/// The largest bitcode that is read or written, in bytes.
pub const MAX_BITCODE_BYTES: usize = 1 << 28;

/// The fields that bitcode or text may describe, beyond one for each of its bits.
///
/// Abbreviations and shared lists let a few bits stand for many fields.
pub const FIELD_EXPANSION_ALLOWANCE: usize = 1 << 16;

/// The bytes that a module's listing may take for each operand, member and byte of a name that it holds.
///
/// Text repeats a shared type, constant or name in full at every use.
pub const MAX_LISTING_EXPANSION: usize = 256;

/// The bytes that a listing may take beyond [`MAX_LISTING_EXPANSION`].
pub const LISTING_ALLOWANCE: usize = 32 << 20;

/// The bytes after which one type, constant, node or instruction that is printed alone is cut short.
pub const MAX_PIECE_BYTES: usize = 1 << 16;

/// How many instructions are looked at to find the array that a pointer or an index leads into.
pub const MAX_INDEX_STEPS: u32 = 64;

/// How many scopes of debug info are followed to find a variable's function.
pub const MAX_SCOPE_STEPS: usize = 1024;

/// How many instructions inlining may add to a module, and likewise the scalarization of aggregates, or of vector ops,
/// and how many loads and table entries specializing may make.
///
/// Each level of calls can double the code.
pub const MAX_CODE_GROWTH: usize = 1 << 22;

/// The most values of variables in a function's debug info. Inlining, unrolling and scalarization multiply them.
pub const MAX_DEBUG_RECORDS: usize = 1 << 22;

/// The most scalars in a value that is loaded, stored or computed as a whole. Each takes an instruction.
pub const MAX_VALUE_PARTS: usize = 1 << 18;

/// The steps through dominators, for each instruction of a function, that view-ID analysis spends on finding
/// which branches choose the constants of phis. Beyond that it counts every branch that leads to them.
pub const MAX_PHI_STEPS_PER_INST: usize = 256;

/// The most operator characters, brackets and `else`s in one chain of WGSL. naga recurses on each.
pub const MAX_WGSL_DEPTH: u32 = 4096;

/// The most operator characters, brackets and separators in a WGSL function: about 25,000 short statements.
///
/// naga's parser takes quadratic time in a function's length.
pub const MAX_WGSL_FUNCTION_LENGTH: usize = 1 << 17;

/// The most of those in all of a WGSL module's declarations that are not functions, for the same reason.
pub const MAX_WGSL_GLOBALS_LENGTH: usize = 1 << 18;

/// The most functions in a WGSL module. naga's parser takes quadratic time in their number.
pub const MAX_WGSL_FUNCTIONS: usize = 1 << 15;

/// How often a WGSL module is parsed again, to work round naga's folding of constants.
///
/// That takes one parse for each constant vector of `bool` that is built from another vector with no type given.
pub const MAX_WGSL_REPARSES: usize = 256;

/// How deep the selections, loops and calls of a SPIR-V module may nest, taken together.
pub const MAX_SPIRV_DEPTH: usize = 4096;

/// The most scalars in a SPIR-V entry point's inputs and outputs together, or in one ray payload.
pub const MAX_SPIRV_INTERFACE_SCALARS: u64 = 4096;

/// The most steps and scalars that the executor decodes a shader into. A vector takes one for each component.
pub const MAX_RUN_CODE: usize = 1 << 24;

/// The most values of variables that the executor keeps from breakpoints until they are taken.
pub const MAX_STOP_VALUES: usize = 1 << 22;

/// The most bytes that the executor gives to a texture or a buffer of a job, and to the values and variables of one thread group.
pub const MAX_RUN_BYTES: usize = 1 << 31;
