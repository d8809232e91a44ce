//! A temporary working directory for the program, and assertions on its output.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use image::{DynamicImage, GrayImage};
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_gestalt");

pub struct Workspace(tempfile::TempDir);

pub struct CommandOutput {
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    pub fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_stdout_contains(&self, expected: &str) -> &Self {
        assert!(self.stdout.contains(expected), "{expected:?} is not in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn assert_stderr_contains(&self, expected: &str) -> &Self {
        assert!(self.stderr.contains(expected), "{expected:?} is not in:\n{}", self.stderr);
        self
    }
}

impl Workspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Creates a file's parent directory, and returns the file's absolute path.
    pub fn prepare_path(&self, name: impl AsRef<Path>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn create_file(&self, name: &str) -> File {
        File::create(self.prepare_path(name)).unwrap()
    }

    pub fn open_file(&self, name: &str) -> File {
        File::open(self.prepare_path(name)).unwrap()
    }

    pub fn write_file(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        fs::write(self.prepare_path(name), bytes).unwrap();
    }

    pub fn read_file(&self, name: &str) -> Vec<u8> {
        fs::read(self.prepare_path(name)).unwrap()
    }

    pub fn read_text(&self, name: &str) -> String {
        String::from_utf8(self.read_file(name)).unwrap()
    }

    pub fn save_image(&self, name: &str, image: impl Into<DynamicImage>) {
        image.into().save(self.prepare_path(name)).unwrap();
    }

    pub fn load_image(&self, name: &str) -> DynamicImage {
        image::open(self.prepare_path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn load_grey(&self, name: &str) -> GrayImage {
        self.load_image(name).to_luma8()
    }

    #[track_caller]
    pub fn assert_same_pixels(&self, name: &str, expected_name: &str) {
        let is_equal = self.load_grey(name) == self.load_grey(expected_name);
        assert!(is_equal, "{name} differs from {expected_name}");
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read_file(name)).unwrap()
    }

    pub fn read_json_lines(&self, name: &str) -> Vec<Value> {
        self.read_text(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The relative path of every file below a directory, sorted.
    pub fn list_files(&self, directory: &str) -> Vec<String> {
        let root = self.0.path().join(directory);
        let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
        entries
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| {
                entry.path().strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/")
            })
            .collect()
    }

    /// `arguments` are separated by spaces.
    pub fn build_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub fn run_program(&self, arguments: &str, expected_code: i32) -> CommandOutput {
        assert_exit_code(self.build_command(arguments).output().unwrap(), expected_code)
    }

    /// Runs a shell script, in which `$0` is the program.
    #[cfg(unix)]
    pub fn run_script(&self, shell: &str, script: &str) -> Output {
        let mut command = Command::new(shell);
        command.current_dir(self.0.path()).args(["-c", script, PROGRAM]).output().unwrap()
    }
}

/// Also asserts that no thread panicked.
#[track_caller]
pub fn assert_exit_code(output: Output, expected_code: i32) -> CommandOutput {
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(expected_code), "{stdout}{stderr}");
    assert!(!stderr.contains("panicked"), "{stderr}");
    CommandOutput { stdout, stderr }
}

pub fn count_white_pixels(image: &GrayImage) -> usize {
    image.iter().filter(|&&level| level == 255).count()
}

/// A JSON entry's `points`.
pub fn parse_points(entry: &Value) -> Vec<[f64; 2]> {
    serde_json::from_value(entry["points"].clone()).unwrap()
}
