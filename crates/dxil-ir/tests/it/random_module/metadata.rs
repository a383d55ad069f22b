//! Random metadata: a graph of tuples and debug nodes in which any node may refer to any, itself included.

use super::{Dialect, Generator};

/// `!0` is a scope for locations, and `!1` the flag without which LLVM drops debug info.
pub(super) const FIXED_NODES: usize = 2;

/// Each kind of debug node, and its fields as `name:form`. One that ends in `!` must be given.
const DEBUG_NODES: &[&str] = &[
    "DILocation line:u column:h scope:n! inlinedAt:n",
    "GenericDINode tag:t! header:s operands:l",
    "DISubrange count:c! lowerBound:i",
    "DIEnumerator name:s! value:i!",
    "DIBasicType tag:t name:s size:w align:w encoding:e",
    "DIFile filename:s! directory:s!",
    "DIDerivedType tag:t! name:s scope:m file:n line:u baseType:m! size:w align:w offset:w flags:f extraData:m",
    "DICompositeType tag:t! name:s scope:m file:n line:u baseType:m size:w align:w offset:w flags:f elements:n \
     runtimeLang:g vtableHolder:m templateParams:n identifier:s",
    "DISubroutineType flags:f types:m!",
    "DICompileUnit language:g! file:n! producer:s isOptimized:b flags:s runtimeVersion:u splitDebugFilename:s \
     emissionKind:u enums:n retainedTypes:n subprograms:n globals:n imports:n dwoId:u",
    "DISubprogram name:s linkageName:s scope:m file:n line:u type:n isLocal:b isDefinition:b scopeLine:u \
     containingType:m virtuality:v virtualIndex:u flags:f isOptimized:b function:k templateParams:n \
     declaration:n variables:n",
    "DILexicalBlock scope:n! file:n line:u column:h",
    "DILexicalBlockFile scope:n! file:n discriminator:u!",
    "DINamespace name:s scope:m! file:n line:u",
    "DITemplateTypeParameter name:s type:m!",
    "DITemplateValueParameter tag:t name:s type:m value:m!",
    "DIGlobalVariable name:x! linkageName:s scope:m file:n line:u type:m isLocal:b isDefinition:b variable:k \
     declaration:n",
    "DILocalVariable tag:t! name:s arg:h scope:n! file:n line:u type:m flags:f",
    "DIObjCProperty name:s file:n line:u attributes:u type:n",
    "DIImportedEntity tag:t! name:s scope:m! entity:m line:u",
    "DIModule scope:m! name:s! configMacros:s includePath:s isysroot:s",
];

