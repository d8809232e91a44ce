//! The fused method, the other operators and candidates, gap closing and explanations.

use std::assert_matches;
use std::f32::consts::TAU;

use gestalt_contours::fused::Examples;
use gestalt_contours::{
    Candidates, Channels, Contours, Extractor, ImageView, Layout, MaskShape, Method, Operator,
    Options, Pixel, Prefilter, Raster, Statistics,
};
use image::GrayImage;

use crate::common::{
    generate_disc, generate_image, get_asset_path, get_gpu, load_camera_crop, sample_normal,
    to_view,
};

fn create_extractor(options: Options) -> Extractor {
    Extractor::new(options).unwrap()
}

fn create_fused_extractor() -> Extractor {
    create_extractor(Options { method: Method::Fused, ..Options::default() })
}

#[test]
fn every_variation_locates_disc_outline() {
    let defaults = Options::default();
    let image = generate_disc(160, [80.2, 77.7], 50.0);
    let measure_error =
        |pixel: Pixel| ((pixel.position[0] - 80.2).hypot(pixel.position[1] - 77.7) - 50.0).abs();
    for options in [
        Options { gradient: Operator::Sobel, ..defaults },
        Options { gradient: Operator::Prewitt, ..defaults },
        Options { gradient: Operator::Roberts, ..defaults },
        Options { gradient: Operator::Gabor, ..defaults },
        Options { prefilter: Prefilter::Adaptive, ..defaults },
        Options { candidates: Candidates::Gabor, ..defaults },
        Options { candidates: Candidates::CannyGabor, ..defaults },
        Options { mask_shape: MaskShape::Ellipse, ..defaults },
        Options { method: Method::Fused, ..defaults },
    ] {
        let contours = create_extractor(options).extract(to_view(&image)).unwrap();
        assert_matches!(contours.count(), 275..330, "{options:?}");
        let mean_error =
            contours.pixels().map(measure_error).sum::<f32>() / contours.count() as f32;
        assert!(mean_error < 0.15, "mean error {mean_error} px with {options:?}");
    }
}

#[test]
fn fused_detects_isoluminant_edge() {
    // 77 × 150 = 150 × 77, so both halves have the same luma.
    let samples: Vec<u8> = (0..128 * 128)
        .flat_map(|index| if index % 128 < 60 { [190, 40, 90] } else { [40, 117, 90] })
        .collect();
    let image = ImageView::new(&samples, 128, 128, Layout::Rgb).unwrap();
    let luma = Options { channels: Channels::Luma, ..Options::default() };
    assert_eq!(create_extractor(luma).extract(image).unwrap().count(), 0);
    let expected: Vec<_> = (0..128).map(|y| [59.5, y as f32]).collect();
    for candidates in [Candidates::Canny, Candidates::Gabor, Candidates::CannyGabor] {
        let options = Options { method: Method::Fused, candidates, ..Options::default() };
        let contours = create_extractor(options).extract(image).unwrap();
        let actual: Vec<_> = contours.pixels().map(|pixel| pixel.position).collect();
        assert_eq!(actual, expected, "{candidates:?}");
    }
}

#[test]
fn fused_finds_under_one_contour_pixel_per_thousand_in_noise() {
    let mut random = fastrand::Rng::with_seed(1);
    let image = generate_image(512, 512, |_, _| 128.0 + 20.0 * sample_normal(&mut random));
    let pixel_count = create_fused_extractor().extract(to_view(&image)).unwrap().count();
    assert!(pixel_count < 512 * 512 / 1000, "{pixel_count} contour pixels");
}

/// Two edges of equal contrast: a vertical one after `column`, and a horizontal one after row 49.
fn generate_cross(column: u32) -> GrayImage {
    generate_image(96, 96, |x, y| {
        40.0 + 80.0 * (f64::from(x > f64::from(column)) + f64::from(y >= 50.0))
    })
}

/// Crosses in which only the horizontal edge is labelled as a contour.
fn collect_cross_examples() -> Examples {
    let truth = [(0..96 * 96).map(|index| index / 96 == 49).collect()];
    let mut examples = Examples::default();
    for column in 30..50 {
        examples.append(Examples::of(to_view(&generate_cross(column)), &truth).unwrap());
    }
    examples
}

