//! The names that DXIL reserves in a module. Metadata names are given without the `!`.
//!
//! DXC defines most of them in `lib/DXIL/DxilMetadataHelper.cpp`. The names of single ops and of their struct
//! types are in the tables of `dxil-ops`.

/// What every reserved name starts with.
pub const PREFIX: &str = "dx.";
/// What the declaration of an op starts with.
pub const OP_PREFIX: &str = "dx.op.";
/// What the struct types of ops start with.
pub const TYPE_PREFIX: &str = "dx.types.";
/// What the types of linear algebra matrices start with.
pub const MATRIX_TYPE_PREFIX: &str = "dx.types.LinAlgMatrix";

/// Named metadata: the compiler that made the module.
pub const IDENT: &str = "llvm.ident";
/// Named metadata: LLVM's module flags.
pub const MODULE_FLAGS: &str = "llvm.module.flags";
/// Named metadata: the compile units of debug info.
pub const COMPILE_UNITS: &str = "llvm.dbg.cu";
/// Named metadata: the DXIL version.
pub const VERSION: &str = "dx.version";
/// Named metadata: the validator version.
pub const VALIDATOR_VERSION: &str = "dx.valver";
/// Named metadata: the profile.
pub const SHADER_MODEL: &str = "dx.shaderModel";
/// Named metadata: the options that a library passes on to the linker.
pub const INTERMEDIATE_OPTIONS: &str = "dx.intermediateOptions";
/// Named metadata: the resource table.
pub const RESOURCES: &str = "dx.resources";
/// Named metadata: source-level information about structs and functions.
pub const TYPE_ANNOTATIONS: &str = "dx.typeAnnotations";
/// Named metadata: which outputs depend on the view and on each input.
pub const VIEW_ID_STATE: &str = "dx.viewIdState";
/// Named metadata: the access qualifiers of ray payloads.
pub const PAYLOAD_ANNOTATIONS: &str = "dx.dxrPayloadAnnotations";
/// Named metadata: the entry points.
pub const ENTRY_POINTS: &str = "dx.entryPoints";
/// Named metadata: the target-specific types.
pub const TARGET_TYPES: &str = "dx.targetTypes";
/// Named metadata: a library's ray tracing subobjects, which a container moves to `RDAT`.
pub const SUBOBJECTS: &str = "dx.subobjects";
/// Named metadata: a serialized root signature, which a container moves to `RTS0`.
pub const ROOT_SIGNATURE: &str = "dx.rootSignature";
/// Named metadata: root signatures in Clang's form.
pub const ROOT_SIGNATURE_LIST: &str = "dx.rootsignatures";
/// Named metadata of the `STAT` part: instruction counts.
pub const COUNTERS: &str = "dx.counters";
/// Named metadata of the `ILDB` part: what the sources and the compiler's arguments start with.
pub const SOURCE_PREFIX: &str = "dx.source.";
/// Named metadata of the `ILDB` part: the name and the text of each source file.
pub const SOURCE_CONTENTS: &str = "dx.source.contents";
/// Named metadata of the `ILDB` part: the macros that were defined for the compiler.
pub const SOURCE_DEFINES: &str = "dx.source.defines";
/// Named metadata of the `ILDB` part: the name of the main source file.
pub const SOURCE_MAIN_FILE_NAME: &str = "dx.source.mainFileName";
/// Named metadata of the `ILDB` part: the compiler's arguments.
pub const SOURCE_ARGS: &str = "dx.source.args";
/// Named metadata of the `ILDB` part: the bindings that were given to the compiler in a table.
pub const BINDING_TABLE: &str = "dx.binding.table";

/// The attachment that marks an operation as `precise`.
pub const PRECISE: &str = "dx.precise";
/// The attachment that marks the address of a resource in a library as non-uniform.
pub const NON_UNIFORM: &str = "dx.nonuniform";
/// The attachment that holds `[branch]`, `[flatten]` and similar attributes.
pub const CONTROL_FLOW_HINTS: &str = "dx.controlflow.hints";

/// The attachment that says where the elements of a flat array are in a variable of the source.
pub const VARIABLE_LAYOUT: &str = "dx.dbg.varlayout";

/// The variable that a statement with no code loads from, so that a debugger can stop there.
pub const NOTHING: &str = "dx.nothing.a";
/// What the name starts with of a local variable in debug info that stands for a private global.
pub const GLOBAL_MIRROR_PREFIX: &str = "global.";

/// The kinds of attachment that DXIL keeps from LLVM.
pub const LLVM_ATTACHMENTS: [&str; 5] = ["llvm.loop", "tbaa", "range", "noalias", "alias.scope"];
