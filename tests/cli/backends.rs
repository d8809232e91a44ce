//! `--backend`, `verify`, `bench` and `devices`.

use gestalt_contours::InstructionSet;
use gestalt_contours::wgpu::Features;

use crate::common::{get_gpu, load_camera_crop};
use crate::workspace::{Workspace, assert_exit_code};

#[test]
fn without_adapter_auto_uses_cpu_and_gpu_fails() {
    let workspace = Workspace::new();
    workspace.save_image("a.png", load_camera_crop(64, 64));
    let run_without_gpu = |arguments, expected_code| {
        let output = workspace.build_command(arguments).env("WGPU_BACKEND", "noop").output();
        assert_exit_code(output.unwrap(), expected_code)
    };
    run_without_gpu("extract a.png --backend gpu", 1).assert_stderr_contains("no GPU adapter");
    run_without_gpu("verify a.png", 1).assert_stderr_contains("no GPU adapter");
    assert_eq!(workspace.list_files("."), ["a.png"]);
    run_without_gpu("extract a.png", 0);
    run_without_gpu("devices", 0).assert_stdout_contains("gpu  none");
    let results = run_without_gpu("bench a.png --json", 0).parse_json();
    assert_eq!(results.as_array().unwrap().len(), 1);
}

#[test]
fn gpu_output_matches_cpu() {
    let Some(gpu) = get_gpu() else { return };
    let workspace = Workspace::new();
    for width in (20..200).step_by(9) {
        workspace.save_image(&format!("in/{width}.png"), load_camera_crop(width, 220 - width));
    }
    workspace.run_program("extract in -o cpu --format soft --backend cpu", 0);
    let output =
        workspace.run_program("extract in -o gpu --format soft --backend gpu --report log", 0);
    assert_eq!(output.stderr.contains("software adapter"), gpu.is_software());
    for line in workspace.read_json_lines("log") {
        assert_eq!(line["backend"], "gpu");
    }
    for name in workspace.list_files("in") {
        let expected = workspace.read_file(&format!("cpu/{name}"));
        assert!(workspace.read_file(&format!("gpu/{name}")) == expected, "{name}");
    }
    workspace
        .run_program("verify in --prefilter median", 0)
        .assert_stdout_contains("20 of 20 images identical");
    workspace.run_program("devices", 0).assert_stdout_contains(&gpu.info().name);
}

#[test]
fn bench_times_cpu_gpu_and_resident_backends() {
    let Some(gpu) = get_gpu() else { return };
    let workspace = Workspace::new();
    for (name, width) in [("in/a.png", 40), ("in/b.png", 90), ("in/c.png", 40)] {
        workspace.save_image(name, load_camera_crop(width, 60));
    }
    let results = workspace.run_program("bench in --json --passes 1", 0).parse_json();
    for (index, backend) in ["cpu", "gpu", "resident"].into_iter().enumerate() {
        let result = &results[index];
        assert_eq!(result["backend"], backend);
        assert!(result["adapter"].is_string());
        assert!(result["ms_per_image"].is_f64());
        if gpu.device().features().contains(Features::TIMESTAMP_QUERY) {
            assert!(result["stages"]["grouping"].is_f64());
        }
    }
    // A `Recorder` does not support gap closing.
    workspace
        .run_program("bench in --passes 1 --backend gpu --close-gaps", 0)
        .assert_stdout_contains("ms per image")
        .assert_stderr_contains("skipped the resident backend");
}

#[test]
fn bench_uses_requested_instruction_set() {
    let workspace = Workspace::new();
    workspace.save_image("a.png", load_camera_crop(40, 40));
    let slowest = InstructionSet::available().pop().unwrap().name();
    let arguments = "bench a.png --backend cpu --json --passes 1 --instructions";
    let results = workspace.run_program(&format!("{arguments} {slowest}"), 0).parse_json();
    assert_eq!(results[0]["adapter"], slowest);
    workspace.run_program(&format!("{arguments} MMX"), 2).assert_stderr_contains(slowest);
}

#[test]
fn bench_and_verify_reject_flags_of_other_tasks() {
    let workspace = Workspace::new();
    workspace.save_image("a.png", load_camera_crop(40, 40));
    for (arguments, expected) in [
        ("--task lines --high 99", "--high requires --task extract; got --task lines"),
        ("--task lines --method em", "--method requires --task extract"),
        ("--task subjective --weights w.txt", "--weights requires --task extract"),
        ("--task lines --epsilon 1", "--epsilon requires --task subjective; got --task lines"),
        ("--delta-theta 2", "--delta-theta requires --task subjective; got --task extract"),
        ("--keep-cracks", "--keep-cracks requires --task lines or subjective; got --task extract"),
    ] {
        for command in ["bench", "verify"] {
            let output = workspace.run_program(&format!("{command} a.png {arguments}"), 2);
            output.assert_stderr_contains(expected);
        }
    }
    for arguments in ["--high 0.3", "--task lines --rho 5", "--task subjective --rho 5 --epsilon 2"]
    {
        workspace.run_program(&format!("bench a.png --backend cpu --passes 1 {arguments}"), 0);
    }
}
