//! Directories, path lists, shards and reports.

use crate::common::load_camera_crop;
use crate::workspace::Workspace;

/// The images are 30, 31, 32... pixels wide, so that a result identifies its input.
fn create_workspace(image_names: &[&str]) -> Workspace {
    let workspace = Workspace::new();
    for (width, name) in (30..).zip(image_names) {
        workspace.save_image(name, load_camera_crop(width, 30));
    }
    workspace
}

#[test]
fn outputs_mirror_input_tree_with_unique_names() {
    let workspace =
        create_workspace(&["in/a.jpg", "in/a.png", "in/x/a.png", "in/x/y/b.v2.bmp", "other/a.png"]);
    workspace.write_file("in/x/a.xmp", "a sidecar");
    workspace.run_program("extract in -o out", 0);
    assert_eq!(workspace.list_files("out"), ["a.jpg.png", "a.png.png", "x/a.png", "x/y/b.v2.png"]);
    assert_eq!(workspace.load_grey("out/a.jpg.png").width(), 30);
    assert_eq!(workspace.load_grey("out/a.png.png").width(), 31);
    workspace.run_program("extract in/x/../a.png other/a.png other -o both --format svg", 0);
    assert_eq!(workspace.list_files("both"), ["in/a.svg", "other/a.svg"]);
}

#[test]
fn outputs_inside_input_directory_are_not_inputs() {
    let workspace = create_workspace(&["in/a.jpg", "in/x/b.jpg"]);
    for _ in 0..2 {
        let output = workspace.run_program("extract in -o in/out --report in/log", 0);
        output.assert_stderr_contains("2 images");
    }
    assert_eq!(workspace.list_files("in"), ["a.jpg", "log", "out/a.png", "out/x/b.png", "x/b.jpg"]);
    for _ in 0..2 {
        workspace.run_program("extract in/x -o in/x", 0).assert_stderr_contains("1 image");
    }
    assert_eq!(workspace.list_files("in/x"), ["b.jpg", "b.png"]);
}

#[test]
fn shards_partition_inputs_with_zero_or_one_based_indices() {
    let workspace = create_workspace(&[
        "in/a.jpg",
        "in/a.png",
        "in/b.png",
        "in/c.png",
        "in/x/d.png",
        "in/x/e.png",
        "in/f.png",
    ]);
    workspace.run_program("extract in -o unsharded", 0);
    for first_index in [0, 1] {
        let directory = format!("from{first_index}");
        let mut shard_sizes = Vec::new();
        for index in first_index..first_index + 3 {
            let arguments = format!("extract in -o {directory} --shard {index}/3 --report log");
            workspace.run_program(&arguments, 0);
            shard_sizes.push(workspace.read_json_lines("log").len());
        }
        shard_sizes.sort();
        assert_eq!(shard_sizes, [2, 2, 3]);
        assert_eq!(workspace.list_files(&directory), workspace.list_files("unsharded"));
    }
}

#[test]
fn files_from_accepts_common_separators_and_encodings() {
    let workspace = create_workspace(&["in/a b.png", "in/é.png", "in/unlisted.png"]);
    let windows_text = "\u{feff}in/a b.png\r\n\r\nin/é.png";
    let utf16: Vec<u8> = windows_text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, list) in [
        ("newline", "in/a b.png\nin/é.png\n".as_bytes()),
        ("nul", "in/a b.png\0in/é.png\0".as_bytes()),
        ("windows", windows_text.as_bytes()),
        ("utf16", &utf16),
    ] {
        workspace.write_file("list", list);
        workspace.run_program(&format!("extract --files-from list -o {name}"), 0);
        assert_eq!(workspace.list_files(name), ["a b.png", "é.png"]);
    }
}

#[test]
fn report_has_one_line_per_image_under_tiny_memory_budget() {
    let workspace = create_workspace(&["in/a.png", "in/b.png"]);
    workspace.write_file("in/c.png", "");
    workspace.run_program("extract in --report log --memory 1kB --threads 4", 1);
    let mut lines = workspace.read_json_lines("log");
    lines.sort_by_key(|line| line["input"].to_string());
    assert_eq!(lines.len(), 3);
    assert_eq!(lines[1]["status"], "done");
    assert_eq!(lines[1]["width"], 31);
    assert_eq!(lines[1]["backend"], "cpu");
    assert_eq!(lines[2]["status"], "failed");
    assert_eq!(lines[2]["error"], "the file is empty");
    assert!(lines[2]["output"].is_null());
}

#[test]
fn batch_without_images_fails() {
    let workspace = Workspace::new();
    workspace.run_program("extract missing/", 1);
    workspace.write_file("notes/readme.txt", "no images here");
    workspace.run_program("extract notes", 1).assert_stderr_contains("no images were found");
}

#[cfg(unix)]
#[test]
fn handles_invalid_unicode_control_characters_and_link_cycles() {
    use std::os::unix::ffi::OsStrExt;
    let workspace = create_workspace(&["a.png"]);
    let latin1_name = std::ffi::OsStr::from_bytes(b"in/caf\xe9.png");
    workspace.write_file(latin1_name, workspace.read_file("a.png"));
    workspace.write_file("in/\x1b[2J\nerror.png", "");
    std::os::unix::fs::symlink("..", workspace.prepare_path("in/x/up")).unwrap();
    let output = workspace.run_program("extract in --report log", 1);
    assert!(!output.stderr.contains('\x1b'));
    assert_eq!(output.stderr.lines().count(), 2);
    assert_eq!(workspace.list_files("contours").len(), 1);
    assert_eq!(workspace.read_json_lines("log").len(), 2);
}
