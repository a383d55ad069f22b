//! Printing names that came from a shader.

use std::fmt::{self, Write};

/// Displays a name with control characters and invalid UTF-8 as `\XX`, so that it stays plain text.
///
/// Names in a shader are any bytes, and may hold a terminal's escape codes.
///
/// ```
/// assert_eq!(dxil_core::Escaped(b"tint\x1b").to_string(), r"tint\1B");
/// ```
#[derive(Clone, Copy, Debug)]
#[expect(clippy::exhaustive_structs, reason = "it only wraps")]
pub struct Escaped<T>(pub T);

impl<T: AsRef<[u8]>> fmt::Display for Escaped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        escape(self.0.as_ref(), f)
    }
}

/// Not generic, so that a binary holds one copy.
fn escape(name: &[u8], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if let Ok(text) = str::from_utf8(name)
        && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
    {
        return f.pad(text);
    }
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() {
                for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                    write!(text, "\\{byte:02X}")?;
                }
            } else {
                text.push(c);
            }
        }
        for byte in chunk.invalid() {
            write!(text, "\\{byte:02X}")?;
        }
    }
    f.pad(&text)
}

#[cfg(test)]
mod tests {
    use super::Escaped;

    #[test]
    fn keeps_letters_and_escapes_controls_and_stray_bytes() {
        assert_eq!(Escaped("größe\x1b[0m\u{9b}").to_string(), "größe\\1B[0m\\C2\\9B");
        assert_eq!(Escaped(b"a\xffb").to_string(), "a\\FFb");
    }
}
