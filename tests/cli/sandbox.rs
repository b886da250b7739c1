//! A temporary folder to run the program in.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

pub const UNIT: &str = "demo:/kohan/unit.tgr";

pub struct Sandbox {
    folder: TempDir,
    prelude: Option<&'static str>,
}

pub struct Outcome {
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Sandbox {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let sandbox = Self { folder: TempDir::new().unwrap(), prelude: None };
        for (name, bytes) in files {
            std::fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
            std::fs::write(sandbox.path(name), bytes).unwrap();
        }
        sandbox
    }

    /// From now on the program starts from a POSIX shell that has run `prelude`, such as a `ulimit`.
    pub fn after_shell(self, prelude: &'static str) -> Self {
        Self { prelude: Some(prelude), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> Json {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn rgba(&self, name: &str) -> image::RgbaImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgba8()
    }

    /// Every file below a folder, by its path from there.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let mut files = Vec::new();
        for entry in std::fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if entry.path().is_dir() {
                files.extend(self.files(&format!("{folder}/{name}")).iter().map(|it| format!("{name}/{it}")));
            } else {
                files.push(name);
            }
        }
        files.sort();
        files
    }

    /// With no display, and away from the user's own settings.
    pub fn command(&self) -> Command {
        let program = env!("CARGO_BIN_EXE_assetscope");
        let mut command = Command::new(if self.prelude.is_some() { "sh" } else { program });
        if let Some(prelude) = self.prelude {
            command.args(["-c", &format!(r#"{prelude} && exec "$0" "$@""#), program]);
        }
        command.current_dir(self.folder.path()).env("ASSETSCOPE_HOME", self.path(".home"));
        // Wine reaches the graphics adapter only through a display.
        if !cfg!(windows) {
            command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        let output = self.command().args(arguments).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(!stderr.contains("panicked"), "{arguments:?}: {stderr}");
        let status = output.status.code().unwrap_or_else(|| panic!("{arguments:?} was killed: {stderr}"));
        Outcome { status, stdout: output.stdout, stderr }
    }

    /// Runs a line of words without spaces, which must end with `status`.
    #[track_caller]
    pub fn expect(&self, status: i32, line: &str) -> Outcome {
        let outcome = self.run(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(outcome.status, status, "{line}\n{:.4000}{}", outcome.text(), outcome.stderr);
        outcome
    }
}

impl Outcome {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub fn json(&self) -> Json {
        serde_json::from_slice(&self.stdout).unwrap()
    }

    pub fn json_lines(&self) -> Vec<Json> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn addresses(&self) -> Vec<String> {
        self.json_lines().iter().map(|line| line["address"].as_str().unwrap().to_owned()).collect()
    }
}

pub fn in_repository(path: &str) -> PathBuf {
    // Under Wine this adds the drive.
    std::path::absolute(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(in_repository("tests/samples/tgr").join(name)).unwrap()
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
