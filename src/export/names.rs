//! File names that are safe on every system and distinct on a disk that ignores letter case.

use std::collections::{HashMap, HashSet};

/// Leaves room for a number and an extension within the usual 255 bytes.
const LONGEST_BYTES: usize = 180;

/// One segment of a path, whatever `name` holds.
pub fn safe(name: &str) -> String {
    let is_forbidden = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    let mut name = name.replace(is_forbidden, "_");
    name.truncate(name.floor_char_boundary(LONGEST_BYTES));
    // Windows drops dots and spaces at the end, which also makes `..` a danger.
    let kept = name.trim_end_matches(['.', ' ']).len();
    name.replace_range(kept.., &"_".repeat((name.len() - kept).max(usize::from(kept == 0))));
    if is_device(name.split('.').next().unwrap_or_default().trim_end()) {
        name.insert(0, '_');
    }
    name
}

fn is_device(stem: &str) -> bool {
    let stem = stem.to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    port.is_some_and(|number| number.chars().count() == 1 && number.chars().all(char::is_numeric))
        || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
}

/// `unit.tgr` without `.tgr`; `1.5` and `.hidden` stay whole.
pub fn without_extension(name: &str) -> &str {
    let is_extension =
        |text: &str| (1..=4).contains(&text.len()) && !text.bytes().all(|it| it.is_ascii_digit());
    name.rsplit_once('.').filter(|(stem, end)| !stem.is_empty() && is_extension(end)).map_or(name, |it| it.0)
}

/// The names that are taken in one folder.
#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Names {
    /// A safe stem like `wanted` that is free with every one of `endings`, and is then taken with them.
    pub fn claim(&mut self, wanted: &str, endings: &[impl AsRef<str>]) -> String {
        // Upper case first, since some letters have two lower-case forms.
        let fold = |name: String| name.to_uppercase().to_lowercase();
        let clean = safe(wanted);
        let mut stem = clean.clone();
        loop {
            let names: Vec<_> = endings.iter().map(|end| fold(format!("{stem}{}", end.as_ref()))).collect();
            if !names.iter().any(|name| self.taken.contains(name)) {
                self.taken.extend(names);
                return stem;
            }
            let repeats = self.repeats.entry(fold(clean.clone())).or_insert(1);
            *repeats += 1;
            stem = format!("{clean}~{repeats}");
        }
    }

    /// [`Names::claim`] for a whole name, which keeps its extension.
    pub fn claim_file(&mut self, wanted: &str) -> String {
        let name = safe(wanted);
        let (stem, extension) = name.split_at(without_extension(&name).len());
        self.claim(stem, &[extension]) + extension
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_names_become_plain_ones() {
        let names = ["..", "", "C:", "a/b\\c", "nul.txt", "COM1", "comet", "end. ", "bell\x07"];
        let expected = ["__", "_", "C_", "a_b_c", "_nul.txt", "_COM1", "comet", "end__", "bell_"];
        assert_eq!(names.map(safe), expected);
        assert_eq!(safe(&"é".repeat(300)).len(), LONGEST_BYTES);
    }

    #[test]
    fn twins_get_distinct_names() {
        let mut names = Names::default();
        assert_eq!(names.claim("Art", &[".png", ""]), "Art");
        assert_eq!(names.claim_file("ART.PNG"), "ART~2.PNG");
        assert_eq!(names.claim("art", &[".wav"]), "art");
        assert_eq!(names.claim("art", &[""]), "art~3");
    }
}
