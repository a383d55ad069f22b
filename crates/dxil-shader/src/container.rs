//! Reads a shader from a container, and builds a container from a shader.

use dxil_container::signature::Signature;
use dxil_container::{
    Container, ContainerBuilder, DebugName, Digest, PartKind, Program, ShaderHash,
};
use dxil_core::ValidatorVersion;
use dxil_interface::{Error, Result};
use dxil_ir::{Context, bitcode, passes};
use dxil_rootsig::RootSignature;

use crate::debug_info::SourceHash;
use crate::metadata::MOVED_TO_PARTS;
use crate::programs::{default_debug_name, read_program, read_shader, same_program};
use crate::{EncodedShader, Reflection, Shader};

impl Shader {
    /// Reads a container: its module, and [what only its parts hold](Self::read_parts).
    ///
    /// The module is that of the `ILDB` part, so that edits keep their debug info. But if that is not the code
    /// that runs, as after a tool has patched the `DXIL` part alone, the `DXIL` part is read and the shader has
    /// no debug info. A container that is not [intact](Container::check_intact) can be read, but the shader
    /// cannot then be emitted.
    ///
    /// # Errors
    ///
    /// If it holds no DXIL, a part that is read is malformed, or as for [`from_module`](Self::from_module).
    pub fn from_container(cx: &Context, container: &Container<'_>) -> Result<Self> {
        let mut shader = EncodedShader::read(cx, read_program(cx, container)?)?;
        let mut kept = shader.reflection_held();
        if let Some(mut debug) = read_shader(cx, container, PartKind::ILDB)?
            && same_program(cx, debug.clone(), shader.clone())
        {
            // The debug module always has its reflection, so only the program shows what was chosen.
            if !kept.has_names {
                debug.set_reflection(Reflection::Stripped);
            }
            shader = debug;
        }
        let mut shader = shader.decode(cx);
        shader.take_parts(cx, container)?;
        kept.choice = shader.options.reflection;
        shader.kept_reflection = Some(kept);
        shader.origin = Some(container.check_intact().map(|()| container.digest()));
        Ok(shader)
    }

    /// The digest of the container that the shader was read from, if it was.
    ///
    /// # Errors
    ///
    /// If that container is not [intact](Container::check_intact).
    pub fn origin_digest(&self) -> Result<Option<Digest>> {
        Ok(self.origin.clone().transpose()?)
    }

    /// Notes that this shader has code of `source`, so that it is trusted no more than that: if `source` was not
    /// signed, this one is signed only once it is validated.
    ///
    /// # Errors
    ///
    /// If `source` was read from a container that is not [intact](Container::check_intact).
    pub fn inherit_origin(&mut self, source: &Self) -> Result<()> {
        if let Some(digest) = source.origin_digest()?.filter(|it| it.is_placeholder()) {
            self.origin.get_or_insert(Ok(digest));
        }
        Ok(())
    }

    /// Takes what a container holds beside its code, and a listing therefore lacks: the root signature, the
    /// subobjects, the names and annotations in `STAT`, the private data, the debug name and the compiler's
    /// version. Derived parts and unknown ones are skipped. A source hash is kept as long as the program
    /// is unchanged.
    ///
    /// The module should be the container's, or an edit of it: resources are
    /// [matched](dxil_resources::ResourceTable::restore_names) by their order or their bindings.
    ///
    /// # Errors
    ///
    /// If the container is not [intact](Container::check_intact), or a part that is read is malformed. The
    /// shader may then have some of the others.
    pub fn read_parts(&mut self, cx: &Context, container: &Container<'_>) -> Result<()> {
        container.check_intact()?;
        self.take_parts(cx, container)?;
        if let Some(program) = read_shader(cx, container, PartKind::DXIL)? {
            self.module.copy_attachment_kinds(&program.module);
            let mut kept = program.reflection_held();
            if !kept.has_names
                && self.options.reflection == Reflection::InProgram
                && container.part(PartKind::ILDB).is_some()
            {
                self.options.reflection = Reflection::Stripped;
            }
            kept.choice = self.options.reflection;
            self.kept_reflection = Some(kept);
        }
        Ok(())
    }