impl Generator<'_> {
    pub(super) fn metadata_definitions(&mut self) -> Vec<String> {
        let mut items = vec![
            "!0 = distinct !DISubprogram(name: \"scope\")".into(),
            "!1 = !{i32 2, !\"Debug Info Version\", i32 3}".into(),
            "!llvm.module.flags = !{!1}".into(),
            "!llvm.dbg.cu = !{}".into(),
        ];
        for number in FIXED_NODES..self.node_count {
            let (distinct, node) = (self.maybe("distinct"), self.node(2));
            // LLVM merges a loop with an earlier node that is spelled alike, before it sees the loop.
            let may_merge = self.dialect == Dialect::Llvm && node == format!("!{{!{number}}}");
            items.push(format!(
                "!{number} = {} {node}",
                if may_merge { "distinct" } else { distinct }
            ));
        }
        if self.dialect == Dialect::Llvm {
            // LLVM does not list a struct that only a location leads to.
            let nulls = Vec::from_iter(self.structs.iter().map(|it| format!("%{}* null", it.name)));
            items.push(format!("!structs = !{{!800}} !800 = !{{{}}}", nulls.join(", ")));
        }
        for name in ["roots", "roots", "\\31\\20odd$name"] {
            items.push(format!("!{name} = !{{{}}}", self.list(4, Self::node_number)));
        }
        items
    }

    fn node_number(&mut self) -> String {
        format!("!{}", self.rng.usize(0..self.node_count))
    }

    fn node(&mut self, depth: u32) -> String {
        match self.rng.u8(0..8) {
            0..3 => format!("!{{{}}}", self.list(4, |this| this.metadata(depth))),
            3 => {
                let operation = |this: &mut Self| {
                    this.choose("DW_OP_deref|DW_OP_plus, 4|DW_OP_bit_piece, 0, 32|7").into()
                };
                format!("!DIExpression({})", self.list(3, operation))
            }
            _ => {
                let mut words = self.rng.choice(DEBUG_NODES).unwrap().split(' ');
                let kind = words.next().unwrap();
                let mut fields: Vec<_> =
                    words.filter_map(|field| self.field(field, depth)).collect();
                self.rng.shuffle(&mut fields);
                format!("!{kind}({})", fields.join(", "))
            }
        }
    }

    fn field(&mut self, field: &str, depth: u32) -> Option<String> {
        let (name, form) =
            field.split_once(':').filter(|_| field.ends_with('!') || self.rng.bool())?;
        let shift = self.rng.u32(0..64);
        let value = match form.trim_end_matches('!') {
            "h" => (self.rng.u16(..) >> (shift / 4)).to_string(),
            "u" => (self.rng.u32(..) >> (shift / 2)).to_string(),
            "w" => (self.rng.u64(..) >> shift).to_string(),
            "i" => (self.rng.i64(..) >> shift).to_string(),
            "c" => self.rng.i64(-1..9).to_string(),
            "b" => self.rng.bool().to_string(),
            "t" => self.choose("DW_TAG_member|DW_TAG_base_type|DW_TAG_auto_variable|DW_TAG_arg_variable|0|30000").into(),
            "e" => self.choose("DW_ATE_float|DW_ATE_UTF|200").into(),
            "g" => self.choose("DW_LANG_C_plus_plus|DW_LANG_Rust|999").into(),
            "v" => self.choose("DW_VIRTUALITY_virtual|DW_VIRTUALITY_pure_virtual|0").into(),
            "f" => self.choose("DIFlagPublic|DIFlagPrivate|0|65536").to_owned() + self.maybe(" | DIFlagVector | 2"),
            "s" => self.string(),
            "k" => self.global_operand(),
            "x" => "\"name\"".into(),
            "n" | "m" if self.dialect == Dialect::Llvm => self.fitting_node(name, depth),
"n" => self.node_number(),
            "l" => format!("{{{}}}", self.list(3, |this| this.metadata(depth))),
            _ => self.metadata(depth),
        };
        Some(format!("{name}: {value}"))
    }

    /// The kind of node that LLVM expects in a field.
    fn fitting_node(&mut self, field: &str, depth: u32) -> String {
        match field {
            "scope" => "!0".into(),
            "file" => format!("!DIFile(filename: {}, directory: \"\")", self.string()),
            "inlinedAt" => "!DILocation(scope: !0)".into(),
            "value" | "extraData" => self.metadata(depth),
            "baseType" | "vtableHolder" | "containingType" => {
                self.choose("null|!\"id\"|!DIBasicType()").into()
            }
            _ if field.ends_with('s') => format!("!{{{}}}", self.list(3, Self::node_number)),
            _ => "null".into(),
        }
    }

    fn metadata(&mut self, depth: u32) -> String {
        match self.rng.u8(0..8) {
            0 => "null".into(),
            1 => format!("!{}", self.string()),
            2 => {
                let ty = self.data_type(1);
                self.typed_constant(&ty, 2)
            }
            3 => self.global_operand(),
            4 if depth > 0 => self.node(depth - 1),
            _ => self.node_number(),
        }
    }

    fn global_operand(&mut self) -> String {
        let (name, ty) = self.any_global();
        format!("{ty} {name}")
    }

    pub(super) fn metadata_argument(&mut self) -> String {
        let text = self.metadata(1);
        // LLVM takes some debug nodes with an empty name for the empty tuple, when they are arguments.
        if text == "null" || self.dialect == Dialect::Llvm { format!("!{{{text}}}") } else { text }
    }

    pub(super) fn location(&mut self) -> String {
        if self.rng.u8(0..3) != 0 {
            return String::new();
        }
        let inlined = self.maybe(", inlinedAt: !DILocation(line: 9, scope: !0)");
        format!(
            ", !dbg !DILocation(line: {}, column: {}, scope: !0{inlined})",
            self.rng.u8(0..3),
            self.rng.u8(0..3)
        )
    }

    pub(super) fn attachments(&mut self, separator: &str) -> String {
        let count = self.rng.usize(0..12).saturating_sub(8);
        let attach = |_| {
            format!(
                "{separator}!{} {}",
                self.choose("dx.precise|range|prof|a\\20b|z"),
                self.node_number()
            )
        };
        (0..count).map(attach).collect()
    }
}
