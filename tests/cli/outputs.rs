//! The content of each output format.

use crate::common::{generate_disc, get_asset_path, load_camera_crop};
use crate::workspace::{Workspace, assert_exit_code, count_white_pixels, parse_points};

#[test]
fn json_and_svg_trace_a_disc_in_their_coordinate_systems() {
    let workspace = Workspace::new();
    workspace.save_image("<a&\"b>.png", generate_disc(120, [60.25, 55.5], 40.0));
    workspace.run_program("extract <a&\"b>.png -o disc.json", 0);
    let document = workspace.read_json("disc.json");
    assert_eq!(document["version"], 1);
    assert_eq!(document["width"], 120);
    assert_eq!(document["height"], 120);
    let [contour] = &document["contours"].as_array().unwrap()[..] else { panic!("{document}") };
    assert_eq!(contour["closed"], true);
    assert!(contour["strength"].as_f64().unwrap() > 0.9);
    let points = parse_points(contour);
    let radial_errors = points.iter().map(|[x, y]| ((x - 60.25).hypot(y - 55.5) - 40.0).abs());
    assert!(radial_errors.sum::<f64>() < 0.1 * points.len() as f64);
    // Each point is up to half a pixel from its pixel's centre, along one axis.
    for [[x1, y1], [x2, y2]] in points.array_windows() {
        assert!((x1 - x2).hypot(y1 - y2) <= 2_f64.hypot(1.0));
    }

    workspace.run_program("extract <a&\"b>.png -o disc.svg", 0);
    let text = workspace.read_text("disc.svg");
    let svg = roxmltree::Document::parse(&text).unwrap();
    assert_eq!(svg.root_element().attribute("viewBox"), Some("0 0 120 120"));
    let polygon = svg.descendants().find(|node| node.has_tag_name("polygon")).unwrap();
    let numbers = polygon.attribute("points").unwrap().split([' ', ',']);
    let svg_coordinates: Vec<f64> = numbers.map(|number| number.parse().unwrap()).collect();
    assert_eq!(svg_coordinates.len(), 2 * points.len());
    for (svg_value, json_value) in svg_coordinates.iter().zip(points.as_flattened()) {
        assert!((svg_value - json_value - 0.5).abs() < 0.011);
    }
}

#[test]
fn simplify_removes_points_and_min_length_removes_polylines() {
    let workspace = Workspace::new();
    workspace.save_image("a.png", load_camera_crop(300, 300));
    let count_points = |options: &str| -> Vec<usize> {
        let arguments = format!("extract a.png -o - --format json {options}");
        let document = workspace.run_program(&arguments, 0).parse_json();
        let contours = document["contours"].as_array().unwrap();
        contours.iter().map(|contour| parse_points(contour).len()).collect()
    };
    let unfiltered = count_points("");
    let simplified = count_points("--simplify 0.5");
    assert_eq!(simplified.len(), unfiltered.len());
    assert!(4 * simplified.iter().sum::<usize>() < unfiltered.iter().sum());
    let long = count_points("--min-length 40");
    assert!((1..unfiltered.len()).contains(&long.len()));
    assert!(long.iter().all(|&point_count| point_count > 25));
}

#[test]
fn raster_formats_and_standard_streams_give_same_contours() {
    let workspace = Workspace::new();
    let coffee = image::open(get_asset_path("coffee.png")).unwrap();
    workspace.save_image("a.jpg", coffee.crop_imm(99, 50, 203, 150));
    for options in [
        "-o binary.png",
        "-o inverted.png --invert",
        "-o soft.png --format soft",
        "-o overlay.png --format overlay",
    ] {
        workspace.run_program(&format!("extract a.jpg {options}"), 0);
    }
    let binary = workspace.load_grey("binary.png");
    let inverted = workspace.load_grey("inverted.png");
    let soft = workspace.load_grey("soft.png");
    let overlay = workspace.load_image("overlay.png").to_rgb8();
    assert!(count_white_pixels(&binary) > 300);
    for (x, y, pixel) in binary.enumerate_pixels() {
        let is_contour = pixel[0] == 255;
        assert_eq!(inverted[(x, y)][0] == 0, is_contour);
        assert_eq!(soft[(x, y)][0] >= 128, is_contour);
        assert_eq!(overlay[(x, y)][0] == 255, is_contour);
    }

    let mut command = workspace.build_command("extract - -o -");
    let output = command.stdin(workspace.open_file("a.jpg")).output().unwrap();
    assert!(output.stdout == workspace.read_file("binary.png"));
    assert_exit_code(output, 0);
}
