//! What the window remembers between runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use parking_lot::Mutex;

use super::choices::Choices;
use super::layout::Layout;
use super::memory::Memory;
use crate::bytes::{Address, Error, Result};
use crate::library::writing::write_file;

const VERSION: u32 = 2;
const RECENT_FILES: usize = 12;

#[derive(Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub theme: egui::ThemePreference,
    /// Newest first.
    pub recent: Vec<Address>,
    /// What was open, and where.
    pub workspace: Vec<Address>,
    pub address: Option<Address>,
    pub selection: Option<Address>,
    pub options: Choices,
    pub memory: Memory,
    pub export_folder: Option<PathBuf>,
    /// Whether the user has found out that pictures can be clicked.
    pub has_picked: bool,
    pub layout: Layout,
    /// The id of the format that the user has chosen for a file, by its address.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub open_as: BTreeMap<String, String>,
}

#[derive(serde::Serialize)]
struct Versioned<'a> {
    version: u32,
    #[serde(flatten)]
    preferences: &'a Preferences,
}

impl Preferences {
    pub fn add_recent(&mut self, address: &Address) {
        self.recent.retain(|known| known != address);
        self.recent.insert(0, address.clone());
        self.recent.truncate(RECENT_FILES);
    }
}

/// The file that holds the preferences.
pub struct PreferencesFile {
    /// What the file holds, or will once the writer has caught up.
    saved: Preferences,
    writer: Arc<Writer>,
}

/// Writes the newest preferences, from whichever thread gets to it first.
struct Writer {
    /// Locked while the file is written, so that older preferences cannot land after newer ones.
    path: Mutex<PathBuf>,
    waiting: Mutex<Option<Preferences>>,
    failure: Mutex<Option<Error>>,
}

impl Writer {
    fn catch_up(&self) {
        let path = self.path.lock();
        let Some(preferences) = self.waiting.lock().take() else { return };
        let json = serde_json::to_vec_pretty(&Versioned { version: VERSION, preferences: &preferences });
        let written =
            json.map_err(|error| Error::io(path.display(), error)).and_then(|it| write_file(&path, it, true));
        *self.failure.lock() = written.err();
    }
}

/// The last change is on its way to the file however the window ends.
impl Drop for PreferencesFile {
    fn drop(&mut self) {
        self.writer.catch_up();
    }
}

impl PreferencesFile {
    /// After an error the file is to be left alone, so that nothing in it is lost.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("settings.json");
        let saved = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Preferences::default()),
            read => read.map_err(|error| error.to_string()).and_then(|text| parse(&text)),
        };
        let refuse = |cause| {
            let outcome =
                "Default settings are in use and will not be saved until the file is repaired or removed.";
            Error::io(path.display(), format!("{cause}. {outcome}"))
        };
        let saved = saved.map_err(refuse)?;
        let writer = Writer { path: path.into(), waiting: None.into(), failure: None.into() };
        Ok(Self { saved, writer: Arc::new(writer) })
    }

    pub fn preferences(&self) -> &Preferences {
        &self.saved
    }

    /// Saves any change without waiting for the disk. The error is that of an earlier save.
    pub fn save_soon(&mut self, preferences: &Preferences) -> Result<()> {
        if *preferences != self.saved {
            self.saved = preferences.clone();
            if self.writer.waiting.lock().replace(preferences.clone()).is_none() {
                let writer = self.writer.clone();
                std::thread::spawn(move || writer.catch_up());
            }
        }
        self.writer.failure.lock().take().map_or(Ok(()), Err)
    }

    pub fn save(&mut self, preferences: &Preferences) -> Result<()> {
        self.save_soon(preferences)?;
        self.writer.catch_up();
        self.save_soon(preferences)
    }
}

fn parse(text: &[u8]) -> Result<Preferences, String> {
    #[derive(serde::Deserialize)]
    struct Header {
        version: u32,
    }
    let Header { version } = serde_json::from_slice(text).map_err(|error| error.to_string())?;
    if version > VERSION {
        return Err(format!("a newer assetscope wrote it (version {version})"));
    }
    let mut preferences: Preferences = serde_json::from_slice(text).map_err(|error| error.to_string())?;
    if version == 1 {
        preferences.layout.move_tools_beside_viewer();
    }
    if preferences.layout.has_every_pane() {
        Ok(preferences)
    } else {
        Err("one of the panes is missing from it".to_owned())
    }
}