#[test]
fn fit_learns_labelled_edges() {
    let weights = collect_cross_examples().fit(400, 3, &[]).unwrap();
    let mut extractor = create_fused_extractor();
    // The weights pass through their file format.
    extractor.set_weights(weights.to_string().parse().unwrap());
    let contours = extractor.extract(to_view(&generate_cross(63))).unwrap();
    assert!(contours.count() > 70, "{} contour pixels", contours.count());
    for pixel in contours.pixels() {
        assert!(pixel.y.abs_diff(49) < 9, "{pixel:?} is not on the horizontal edge");
    }
}

#[test]
fn weights_of_version_0_1_0_find_most_of_the_built_in_contours() {
    let image = load_camera_crop(256, 256);
    let mut extractor = create_fused_extractor();
    let expected = extractor.extract(to_view(&image)).unwrap();
    extractor.set_weights(include_str!("../data/weights-0.1.0.txt").parse().unwrap());
    let actual = extractor.extract(to_view(&image)).unwrap().to_raster(Raster::Binary);
    let is_found = |pixel: &Pixel| actual[(pixel.y * 256 + pixel.x) as usize] != 0;
    let found_count = expected.pixels().filter(is_found).count();
    assert!(found_count * 10 > expected.count() * 8, "{found_count} of {}", expected.count());
}

#[test]
fn fit_is_deterministic() {
    let examples = collect_cross_examples();
    let fit_with_seed = |seed| examples.fit(400, seed, &[]).unwrap();
    let weights = fit_with_seed(3);
    assert!(weights == fit_with_seed(3), "one seed gave different weights");
    assert!(weights != fit_with_seed(4), "two seeds gave equal weights");
}

#[test]
fn fit_rejects_unknown_cue_group() {
    assert!(collect_cross_examples().fit(1, 3, &["color".into()]).is_err());
}

/// The candidate map of a disc's `outline`, centred in 160 × 160 pixels, without the `gap_length`
/// pixels that follow `start_angle`.
fn remove_arc(outline: &Contours, start_angle: f32, gap_length: usize) -> Vec<bool> {
    let mut candidate_map: Vec<bool> =
        outline.to_raster(Raster::Binary).iter().map(|&value| value > 0).collect();
    let measure_angle = |pixel: &Pixel| {
        ((pixel.y as f32 - 80.0).atan2(pixel.x as f32 - 80.0) - start_angle).rem_euclid(TAU)
    };
    let mut pixels: Vec<_> = outline.pixels().collect();
    pixels.sort_by(|a, b| measure_angle(a).total_cmp(&measure_angle(b)));
    for pixel in &pixels[..gap_length] {
        candidate_map[pixel.y as usize * 160 + pixel.x as usize] = false;
    }
    candidate_map
}

fn is_one_closed_polyline(contours: &Contours) -> bool {
    matches!(&contours.polylines().unwrap()[..], [polyline] if polyline.closed)
}

#[test]
fn close_gaps_closes_90_percent_of_short_gaps_in_circles() {
    let mut default_extractor = create_extractor(Options::default());
    let mut closing_extractor =
        create_extractor(Options { close_gaps: true, ..Options::default() });
    let mut gap_count = 0;
    let mut closed_count = 0;
    for radius in [20.0, 35.0, 70.0] {
        let image = generate_disc(160, [80.0, 80.0], radius);
        let view = to_view(&image);
        let outline = default_extractor.extract(view).unwrap();
        for angle_index in 0..20 {
            for gap_length in 2..=6 {
                let candidate_map = remove_arc(&outline, 0.33 * angle_index as f32, gap_length);
                let contours = default_extractor.extract_among(view, &candidate_map).unwrap();
                assert!(!is_one_closed_polyline(&contours));
                let contours = closing_extractor.extract_among(view, &candidate_map).unwrap();
                gap_count += 1;
                closed_count += usize::from(is_one_closed_polyline(&contours));
            }
        }
    }
    assert!(10 * closed_count >= 9 * gap_count, "{closed_count} of {gap_count} gaps were closed");
}

