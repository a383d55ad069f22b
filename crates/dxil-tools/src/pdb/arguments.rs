//! DXC's arguments, in the one spelling that its PDB reader gives them. `HLSLOptions.td` lists the options.

/// The options whose value may be joined to them, as in `-DX=1`.
#[rustfmt::skip]
const JOINABLE: [&str; 20] = [
    "D", "E", "I", "T", "Fc", "Fd", "Fe", "Fh", "Fi", "Fo", "MF", "Vn", "denorm", "import-binding-table",
    "force-rootsig-ver", "force_rootsig_ver", "getprivate", "setprivate", "setrootsignature", "verifyrootsignature",
];

/// The other options that take a path, which must not be mistaken for an option with a slash.
const WITH_PATH: [&str; 4] = ["Fre", "Frs", "Fsh", "external"];

/// Starts each option with a dash, and parts it from its value.
pub(super) fn normalize(arguments: Vec<String>) -> Vec<String> {
    let mut normal = Vec::with_capacity(arguments.len());
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let Some(option) = argument.strip_prefix(['-', '/']) else {
            normal.push(argument);
            continue;
        };
        let name = JOINABLE.into_iter().find(|name| option.starts_with(name)).unwrap_or(option);
        normal.push(format!("-{name}"));
        if name != option {
            normal.push(option[name.len()..].to_owned());
        } else if JOINABLE.contains(&name) || WITH_PATH.contains(&name) {
            normal.extend(arguments.next().filter(|value| !value.is_empty()));
        }
    }
    normal
}

/// The values of an option, among normalized arguments.
pub(super) fn values<'a>(arguments: &'a [String], option: &str) -> impl Iterator<Item = &'a str> {
    arguments.windows(2).filter(move |pair| pair[0] == option).map(|pair| pair[1].as_str())
}
