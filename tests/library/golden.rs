//! Checksums of every detector's output, which catch an error that both backends share.
//!
//! `GESTALT_UPDATE_GOLDENS=1 cargo test --test library golden` regenerates `tests/golden/`.

use std::fmt::Write;
use std::path::Path;

use crc32fast::Hasher;
use gestalt_contours::{
    Candidates, Channels, Contours, Extractor, Grouping, ImageView, Layout, LineDetector,
    LineOptions, MaskShape, Method, Normalization, Operator, Options, Prefilter, Raster, Segment,
    Statistics, SubjectiveDetector, SubjectiveOptions, Tau,
};
use image::DynamicImage;

use crate::common::get_asset_path;

const ASSETS: [&str; 3] = ["camera.png", "coffee.png", "rocket.jpg"];
const METHODS: [(&str, Method); 3] =
    [("canny", Method::Canny), ("em", Method::Em), ("fused", Method::Fused)];

fn load_asset(name: &str) -> DynamicImage {
    image::open(get_asset_path(name)).unwrap()
}

fn as_view(image: &DynamicImage) -> ImageView<'_> {
    let layout = if image.color().has_color() { Layout::Rgb } else { Layout::Grey };
    let width = image.width() as usize;
    let height = image.height() as usize;
    ImageView::new(image.as_bytes(), width, height, layout).unwrap()
}

/// Compares `actual` with `tests/golden/{name}.txt` line by line, or rewrites that file.
fn assert_golden(name: &str, actual: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/golden/{name}.txt"));
    if std::env::var_os("GESTALT_UPDATE_GOLDENS").is_some() {
        return std::fs::write(path, actual).unwrap();
    }
    let expected = std::fs::read_to_string(path).unwrap();
    for (actual_line, expected_line) in actual.lines().zip(expected.lines()) {
        assert_eq!(actual_line, expected_line);
    }
    assert_eq!(actual.lines().count(), expected.lines().count());
}

fn summarize_contours(contours: &Contours) -> String {
    let mut hasher = Hasher::new();
    for pixel in contours.candidates() {
        hasher.update(bytemuck::bytes_of(&[pixel.x, pixel.y, pixel.is_contour.into()]));
        hasher.update(bytemuck::bytes_of(&pixel.position));
        hasher.update(bytemuck::bytes_of(&[pixel.posterior, pixel.strength, pixel.direction]));
        if let Some(mask) = pixel.mask {
            hasher.update(bytemuck::bytes_of(&[mask.length, mask.width, mask.angle]));
        }
    }
    hasher.update(&contours.to_raster(Raster::Soft));
    let polylines = contours.polylines().unwrap();
    for polyline in &polylines {
        hasher.update(bytemuck::cast_slice(&polyline.points));
        hasher.update(bytemuck::bytes_of(&[polyline.strength, polyline.closed.into()]));
    }
    let checksum = hasher.finalize();
    format!("{} pixels, {} polylines, {checksum:08x}", contours.count(), polylines.len())
}

fn summarize_segments(segments: &[Segment]) -> String {
    let mut hasher = Hasher::new();
    for segment in segments {
        hasher.update(bytemuck::bytes_of(&segment.points));
        hasher.update(bytemuck::bytes_of(&[segment.width.into(), segment.log_nfa]));
    }
    format!("{} segments, {:08x}", segments.len(), hasher.finalize())
}

#[test]
fn contour_methods_match_golden() {
    let mut actual = String::new();
    for name in ASSETS {
        let image = load_asset(name);
        for (method_name, method) in METHODS {
            let mut extractor = Extractor::new(Options { method, ..Options::default() }).unwrap();
            let summary = summarize_contours(&extractor.extract(as_view(&image)).unwrap());
            writeln!(actual, "{name} {method_name}: {summary}").unwrap();
        }
    }
    assert_golden("methods", &actual);
}

#[test]
fn contour_options_match_golden() {
    let base = Options::default();
    let cases = [
        ("prefilter=median", Options { prefilter: Prefilter::Median, ..base }),
        ("prefilter=adaptive", Options { prefilter: Prefilter::Adaptive, ..base }),
        ("prefilter=none", Options { prefilter: Prefilter::None, ..base }),
        ("high=0.1", Options { high: 0.1, ..base }),
        ("low=0.15", Options { low: Some(0.15), ..base }),
        ("confidence=0.7", Options { confidence: 0.7, ..base }),
        ("sigma=2.5", Options { sigma: 2.5, ..base }),
        ("normalization=maximum", Options { normalization: Normalization::Maximum, ..base }),
        ("channels=luma", Options { channels: Channels::Luma, ..base }),
        ("tau=mean", Options { tau: Tau::Mean, ..base }),
        ("mask_side=11", Options { mask_side: 11, ..base }),
        ("bins=8", Options { bins: 8, ..base }),
        ("scale=2", Options { scale: Some(2), ..base }),
        ("grouping=pixel", Options { grouping: Grouping::Pixel, ..base }),
        ("gradient=sobel", Options { gradient: Operator::Sobel, ..base }),
        ("gradient=prewitt", Options { gradient: Operator::Prewitt, ..base }),
        ("gradient=roberts", Options { gradient: Operator::Roberts, ..base }),
        ("gradient=gabor", Options { gradient: Operator::Gabor, ..base }),
        ("candidates=gabor", Options { candidates: Candidates::Gabor, ..base }),
        ("candidates=canny-gabor", Options { candidates: Candidates::CannyGabor, ..base }),
        ("mask_shape=ellipse", Options { mask_shape: MaskShape::Ellipse, ..base }),
        ("close_gaps", Options { close_gaps: true, ..base }),
    ];
    let image = load_asset("coffee.png");
    let mut actual = String::new();
    for (label, options) in cases {
        for (method_name, method) in METHODS {
            let mut extractor = Extractor::new(Options { method, ..options }).unwrap();
            let summary = summarize_contours(&extractor.extract(as_view(&image)).unwrap());
            writeln!(actual, "{method_name} {label}: {summary}").unwrap();
        }
    }
    assert_golden("options", &actual);
}