    fn take_parts(&mut self, cx: &Context, container: &Container<'_>) -> Result<()> {
        if let Some(reflection) = read_shader(cx, container, PartKind::STAT)? {
            self.restore_reflection(cx, reflection.into_inner());
            self.options.reflection = Reflection::Separate;
        }
        let root_signature = RootSignature::from_container(container);
        let root_signature =
            root_signature.map_err(|error| Error::from(error).within("part `RTS0`"))?;
        self.root_signature = root_signature.or(self.root_signature.take());
        if let Some(data) = container.runtime_data()?.filter(|data| !data.subobjects.is_empty()) {
            self.subobjects = data.subobjects;
        }
        self.private_data = container.private_data().map(<[u8]>::to_vec);
        let signatures = [PartKind::ISG1, PartKind::OSG1, PartKind::PSG1].into_iter();
        self.row_orders = signatures
            .filter_map(|kind| container.part(kind))
            .filter(|part| Signature::may_be_reordered(part.data()))
            .map(|part| (part.kind(), part.data().to_vec()))
            .collect();
        self.compiler_version = container.compiler_version()?;
        let hash = container.shader_hash()?;
        self.source_hash = match (hash, container.program()) {
            (Some(stated), Ok(program)) if stated.includes_source() => {
                Some(SourceHash { stated, program: ShaderHash::of_bitcode(program.bitcode()) })
            }
            _ => None,
        };
        // A name that was derived from the hash is not kept, so that it is derived again from the new hash.
        let has_debug_info = passes::has_debug_info(cx, &self.module);
        let derived = hash.filter(|_| has_debug_info).map(default_debug_name);
        let debug_name = container.debug_name()?.map(|name| name.as_str().to_owned());
        self.debug_name = debug_name.filter(|name| Some(name) != derived.as_ref());
        Ok(())
    }

    /// [Encodes](Self::encode) the shader, and builds its [container](EncodedShader::into_container). Nothing is
    /// derived: after an edit to the code or the resources, call [`complete`](Self::complete) first.
    ///
    /// # Errors
    ///
    /// As for those two.
    pub fn into_container(self, cx: &Context) -> Result<ContainerBuilder<'static>> {
        self.encode(cx)?.into_container(cx)
    }

    /// Builds the parts of a shader whose module has its metadata, like `SerializeDxilContainerForModule` in
    /// DXC's `DxilContainerAssembler.cpp`.
    pub(crate) fn build_parts(mut self, cx: &Context) -> Result<ContainerBuilder<'static>> {
        self.origin_digest()?;
        self.profile_prefix()?;
        let mut parts = ContainerBuilder::new();
        crate::derive::add_parts(cx, &self, &mut parts)?;
        if self.is_library() {
            if let Some(version) = &self.compiler_version
                && self.validator_version.at_least(ValidatorVersion::V1_8)
            {
                parts.set(PartKind::VERS, version.to_bytes()?);
            }
        } else if let Some(root_signature) = &self.root_signature {
            parts.set(PartKind::RTS0, root_signature.to_rts0()?);
        }
        for name in MOVED_TO_PARTS {
            // Only if it is there, since any edit drops the order of use lists.
            if self.module.named_metadata(name).is_some() {
                self.module.remove_named_metadata(name);
            }
        }

        // The debug module comes first, then reflection, and the program is what stripping leaves.
        let mut debug_module = None;
        if passes::has_debug_info(cx, &self.module) {
            passes::add_debug_info_version(cx, &mut self.module);
            let bitcode = debug_module.insert(bitcode::write(cx, &self.module)?);
            parts.set(PartKind::ILDB, self.program(bitcode)?);
            self.strip_debug_info(cx);
        }
        if self.options.reflection == Reflection::Separate {
            let module = self.reflection_module(cx)?;
            parts.set(PartKind::STAT, self.program(&bitcode::write(cx, &module)?)?);
        }
        if !self.ships_reflection() {
            self.strip_reflection(cx);
        }
        let bitcode = bitcode::write(cx, &self.module)?;
        let hash = self.hash(&bitcode, debug_module.as_deref());
        parts.set(PartKind::DXIL, self.program(&bitcode)?);
        if self.validator_version.at_least(ValidatorVersion::V1_5) {
            parts.set(PartKind::HASH, hash.to_bytes());
        }
        if let Some(name) =
            self.debug_name.or_else(|| debug_module.map(|_| default_debug_name(hash)))
            && self.validator_version.at_least(ValidatorVersion::V1_1)
        {
            parts.set(PartKind::ILDN, DebugName::new(&name).to_bytes()?);
        }
        if let Some(data) = self.private_data {
            parts.set(PartKind::PRIV, data);
        }
        Ok(parts)
    }

    /// A part that holds bitcode of this shader.
    pub(crate) fn program(&self, bitcode: &[u8]) -> Result<Vec<u8>> {
        Ok(Program::new(self.kind(), self.shader_model(), bitcode).to_bytes()?)
    }
}
