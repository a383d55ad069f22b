//! Seeded random modules that pass `verify`, with every kind of type, constant, instruction, attribute and
//! metadata. They are made as text, as only the readers can give a module all that a file may hold.
//!
//! The conformance harness includes this module too, so it depends on nothing but `fastrand`.

mod code;
mod metadata;
mod values;

use fastrand::Rng;

use self::values::Type;

/// Who must be able to read the text as it stands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Ours,
    /// LLVM folds most constant expressions, wants a struct defined before its constants, and has a kind of
    /// node for each field of debug info.
    Llvm,
}

const LINKAGES: &str = "|private|internal|weak|weak_odr|linkonce|linkonce_odr|available_externally";
const CONVENTIONS: &str = "|||fastcc|coldcc|cc 11|spir_func|x86_stdcallcc|cc300";
const FUNCTION_ATTRIBUTES: &str = "alwaysinline|argmemonly|cold|convergent|inlinehint|jumptable|minsize|naked|\
    nobuiltin|noduplicate|noimplicitfloat|noinline|nonlazybind|noredzone|noreturn|nounwind|optnone|optsize|\
    readnone|readonly|returns_twice|ssp|sspreq|sspstrong|safestack|sanitize_address|sanitize_thread|\
    sanitize_memory|uwtable|\"key\"|\"fp32-denorm-mode\"=\"any\"";
const RESULT_ATTRIBUTES: &str = "inreg|noalias|nonnull|signext|zeroext|dereferenceable(16)";
const PARAM_ATTRIBUTES: &str = "align 8|byval|inalloca|inreg|nest|noalias|nocapture|nonnull|readnone|readonly|\
    returned|signext|zeroext|dereferenceable(4)|dereferenceable_or_null(4294967296)";
const GROUPS: usize = 3;

struct Generator<'a> {
    rng: &'a mut Rng,
    dialect: Dialect,
    structs: Vec<values::Struct>,
    /// The name of each global, and its type, which is a pointer.
    globals: Vec<(String, Type)>,
    node_count: usize,
    names: usize,
}

/// The text of a random module.
pub(crate) fn text(rng: &mut Rng, dialect: Dialect) -> String {
    let node_count = rng.usize(metadata::FIXED_NODES..30);
    let (structs, globals) = Default::default();
    Generator { rng, dialect, structs, globals, node_count, names: 0 }.module()
}

