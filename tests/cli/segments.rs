//! `lines` and `subjective`.

use crate::common::{generate_image, get_gpu};
use crate::workspace::{Workspace, count_white_pixels, parse_points};

const GRATING_BOUNDARY_X: f64 = 149.5;

/// `a.png` has two horizontal gratings that abut, half a period out of phase.
fn create_grating_workspace() -> Workspace {
    let workspace = Workspace::new();
    let image = generate_image(300, 300, |x, y| {
        let phase = if x < GRATING_BOUNDARY_X { 0.0 } else { 8.0 };
        if (y + phase) % 16.0 < 3.0 { 40.0 } else { 220.0 }
    });
    workspace.save_image("a.png", image);
    workspace
}

#[test]
fn lines_writes_same_segments_in_every_format() {
    let workspace = Workspace::new();
    let rectangle = generate_image(200, 150, |x, y| {
        if (40.0..160.0).contains(&x) && (30.0..120.0).contains(&y) { 200.0 } else { 50.0 }
    });
    workspace.save_image("box.png", rectangle);
    for options in ["", "--format png", "--format svg"] {
        workspace.run_program(&format!("lines box.png {options}"), 0);
    }
    let document = workspace.read_json("contours/box.json");
    let segments = document["segments"].as_array().unwrap();
    assert_eq!(segments.len(), 4);
    for segment in segments {
        assert!(segment["width"].is_f64());
        assert!(segment["log_nfa"].as_f64().unwrap() < -10.0);
    }
    let is_top_edge = |segment| parse_points(segment).iter().all(|[_, y]| (y - 29.5).abs() < 0.1);
    assert!(segments.iter().any(is_top_edge));
    assert!((400..430).contains(&count_white_pixels(&workspace.load_grey("contours/box.png"))));
    assert_eq!(workspace.read_text("contours/box.svg").matches("<polyline").count(), 4);
    workspace.run_program("lines box.png --resume", 0).assert_stderr_contains("1 up to date");
    workspace
        .run_program("lines box.png --resume --remove-cracks", 0)
        .assert_stderr_contains("1 image");
}

#[test]
fn subjective_lists_inducing_segments() {
    let workspace = create_grating_workspace();
    let document = workspace.run_program("subjective a.png -o -", 0).parse_json();
    let [contour] = &document["contours"].as_array().unwrap()[..] else {
        panic!("{}", document["contours"])
    };
    assert_eq!(contour["kind"], "straight");
    assert!(parse_points(contour).iter().all(|[x, _]| (x - GRATING_BOUNDARY_X).abs() < 2.5));
    let segment_indices = contour["segments"].as_array().unwrap();
    assert!(segment_indices.len() > 50);
    for index in segment_indices {
        let endpoints = parse_points(&document["segments"][index.as_u64().unwrap() as usize]);
        assert!(endpoints.iter().any(|[x, _]| (x - GRATING_BOUNDARY_X).abs() < 5.0));
    }
    let strict = workspace.run_program("subjective a.png -o - --epsilon 1e-200", 0).parse_json();
    assert_eq!(strict["contours"], serde_json::json!([]));
}

#[test]
fn subjective_overlay_has_red_contours_and_blue_segments() {
    let workspace = create_grating_workspace();
    workspace.run_program("subjective a.png -o overlay.png --format overlay", 0);
    let overlay = workspace.load_image("overlay.png").to_rgb8();
    let count_saturated =
        |channel| overlay.pixels().filter(|pixel| pixel.0[channel] == 255).count();
    assert!((250..310).contains(&count_saturated(0_usize)));
    assert!(count_saturated(2) > 8000);
}

#[test]
fn subjective_rejects_invalid_options() {
    let workspace = create_grating_workspace();
    for options in ["--epsilon 0", "--delta-theta 90", "--rho -1", "--format soft"] {
        workspace.run_program(&format!("subjective a.png {options}"), 2);
    }
}

#[test]
fn verify_and_bench_run_segment_tasks() {
    let Some(_) = get_gpu() else { return };
    let workspace = create_grating_workspace();
    for task in ["lines", "subjective"] {
        workspace
            .run_program(&format!("verify a.png --task {task}"), 0)
            .assert_stdout_contains("1 of 1 image identical");
        let arguments = format!("bench a.png --task {task} --json --passes 1");
        let results = workspace.run_program(&arguments, 0).parse_json();
        assert_eq!(results[1]["backend"], "gpu");
        assert!(results[1]["stages"]["regions"].is_f64());
    }
}
