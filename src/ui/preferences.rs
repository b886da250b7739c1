//! What the window remembers between runs.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::layout::Layout;
use crate::bytes::{Address, Error, Result};
use crate::library::writing::write_file;

const VERSION: u32 = 1;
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
    pub export_folder: Option<PathBuf>,
    /// Whether the user has found out that pictures can be clicked.
    pub has_picked: bool,
    pub layout: Layout,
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
    path: PathBuf,
    saved: Preferences,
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
                "Default settings are in use and will not be saved until the file is mended or removed.";
            Error::io(path.display(), format!("{cause}. {outcome}"))
        };
        Ok(Self { saved: saved.map_err(refuse)?, path })
    }

    pub fn preferences(&self) -> &Preferences {
        &self.saved
    }

    pub fn save(&mut self, preferences: &Preferences) -> Result<()> {
        if *preferences != self.saved {
            let json = serde_json::to_vec_pretty(&Versioned { version: VERSION, preferences });
            write_file(&self.path, json.map_err(io::Error::from)?, true)?;
            self.saved = preferences.clone();
        }
        Ok(())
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
    let preferences: Preferences = serde_json::from_slice(text).map_err(|error| error.to_string())?;
    if preferences.layout.has_every_pane() {
        Ok(preferences)
    } else {
        Err("its layout lacks a pane".to_owned())
    }
}
