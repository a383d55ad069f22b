//! The manual's links lead somewhere, and none of its code goes uncompiled.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// The page that quotes an example, where the others have doctests.
const GUIDE: &str = "docs/writing-a-back-end.md";
const GUIDE_EXAMPLE: &str = "crates/dxil/examples/paint/main.rs";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

fn docs() -> impl Iterator<Item = String> {
    let files = fs::read_dir(root().join("docs")).unwrap();
    files.map(|file| format!("docs/{}", file.unwrap().file_name().display()))
}

#[derive(Default)]
struct Page {
    links: Vec<String>,
    anchors: Vec<String>,
    rust_blocks: Vec<String>,
}

impl Page {
    fn read(path: impl AsRef<Path>) -> Self {
        let (mut page, mut text, source) = (Self::default(), String::new(), read(path));
        let mut is_rust = false;
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. }) => page.links.push(dest_url.into_string()),
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                    is_rust = language.starts_with("rust");
                    text.clear();
                }
                Event::Text(more) | Event::Code(more) => text += &more,
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) if is_rust => page.rust_blocks.push(text.clone()),
                _ => {}
            }
        }
        page
    }
}

fn anchor(heading: &str) -> String {
    let kept = heading.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
    kept.to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in docs().chain(["README.md".into(), "testdata/README.md".into()]) {
        for link in Page::read(&page).links.iter().filter(|link| !link.starts_with("https://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let here = Path::new(&page);
            let target = if file.is_empty() { here.into() } else { here.with_file_name(file) };
            assert!(root().join(&target).exists(), "{page}: {link}");
            let has_heading = || Page::read(&target).anchors.iter().any(|it| it == heading);
            assert!(heading.is_empty() || has_heading(), "{page}: {link}");
        }
    }
}

#[test]
fn the_readme_lists_every_page() {
    let links = Page::read("README.md").links;
    for page in docs() {
        assert!(links.contains(&page), "{page}");
    }
}

#[test]
fn every_page_with_code_is_compiled() {
    for page in docs().filter(|page| page != GUIDE && !Page::read(page).rust_blocks.is_empty()) {
        assert!(manual::PAGES.contains(&page.as_str()), "list {page} in src/lib.rs");
    }
}

#[test]
fn the_guide_quotes_its_example() {
    let unindented = |code: &str| Vec::from_iter(code.lines().map(str::trim)).join("\n");
    let (example, blocks) = (unindented(&read(GUIDE_EXAMPLE)), Page::read(GUIDE).rust_blocks);
    assert!(!blocks.is_empty());
    for block in &blocks {
        assert!(example.contains(&unindented(block)), "{block}");
    }
}

#[test]
fn the_wgpu_page_quotes_the_adapter_that_is_tested() {
    let tested = read("xtask/d3d12/src/full_adapter.rs").replace("pub(crate) ", "");
    let code = &tested[tested.find("use wgpu::hal").unwrap()..];
    assert!(read("docs/wgpu.md").contains(code));
}
