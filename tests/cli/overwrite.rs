//! Which existing files a command replaces.

use crate::common::{generate_image, load_camera_crop};
use crate::workspace::{Workspace, assert_exit_code};

/// Asserts that a command fails although it has `--force`, and leaves `input_name` unchanged.
#[track_caller]
fn assert_input_protected(workspace: &Workspace, input_name: &str, arguments: &str) {
    let expected = workspace.read_file(input_name);
    let mut command = workspace.build_command(&format!("{arguments} --force"));
    if arguments.contains(" - ") {
        command.stdin(workspace.open_file(input_name));
    }
    assert_exit_code(command.output().unwrap(), 1).assert_stderr_contains("is an input");
    assert!(workspace.read_file(input_name) == expected, "{arguments}");
}

/// A workspace with `images/a.png` and its ground truth, `truth/a.png`.
fn create_labelled_workspace() -> Workspace {
    let workspace = Workspace::new();
    let get_level = |x, _| 40.0 + 60.0 * f64::from(x > 20.0) + 120.0 * f64::from(x > 44.0);
    workspace.save_image("images/a.png", generate_image(64, 64, get_level));
    workspace
        .save_image("truth/a.png", generate_image(64, 64, |x, _| 255.0 * f64::from(x == 20.0)));
    workspace
}

#[test]
fn force_never_overwrites_input_images() {
    let workspace = create_labelled_workspace();
    workspace.run_program("extract images/a.png -o result.png", 0);
    for (input_name, arguments) in [
        ("images/a.png", "extract images/a.png -o images/../images/a.png"),
        ("images/a.png", "extract images -o images"),
        ("images/a.png", "extract images --report images/a.png"),
        ("result.png", "extract result.png -o result.png"),
        ("truth/a.png", "extract images --candidate-map truth/a.png -o truth"),
        ("truth/a.png", "fit images truth --steps 1 -o truth/a.png"),
    ] {
        assert_input_protected(&workspace, input_name, arguments);
    }
}

#[test]
fn force_never_overwrites_other_files_that_a_command_reads() {
    let workspace = create_labelled_workspace();
    workspace.run_program("fit images truth -o weights.svg --steps 1", 0);
    workspace.write_file("list.json", "images/a.png\n");
    // The content decides an input's format, so this is a valid contour map.
    workspace.write_file("map.svg", workspace.read_file("truth/a.png"));
    std::fs::hard_link(workspace.prepare_path("images/a.png"), workspace.prepare_path("link"))
        .unwrap();
    let fused = "--method fused --weights weights.svg";
    for (input_name, arguments) in [
        ("weights.svg", &*format!("extract images {fused} --report weights.svg")),
        ("weights.svg", &format!("extract images {fused} -o weights.svg")),
        ("weights.svg", &format!("explain images/a.png 20 20 {fused} -o weights.svg")),
        ("list.json", "extract --files-from list.json --report list.json"),
        ("list.json", "lines --files-from list.json -o list.json"),
        ("list.json", "subjective --files-from - -o list.json"),
        ("images/a.png", "extract - -o images/a.png"),
        ("images/a.png", "extract images --report link"),
        ("map.svg", "eval map.svg truth/a.png --protocol bsds --plot map.svg"),
    ] {
        assert_input_protected(&workspace, input_name, arguments);
    }
}

#[test]
fn only_stamped_files_are_replaced_without_force() {
    let workspace = Workspace::new();
    workspace.save_image("a.png", load_camera_crop(40, 40));
    let notes = "my notes on gestalt 0.1.0";
    for name in ["out.png", "out.svg", "out.json"] {
        let run_extract = |options: &str, expected_code| {
            workspace.run_program(&format!("extract a.png {options} {name}"), expected_code)
        };
        workspace.write_file(name, notes);
        run_extract("--resume -o", 1).assert_stderr_contains("--force");
        run_extract("--report", 1).assert_stderr_contains("--force");
        assert_eq!(workspace.read_text(name), notes);
        run_extract("--force -o", 0);
        run_extract("--high 0.3 -o", 0);
        run_extract("--high 0.3 --resume -o", 0).assert_stderr_contains("1 up to date");
    }
}

#[test]
fn diagrams_replace_only_stamped_files_without_force() {
    let workspace = create_labelled_workspace();
    for command in ["explain images/a.png 20 20 -o", "eval truth truth --protocol bsds --plot"] {
        workspace.write_file("out.svg", "my drawing");
        workspace.run_program(&format!("{command} out.svg"), 1).assert_stderr_contains("--force");
        workspace.run_program(&format!("{command} out.svg --force"), 0);
        workspace.run_program(&format!("{command} out.svg"), 0);
        workspace.run_program(&format!("{command} out.png"), 2).assert_stderr_contains("out.png");
    }
}