impl Generator<'_> {
    fn module(&mut self) -> String {
        let mut items = self.struct_definitions();
        let first_to_shuffle = if self.dialect == Dialect::Llvm { items.len() } else { 0 };
        items.push("target datalayout = \"e-m:e-p:32:32-i64:64-n8:16:32:64\"".into());
        items.push("target triple = \"dxil-ms-dx\"".into());
        items.push(
            "$shared = comdat ".to_owned()
                + self.choose("any|exactmatch|largest|noduplicates|samesize"),
        );
        items.push("declare void @llvm.note(metadata, metadata)".into());
        for number in 0..GROUPS {
            let extra = self.choose("nounwind|nounwind alignstack=16");
            items.push(format!(
                "attributes #{number} = {{ {} {extra} }}",
                self.some(FUNCTION_ATTRIBUTES)
            ));
        }

        let (variables, mut numbers) = (self.rng.usize(1..5), 0..);
        for position in 0..variables + self.rng.usize(2..6) {
            let name = self.name();
            // LLVM loses the address space of a variable with no name that is used before it is defined.
            let has_space = self.rng.bool() && (name.is_some() || self.dialect == Dialect::Ours);
            let name = name.unwrap_or_else(|| numbers.next().unwrap().to_string());
            let ty = match position < variables {
                true => self.data_type(3).pointer(if has_space { 3 } else { 0 }),
                false => self.function_type(2).pointer(0),
            };
            self.globals.push((format!("@{name}"), ty));
        }
        // Globals with no name must be defined in the order of their numbers.
        let globals = self.globals.clone().into_iter().map(|(name, ty)| self.global(&name, &ty));
        items.push(globals.collect::<Vec<_>>().join("\n"));
        items.extend(self.metadata_definitions());
        self.rng.shuffle(&mut items[first_to_shuffle..]);
        items.join("\n")
    }

    /// One of the choices between bars.
    fn choose(&mut self, choices: &'static str) -> &'static str {
        self.rng.choice(choices.split('|').collect::<Vec<_>>()).unwrap()
    }

    /// A few of the choices between bars.
    fn some(&mut self, choices: &'static str) -> String {
        let choices: Vec<_> = choices.split('|').collect();
        let count = self.rng.usize(0..4);
        self.rng.choose_multiple(choices, count).join(" ")
    }

    fn maybe(&mut self, text: &'static str) -> &'static str {
        if self.rng.u8(0..4) == 0 { text } else { "" }
    }

    /// A few items between commas.
    fn list(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> String) -> String {
        (0..self.rng.usize(0..=most)).map(|_| item(self)).collect::<Vec<_>>().join(", ")
    }

    /// Any bytes but NUL, between quotes.
    fn string(&mut self) -> String {
        let byte = |rng: &mut Rng| match rng.bool() {
            true => rng.alphanumeric().to_string(),
            false => format!("\\{:02x}", rng.u8(1..)),
        };
        format!("\"{}\"", (0..self.rng.usize(0..6)).map(|_| byte(self.rng)).collect::<String>())
    }

    /// A name that no other has, or none.
    fn name(&mut self) -> Option<String> {
        self.names += 1;
        match self.rng.u8(0..5) {
            0 | 1 => None,
            2 => Some(self.string().replacen('"', &format!("\"{}_", self.names), 1)),
            _ => Some(format!("{}{}", self.choose("x|a.b_|-|$|.|i|true"), self.names)),
        }
    }

    fn alignment(&mut self, separator: &str) -> String {
        match self.rng.bool() {
            true => format!("{separator}align {}", 1u32 << self.rng.u8(0..=29)),
            false => String::new(),
        }
    }

    fn global(&mut self, name: &str, pointer: &Type) -> String {
        let Type::Pointer(ty, space) = pointer else { unreachable!() };
        let is_defined = self.rng.u8(0..4) != 0;
        let linkage = match (is_defined, &**ty) {
            (false, _) => self.choose("external|extern_weak"),
            (true, Type::Array(..)) if self.rng.bool() => self.choose("appending|common"),
            (true, _) => self.choose(LINKAGES),
        };
        let visibility = match linkage {
            "private" | "internal" => String::new(),
            _ => format!(
                "{} {}",
                self.choose("|||hidden|protected"),
                self.choose("|||dllimport|dllexport")
            ),
        };
        let unnamed_addr = self.maybe("unnamed_addr");
        let separator = if matches!(**ty, Type::Function(..)) { " " } else { ", " };
        let placement = [self.maybe("section \"a b\""), self.maybe("comdat($shared)")];
        let placement =
            placement.iter().filter(|it| !it.is_empty()).map(|it| format!("{separator}{it}"));
        let placement = placement.collect::<String>() + &self.alignment(separator);

        if let Type::Function(result, params, variadic) = &**ty {
            let keyword = if is_defined { "define" } else { "declare" };
            let (convention, attributes) = (self.choose(CONVENTIONS), self.some(RESULT_ATTRIBUTES));
            let (names, body) = match is_defined {
                true => self.body(result, params, *variadic),
                false => (vec![String::new(); params.len()], String::new()),
            };
            let mut params: Vec<_> = (params.iter().zip(names))
                .map(|(ty, name)| format!("{ty} {} {name}", self.some(PARAM_ATTRIBUTES)))
                .collect();
            if let Some(first) = params.first_mut().filter(|_| **result == Type::Keyword("void")) {
                *first = first.replacen(" nocapture ", " sret ", 1);
            }
            params.extend(variadic.then(|| "...".to_owned()));
            let (params, whole) = (params.join(", "), self.function_attributes());
            return format!(
                "{keyword} {linkage} {visibility} {convention} {attributes} {result} {name}({params}) \
                 {unnamed_addr} {whole}{placement} {body}"
            );
        }
        let thread_local = self.choose(
            "||||thread_local|thread_local(localdynamic)|thread_local(initialexec)|thread_local(localexec)",
        );
        let (external, keyword) =
            (self.maybe("externally_initialized"), self.choose("global|constant"));
        let initializer = if is_defined { self.constant(ty, 3) } else { String::new() };
        format!(
            "{name} = {linkage} {visibility} {thread_local} {unnamed_addr} addrspace({space}) {external} \
             {keyword} {ty} {initializer}{placement}"
        )
    }

    fn function_attributes(&mut self) -> String {
        match self.rng.u8(0..3) {
            0 => String::new(),
            1 => format!("#{}", self.rng.usize(0..GROUPS)),
            _ => self.some(FUNCTION_ATTRIBUTES),
        }
    }
}
