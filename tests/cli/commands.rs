//! `extract`, `explain`, `fit`, `completions` and `man`, and invalid usage.

use crate::common::{generate_image, get_asset_path, load_camera_crop};
use crate::workspace::{Workspace, count_white_pixels};

#[test]
fn em_contours_are_a_strict_subset_of_canny_edges() {
    let workspace = Workspace::new();
    std::fs::copy(get_asset_path("camera.png"), workspace.prepare_path("camera.png")).unwrap();
    workspace.run_program("extract camera.png -o em.png", 0).assert_stderr_contains("1 image in");
    assert_eq!(workspace.run_program("extract camera.png --method canny --quiet", 0).stderr, "");
    let em = workspace.load_grey("em.png");
    let canny = workspace.load_grey("contours/camera.png");
    assert!(em.iter().zip(&*canny).all(|(em, canny)| em <= canny));
    assert!(count_white_pixels(&em) > 3000);
    assert!(count_white_pixels(&em) < count_white_pixels(&canny));
}

#[test]
fn invalid_usage_exits_with_2_and_names_the_cause() {
    let workspace = Workspace::new();
    workspace.save_image("a.png", load_camera_crop(32, 32));
    workspace.save_image("b.png", load_camera_crop(32, 32));
    for (arguments, expected) in [
        ("--high 0", "high must be above 0"),
        ("--high 0.1 --low 0.2", "at most the high threshold"),
        ("--confidence -1", "from 0 to 1"),
        ("--sigma nan", "sigma must be"),
        ("--mask-side 8", "mask_side must be odd"),
        ("--method sobel", "em, fused, canny"),
        ("--threads 0", "--threads"),
        ("--shard 3/2", "I/N"),
        ("--weights w.txt", "--weights requires --method fused; got --method em"),
        ("--simplify 1", "require --format svg or json; got --format png"),
        ("-o out.png --format svg", "--format svg requires a .svg file; got --output out.png"),
        ("-o out.jpg", "--output must be a directory, or a .png, .svg or .json file; got out.jpg"),
        ("b.png -o out.png", "--output must be a directory for 2 inputs; got out.png"),
    ] {
        let output = workspace.run_program(&format!("extract a.png {arguments}"), 2);
        output.assert_stderr_contains(expected);
    }
    assert_eq!(workspace.list_files("."), ["a.png", "b.png"]);
}

#[test]
fn explain_draws_each_mask_of_nearest_candidate() {
    let workspace = Workspace::new();
    let step_edge = generate_image(64, 64, |x, _| if x < 31.0 { 50.0 } else { 200.0 });
    workspace.save_image("a.png", step_edge);
    workspace
        .run_program("explain a.png 33 20 --method fused", 0)
        .assert_stdout_contains("(30, 20), the edge pixel nearest to (33, 20), is kept");
    let drawing = workspace.read_text("explanation.svg");
    roxmltree::Document::parse(&drawing).unwrap();
    assert!(drawing.contains("Mask 2"));
    assert!(drawing.contains("colour.across_8"));
    workspace.run_program("explain a.png 5 5", 1).assert_stderr_contains("too weak");
    workspace.run_program("explain a.png 64 5", 1).assert_stderr_contains("outside");
}

#[test]
fn extract_uses_fitted_weights_and_candidate_map() {
    let workspace = Workspace::new();
    // Two step edges, of which only the weaker is labelled.
    let get_level = |x, _| 40.0 + 60.0 * f64::from(x > 20.0) + 120.0 * f64::from(x > 44.0);
    workspace.save_image("images/a.png", generate_image(64, 64, get_level));
    workspace
        .save_image("truth/a.png", generate_image(64, 64, |x, _| 255.0 * f64::from(x == 20.0)));
    let fit_arguments = "fit images truth -o weights.txt --steps 400";
    workspace.run_program(fit_arguments, 0);
    workspace.run_program(fit_arguments, 1).assert_stderr_contains("--force");
    for options in ["--method fused --weights weights.txt", "--candidate-map truth/a.png"] {
        let output = workspace.run_program(&format!("extract images {options} --resume"), 0);
        output.assert_stderr_contains("1 image");
        workspace.assert_same_pixels("contours/a.png", "truth/a.png");
    }
    workspace
        .run_program("extract images --method fused --weights truth/a.png", 1)
        .assert_stderr_contains("--weights truth/a.png: ");
    workspace.save_image("small.png", load_camera_crop(20, 30));
    workspace
        .run_program("extract small.png --candidate-map truth/a.png", 1)
        .assert_stderr_contains("--candidate-map, 64x64; got 20x30");
}

#[test]
fn completions_and_manual_pages_list_the_flags() {
    let workspace = Workspace::new();
    workspace.run_program("completions bash", 0).assert_stdout_contains("--close-gaps");
    workspace.run_program("man", 0).assert_stdout_contains(".TH gestalt");
    workspace.run_program("man extract", 0).assert_stdout_contains("confidence");
    workspace.run_program("man nothing", 2);
}
