//! `--resume`, after changes, signals and failed writes.

use crate::common::load_camera_crop;
use crate::workspace::Workspace;

#[test]
fn resume_recomputes_only_missing_outdated_or_truncated_results() {
    let workspace = Workspace::new();
    let image = load_camera_crop(64, 64);
    for name in ["a", "b", "c", "d", "e"] {
        workspace.save_image(&format!("in/{name}.bmp"), image.clone());
    }
    workspace.run_program("extract in", 0);
    std::fs::remove_file(workspace.prepare_path("contours/a.png")).unwrap();
    workspace.save_image("in/b.bmp", image::imageops::flip_vertical(&image));
    workspace.write_file("contours/c.png", &workspace.read_file("contours/c.png")[..400]);
    let run_resume = |options| workspace.run_program(&format!("extract in --resume {options}"), 0);
    run_resume("").assert_stderr_contains("3 images").assert_stderr_contains("2 up to date");
    run_resume("--threads 1 --backend cpu").assert_stderr_contains("5 up to date");
    run_resume("--confidence 0.6").assert_stderr_contains("5 images");
    run_resume("--confidence 0.6 --format soft").assert_stderr_contains("5 images");
}

/// Replaces a result's version with that of the first release, whose contours differ.
fn downgrade_stamp(workspace: &Workspace, name: &str) {
    let prefix = concat!("gestalt ", env!("CARGO_PKG_VERSION"), " ").as_bytes();
    let mut bytes = workspace.read_file(name);
    let start = bytes.windows(prefix.len()).position(|window| window == prefix).unwrap();
    bytes[start..][..prefix.len()].copy_from_slice(b"gestalt 0.1.0 ");
    if name.ends_with(".png") {
        // The chunk's checksum covers its type and its text, and follows them.
        let chunk_start = start - "tEXtSoftware\0".len();
        let chunk_end = start + bytes[start..].iter().position(|&byte| byte == b')').unwrap() + 1;
        let checksum = crc32fast::hash(&bytes[chunk_start..chunk_end]);
        bytes[chunk_end..][..4].copy_from_slice(&checksum.to_be_bytes());
    }
    workspace.write_file(name, bytes);
}

#[test]
fn resume_replaces_results_of_an_older_version_without_force() {
    let workspace = Workspace::new();
    workspace.save_image("in/a.png", load_camera_crop(64, 64));
    for format in ["png", "svg", "json"] {
        let name = format!("contours/a.{format}");
        let arguments = format!("extract in --resume --format {format}");
        workspace.run_program(&arguments, 0);
        let expected = workspace.read_file(&name);
        downgrade_stamp(&workspace, &name);
        assert!(workspace.read_file(&name) != expected, "{name}");
        workspace.run_program(&arguments, 0);
        assert!(workspace.read_file(&name) == expected, "{name}");
    }
    assert_eq!(workspace.read_json("contours/a.json")["version"], 1);
}

#[test]
fn eval_reads_results_of_an_older_version() {
    let workspace = Workspace::new();
    workspace.save_image("in/a.png", load_camera_crop(64, 64));
    workspace.run_program("extract in", 0);
    workspace.save_image("truth/a.png", workspace.load_grey("contours/a.png"));
    downgrade_stamp(&workspace, "contours/a.png");
    let output = workspace.run_program("eval contours truth --protocol paper --json", 0);
    assert_eq!(output.parse_json()["mq"], 1.0);
}

#[cfg(unix)]
mod signals {
    use std::process::Stdio;

    use super::*;
    use crate::workspace::assert_exit_code;

    /// The files in `out`, except temporary ones.
    fn list_results(workspace: &Workspace) -> Vec<String> {
        workspace.list_files("out").into_iter().filter(|name| !name.starts_with('.')).collect()
    }

    fn assert_resume_completes(workspace: &Workspace, input_count: usize) {
        let results = list_results(workspace);
        for name in &results {
            // Panics if the file is truncated.
            workspace.load_image(&format!("out/{name}"));
        }
        assert!(results.len() < input_count);
        workspace
            .run_program("extract in -o out --format overlay --resume", 0)
            .assert_stderr_contains(&format!("{} image", input_count - results.len()));
        assert_eq!(list_results(workspace).len(), input_count);
    }

    #[test]
    fn resume_completes_batch_after_sigint_or_sigkill() {
        const INPUT_COUNT: usize = 900;
        for (signal, expected_code) in [("-INT", Some(130)), ("-KILL", None)] {
            let workspace = Workspace::new();
            workspace.save_image("a.png", load_camera_crop(32, 32));
            let bytes = workspace.read_file("a.png");
            for index in 0..INPUT_COUNT {
                workspace.write_file(format!("in/{index}.png"), &bytes);
            }
            // The report fills its pipe, which blocks the run until the signal has been sent.
            let mut command =
                workspace.build_command("extract in -o out --format overlay --report -");
            let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            while workspace.list_files("out").len() < 20 {
                std::thread::yield_now();
            }
            workspace.run_script("sh", &format!("kill {signal} {}; sleep 0.2", child.id()));
            assert_eq!(child.wait_with_output().unwrap().status.code(), expected_code);
            assert_resume_completes(&workspace, INPUT_COUNT);
        }
    }

    /// A file size limit simulates a full disk. Unless SIGXFSZ is ignored, it also kills the
    /// program in the middle of a write.
    #[test]
    fn failed_write_leaves_no_partial_result() {
        for ignores_signal in [true, false] {
            let workspace = Workspace::new();
            workspace.save_image("in/large.png", load_camera_crop(400, 400));
            workspace.save_image("in/small.png", load_camera_crop(20, 20));
            let trap = if ignores_signal { "trap '' XFSZ;" } else { "" };
            let script = format!(
                "{trap} ulimit -c 0; ulimit -f 16; \
                 exec \"$0\" extract in -o out --format overlay --threads 1"
            );
            let output = workspace.run_script("sh", &script);
            if ignores_signal {
                assert_exit_code(output, 1).assert_stderr_contains("cannot write out/large.png");
                assert_eq!(workspace.list_files("out"), ["small.png"]);
            }
            assert_resume_completes(&workspace, 2);
            assert_eq!(workspace.list_files("out"), ["large.png", "small.png"]);
        }
    }
}
