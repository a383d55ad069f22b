//! Compares our listings with DXC's. The conformance harness includes this file too.

/// The lines from `target` on, without the comments after instructions.
fn module_lines(listing: &str) -> impl Iterator<Item = &str> {
    let lines = listing.trim_end_matches(['\n', '\0']).lines();
    lines.skip_while(|line| !line.starts_with("target ")).map(|line| {
        let mut is_quoted = false;
        let starts_comment = |character| {
            is_quoted ^= character == '"';
            character == ';' && !is_quoted
        };
        let is_instruction = line.starts_with("  ") && !line.trim_start().starts_with(';');
        line.find(starts_comment)
            .filter(|_| is_instruction)
            .map_or(line, |at| line[..at].trim_end())
    })
}

/// The first line in which two listings differ, or that they have no module in them.
pub(crate) fn difference(ours: &str, expected: &str) -> Option<String> {
    let [ours, expected] = [ours, expected].map(|listing| Vec::from_iter(module_lines(listing)));
    if expected.is_empty() {
        return Some("the expected listing has no `target` line".into());
    }
    let at = (0..ours.len().max(expected.len())).find(|&at| ours.get(at) != expected.get(at))?;
    Some(format!("line {} is\n{:?}, and should be\n{:?}", at + 1, ours.get(at), expected.get(at)))
}
