//! `eval`.

use matrw::{CellArray, MatFile, MatVariable, NumericArray, Structure};

use crate::common::generate_image;
use crate::workspace::Workspace;

#[test]
fn paper_protocol_reads_inverted_truth_with_name_suffix() {
    let workspace = Workspace::new();
    // The detected line is at x = 30: 3 px from one truth, and 6 px from the other.
    for (name, truth_column) in [("bear", 33.0), ("bear_2", 36.0)] {
        let image = generate_image(64, 40, |x, _| if x < 31.0 { 50.0 } else { 200.0 });
        let truth = generate_image(64, 40, |x, _| if x == truth_column { 0.0 } else { 255.0 });
        workspace.save_image(&format!("images/{name}.pgm"), image);
        workspace.save_image(&format!("truth/{name}_gt_binary.pgm"), truth);
    }
    workspace.run_program("extract images", 0);
    let scores =
        workspace.run_program("eval contours truth --protocol paper --json", 0).parse_json();
    assert_eq!(scores["mq"], 0.5);
    assert_eq!(scores["eq"], 0.5);
    assert_eq!(scores["tolerance"], 5.0);
    assert_eq!(scores["screening_rate"], 0.0);
    let expected_fom = (25.0 / 34.0 + 25.0 / 61.0) / 2.0;
    assert!((scores["fom"].as_f64().unwrap() - expected_fom).abs() < 1e-9);
    workspace
        .run_program("eval contours truth --tolerance 6", 0)
        .assert_stdout_contains("6 px\nMQ                   1.000");

    workspace.save_image("contours/bear.png", generate_image(40, 64, |_, _| 0.0));
    workspace
        .run_program("eval contours truth", 1)
        .assert_stderr_contains("is 40x64, but its ground truth is 64x40");
    std::fs::remove_file(workspace.prepare_path("contours/bear.png")).unwrap();
    workspace
        .run_program("eval contours truth", 1)
        .assert_stderr_contains("bear_gt_binary.pgm is missing");
}

/// A BSDS500 annotation of a 400x300 image, with one vertical line.
fn create_annotation(column: usize) -> MatVariable {
    let column_major: Vec<u8> =
        (0..400 * 300).map(|index| u8::from(index / 300 == column)).collect();
    let boundaries = NumericArray::new(vec![300, 400], column_major.into(), None).unwrap();
    let fields = [("Boundaries".to_owned(), MatVariable::NumericArray(boundaries))];
    MatVariable::Structure(Structure::new(fields.into_iter().collect()))
}

#[test]
fn bsds_protocol_reads_mat_truth_and_plots_curve() {
    let workspace = Workspace::new();
    let annotations = vec![create_annotation(100), create_annotation(200)];
    let mut truth = MatFile::new();
    let cells = CellArray::new(vec![1, 2], annotations).unwrap();
    truth.insert("groundTruth", MatVariable::CellArray(cells));
    let truth_path = workspace.prepare_path("truth/a.mat");
    matrw::save_matfile_v7(truth_path.to_str().unwrap(), truth, true).unwrap();
    // A strong and a weak true positive, and a weaker false positive.
    let map = generate_image(400, 300, |x, _| match x as u32 {
        101 => 200.0,
        198 => 100.0,
        300 => 30.0,
        _ => 0.0,
    });
    workspace.save_image("maps/a.png", map);

    let arguments = "eval maps truth --protocol bsds --json --plot curve.svg";
    let scores = workspace.run_program(arguments, 0).parse_json();
    for (index, recall, precision) in
        [(5, 1.0, 2.0 / 3.0), (20, 1.0, 1.0), (60, 0.5, 1.0), (90, 0.0, 0.0)]
    {
        assert_eq!(scores["curve"][index]["recall"], recall);
        assert_eq!(scores["curve"][index]["precision"], precision);
    }
    assert_eq!(scores["ods"], 1.0);
    assert_eq!(scores["ois"], 1.0);
    let plot = workspace.read_text("curve.svg");
    roxmltree::Document::parse(&plot).unwrap();
    assert!(plot.contains("ODS 1.000"));

    workspace.write_file("truth/a.mat", &workspace.read_file("truth/a.mat")[..200]);
    workspace
        .run_program("eval maps truth --protocol bsds", 1)
        .assert_stderr_contains("a.mat is not BSDS500 ground truth");
}