#[test]
fn thick_candidate_map_is_thinned_and_gpu_matches_cpu() {
    let Some(gpu) = get_gpu() else { return };
    let image = generate_disc(150, [75.0, 75.0], 40.0);
    // Two rings: one on the disc's outline, and one on the uniform background.
    let is_candidate = |index: usize| {
        let radius = ((index % 150) as f64 - 75.0).hypot((index / 150) as f64 - 75.0);
        (radius - 40.0).abs() < 2.0 || (radius - 65.0).abs() < 2.0
    };
    let candidate_map: Vec<bool> = (0..150 * 150).map(is_candidate).collect();
    let mut cpu_extractor = create_extractor(Options::default());
    let expected = cpu_extractor.extract_among(to_view(&image), &candidate_map).unwrap();
    assert_matches!(expected.count(), 220..270);
    assert!(expected.candidates().len() > 550);
    let mut gpu_extractor = Extractor::on_gpu(Options::default(), gpu).unwrap();
    let actual = gpu_extractor.extract_among(to_view(&image), &candidate_map).unwrap();
    assert!(actual == expected, "the GPU's contours differ from the CPU's");
}

#[test]
fn explanation_terms_reproduce_posterior() {
    let image = load_camera_crop(128, 128);
    let mut extractor = create_extractor(Options::default());
    let contours = extractor.extract(to_view(&image)).unwrap();
    assert_ne!(contours.candidates().len(), 0);
    for pixel in contours.candidates().step_by(40) {
        let explanation =
            extractor.explain(to_view(&image), [pixel.x, pixel.y], 0).unwrap().unwrap();
        assert_eq!(explanation.pixel, pixel);
        let kept_step = explanation.steps.iter().find(|step| step.is_kept).unwrap();
        for step in &explanation.steps {
            assert!(step.contour <= kept_step.contour, "{step:?} beats {kept_step:?}");
        }
        let contour_evidence = kept_step.contour * explanation.prior;
        let texture_evidence = kept_step.texture * (1.0 - explanation.prior);
        let posterior = contour_evidence / (contour_evidence + texture_evidence);
        assert!((posterior - pixel.posterior).abs() < 1e-3, "{posterior} for {pixel:?}");
    }
}

#[test]
fn fixed_statistics_apply_to_every_candidate_source() {
    let generate_frame = |disc_value: f64| {
        generate_image(256, 128, |x, y| {
            let is_in_rectangle = (20.0..100.0).contains(&x) && (30.0..90.0).contains(&y);
            let is_in_disc = (x - 190.0).hypot(y - 64.0) < 30.0;
            20.0 + 12.0 * f64::from(is_in_rectangle) + disc_value * f64::from(is_in_disc)
        })
    };
    for candidates in [Candidates::Canny, Candidates::Gabor, Candidates::CannyGabor] {
        let mut extractor = create_extractor(Options { candidates, ..Options::default() });
        extractor.set_steadiness(Statistics::Fixed).unwrap();
        let [first_count, second_count] = [0.0, 230.0].map(|disc_value| {
            let contours = extractor.extract(to_view(&generate_frame(disc_value))).unwrap();
            contours.pixels().filter(|pixel| pixel.x < 128).count()
        });
        assert!(first_count > 250, "{first_count} pixels with {candidates:?}");
        assert_eq!(second_count, first_count, "{candidates:?}");
    }
}

#[test]
fn gap_pixels_are_explained_and_are_not_candidates() {
    let image = image::open(get_asset_path("rocket.jpg")).unwrap().to_luma8();
    let view = to_view(&image);
    let open = create_extractor(Options::default()).extract(view).unwrap();
    let mut extractor = create_extractor(Options { close_gaps: true, ..Options::default() });
    let closed = extractor.extract(view).unwrap();
    let list_candidates = |contours: &Contours| -> Vec<[u32; 2]> {
        contours.candidates().map(|pixel| [pixel.x, pixel.y]).collect()
    };
    let candidates = list_candidates(&open);
    assert_eq!(list_candidates(&closed), candidates);

    let gap_pixels: Vec<Pixel> =
        closed.pixels().filter(|pixel| !candidates.contains(&[pixel.x, pixel.y])).collect();
    assert!(!gap_pixels.is_empty());
    for pixel in gap_pixels {
        let explanation = extractor.explain(view, [pixel.x, pixel.y], 8).unwrap().unwrap();
        assert_eq!(explanation.pixel, pixel);
        assert!(explanation.fills_gap);
    }
}
