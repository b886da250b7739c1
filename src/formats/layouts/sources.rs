//! Finding and reading the files of a layout, within the folders that it may use.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use super::fault::{Checked, Position};
use super::limits;
use super::yaml::{self, Node};
use crate::bytes::Definition;

/// The layouts that come with the program.
pub static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/layouts");

pub const SHIPPED_FOLDER: &str = Definition::SHIPPED_FOLDER;

/// What a layout's file is called, in the order in which they are tried.
pub const EXTENSIONS: [&str; 3] = ["ksy", "yaml", "yml"];

pub fn read_text(path: &Path) -> io::Result<String> {
    if let Ok(name) = path.strip_prefix(SHIPPED_FOLDER) {
        let text = SHIPPED.get_file(name).and_then(|file| file.contents_utf8());
        return text.map(str::to_owned).ok_or_else(|| io::ErrorKind::NotFound.into());
    }
    // Opening a pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::TEXT_BYTES.max + 1).read_to_end(&mut bytes)?;
    limits::TEXT_BYTES.check(bytes.len() as u64).map_err(io::Error::other)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub struct Sources<'a> {
    /// The layout's own folder, then those that the user named.
    folders: Vec<PathBuf>,
    /// Text that stands in for the first file, while it is being written.
    draft: Option<&'a str>,
    /// Every file that has been asked for.
    pub files: Vec<PathBuf>,
}

impl<'a> Sources<'a> {
    pub fn new(layout: &Path, search: &[PathBuf], draft: Option<&'a str>) -> Self {
        let folders = std::iter::once(folder_of(layout)).chain(search.iter().cloned()).collect();
        Self { folders, draft, files: Vec::new() }
    }

    /// The file's YAML, laid over whatever it extends.
    pub fn read(&mut self, path: &Path) -> Checked<Node> {
        self.read_extending(path, &mut Vec::new())
    }

    fn read_extending(&mut self, path: &Path, overlays: &mut Vec<PathBuf>) -> Checked<Node> {
        let file: Arc<str> = path.to_string_lossy().into();
        let start = Position::start_of(&file);
        self.files.push(path.to_owned());
        limits::FILES.check(self.files.len() as u64).map_err(|error| start.error(error))?;
        let text = self.draft.take().map_or_else(|| read_text(path), |draft| Ok(draft.to_owned()));
        let mut node =
            yaml::parse(&text.map_err(|error| start.error(format!("cannot read it: {error}")))?, &file)?;
        let Some(extends) = node.remove("-extends") else { return Ok(node) };
        overlays.push(identity(path));
        let name = extends.text()?;
        // An overlay often has the name of the layout that it amends.
        let found = self.find_all(name, &extends.at, true)?;
        let Some(base) = found.iter().find(|base| !overlays.contains(&identity(base))) else {
            return Err(extends
                .at
                .error(format!("`{name}` leads back here, and a layout cannot extend itself")));
        };
        let mut base = self.read_extending(base, overlays)?;
        base.amend(node)?;
        Ok(base)
    }

    /// The file that an import names: beside the importing file, or with a leading `/` in any folder.
    pub fn find(&self, name: &str, at: &Position) -> Checked<PathBuf> {
        Ok(self.find_all(name, at, name.starts_with('/'))?.remove(0))
    }

    /// Gives at least one.
    fn find_all(&self, name: &str, at: &Position, is_searched: bool) -> Checked<Vec<PathBuf>> {
        let mut folders = vec![folder_of(Path::new(&*at.file))];
        if is_searched {
            folders.extend(self.folders.iter().cloned().chain([SHIPPED_FOLDER.into()]));
        }
        let name = name.trim_start_matches('/');
        let has_extension =
            Path::new(name).extension().is_some_and(|it| EXTENSIONS.iter().any(|ours| it == *ours));
        let file_name = if has_extension { name.to_owned() } else { format!("{name}.ksy") };
        let exists = |path: &PathBuf| match path.strip_prefix(SHIPPED_FOLDER) {
            Ok(name) => SHIPPED.contains(name),
            Err(_) => path.is_file(),
        };
        let found: Vec<PathBuf> =
            folders.iter().map(|folder| folder.join(&file_name)).filter(exists).collect();
        if found.is_empty() {
            let places =
                if is_searched { "or in any --layout-path" } else { "(a leading / searches --layout-path)" };
            return Err(at.error(format!("there is no {file_name} beside this layout {places}")));
        }
        let is_inside = |path: &PathBuf| {
            path.starts_with(SHIPPED_FOLDER)
                || self.folders.iter().any(|it| identity(path).starts_with(identity(it)))
        };
        if !found.iter().all(is_inside) {
            return Err(
                at.error(format!("{file_name} lies outside the layout folders; --layout-path adds one"))
            );
        }
        Ok(found)
    }
}

fn folder_of(file: &Path) -> PathBuf {
    file.parent().map_or_else(PathBuf::new, Path::to_owned)
}

/// The same for every way to spell a path, and through links.
pub fn identity(path: &Path) -> PathBuf {
    Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned())
}
