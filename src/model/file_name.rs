//! The one way in which mail's text becomes the name of a file that people are handed.

use unicode_normalization::UnicodeNormalization;

use super::ScreenText;

/// `name` as one part of a path on Linux, macOS and Windows, of at most `longest` bytes and one more.
pub fn safe_file_name(name: &str, longest: usize) -> String {
    let is_unfit = |letter: char| "<>:\"/\\|?*".contains(letter) || ScreenText::is_unsafe(letter);
    let name: String = name.trim().nfc().map(|letter| if is_unfit(letter) { '_' } else { letter }).collect();
    let name =
        name[..name.floor_char_boundary(longest)].trim_end_matches(|end: char| end == '.' || end.is_whitespace());
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port = ["COM", "LPT"]
        .iter()
        .filter_map(|port| stem.strip_prefix(port))
        .any(|number| number.chars().count() == 1 && number.starts_with(char::is_numeric));
    let is_device = is_port || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str());
    // A leading dot would hide it, and a leading dash make it an option.
    if is_device || name.is_empty() || name.starts_with(['.', '-']) { format!("_{name}") } else { name.to_owned() }
}