#[test]
fn input_forms_match_golden() {
    let image = load_asset("coffee.png");
    let width = image.width() as usize;
    let height = image.height() as usize;
    let floats = image.to_rgb32f();
    let mut translucent = image.to_rgba16();
    for (x, _, pixel) in translucent.enumerate_pixels_mut() {
        pixel[3] = u16::try_from(200 * x).unwrap_or(u16::MAX);
    }
    let candidate_mask: Vec<bool> = (0..width * height).map(|index| index % 37 < 2).collect();
    let float_view = ImageView::new(&floats, width, height, Layout::Rgb).unwrap();
    let translucent_view = ImageView::new(&translucent, width, height, Layout::Rgba).unwrap();

    let mut actual = String::new();
    for (method_name, method) in METHODS {
        let mut extractor = Extractor::new(Options { method, ..Options::default() }).unwrap();
        for (label, contours) in [
            ("float", extractor.extract(float_view)),
            ("alpha", extractor.extract(translucent_view)),
            ("candidate_mask", extractor.extract_among(as_view(&image), &candidate_mask)),
        ] {
            let summary = summarize_contours(&contours.unwrap());
            writeln!(actual, "{method_name} {label}: {summary}").unwrap();
        }
    }
    assert_golden("inputs", &actual);
}

#[test]
fn temporal_statistics_match_golden() {
    let image = load_asset("camera.png");
    let mut actual = String::new();
    for statistics in [Statistics::Smoothed(4), Statistics::Fixed] {
        let mut extractor = Extractor::new(Options::default()).unwrap();
        extractor.set_steadiness(statistics).unwrap();
        for frame_index in 0..3 {
            let frame = image.crop_imm(60 * frame_index, 0, 256, 256);
            let summary = summarize_contours(&extractor.extract(as_view(&frame)).unwrap());
            writeln!(actual, "{statistics:?} frame {frame_index}: {summary}").unwrap();
        }
    }
    assert_golden("statistics", &actual);
}

#[test]
fn line_segments_match_golden() {
    let cases = [
        ("default", LineOptions::default()),
        ("remove_cracks", LineOptions { remove_cracks: true, rho: None }),
        ("rho=20", LineOptions { remove_cracks: true, rho: Some(20.0) }),
    ];
    let mut actual = String::new();
    for name in ASSETS {
        let image = load_asset(name);
        for (label, options) in cases {
            let segments = LineDetector::new(options).unwrap().detect(as_view(&image)).unwrap();
            writeln!(actual, "{name} {label}: {}", summarize_segments(&segments)).unwrap();
        }
    }
    assert_golden("lines", &actual);
}

#[test]
fn subjective_contours_match_golden() {
    let base = SubjectiveOptions::default();
    let cases = [
        ("default", base),
        ("epsilon=1e6", SubjectiveOptions { epsilon: 1e6, ..base }),
        ("delta_theta=10", SubjectiveOptions { delta_theta: 10.0, ..base }),
        ("keep_cracks", SubjectiveOptions { lines: LineOptions::default(), ..base }),
    ];
    // The photographs contain few illusions, so the manual's figures are included.
    let mut actual = String::new();
    for name in ASSETS.into_iter().chain(["../docs/images/subjective.png"]) {
        let image = DynamicImage::from(load_asset(name).to_rgb8());
        for (label, options) in cases {
            let mut detector = SubjectiveDetector::new(options).unwrap();
            let result = detector.detect(as_view(&image)).unwrap();
            let mut hasher = Hasher::new();
            for contour in &result.contours {
                hasher.update(contour.kind.name().as_bytes());
                hasher.update(bytemuck::cast_slice(&contour.points));
                hasher.update(bytemuck::bytes_of(&[contour.log_nfa, contour.closed.into()]));
                hasher.update(format!("{:?}", contour.inducers).as_bytes());
            }
            let contour_count = result.contours.len();
            let checksum = hasher.finalize();
            let segments = summarize_segments(&result.segments);
            writeln!(
                actual,
                "{name} {label}: {contour_count} contours, {checksum:08x}; {segments}"
            )
            .unwrap();
        }
    }
    assert_golden("subjective", &actual);
}
