use super::*;

#[test]
fn names_round_trip_through_display_and_from_str() {
    assert_eq!(Candidates::CannyGabor.to_string(), "canny-gabor");
    assert_eq!("canny-gabor".parse(), Ok(Candidates::CannyGabor));
    assert_eq!("none".parse(), Ok(Prefilter::None));
}

#[test]
fn parse_error_lists_valid_names_and_received_value() {
    let error = "sobel".parse::<Method>().unwrap_err();
    assert_eq!(error.to_string(), r#"expected one of em, fused, canny; got "sobel""#);
}

#[test]
fn validate_names_the_field_that_is_out_of_range() {
    let base = Options::default();
    assert_eq!(base.validate(), Ok(()));
    for (expected, options) in [
        ("high", Options { high: 0.0, ..base }),
        ("high", Options { high: 1.1, ..base }),
        ("high", Options { high: f64::NAN, ..base }),
        ("low", Options { low: Some(0.0), ..base }),
        ("low", Options { low: Some(0.3), ..base }),
        ("confidence", Options { confidence: -0.1, ..base }),
        ("sigma", Options { sigma: f64::INFINITY, ..base }),
        ("mask_side", Options { mask_side: 8, ..base }),
        ("bins", Options { bins: 18, ..base }),
        ("scale", Options { scale: Some(0), ..base }),
    ] {
        let Err(Error::InvalidOption { name, .. }) = options.validate() else {
            panic!("{options:?} passed validation");
        };
        assert_eq!(name, expected);
    }
}

#[test]
fn default_scale_depends_on_shorter_side() {
    let sizes = [(1, 1), (9000, 1535), (2048, 1536), (3840, 2160), (4000, 3000), (9000, 9000)];
    let scales = sizes.map(|(width, height)| Options::default().scale_for(width, height));
    assert_eq!(scales, [1, 1, 2, 2, 3, 4]);
}

/// Results on disk hold this text, so a change would make `--resume` recompute them.
#[test]
fn formatted_arguments_match_existing_stamps() {
    let options =
        Options { low: Some(0.1), scale: Some(2), close_gaps: true, ..Options::default() };
    assert_eq!(
        options.format_arguments(),
        "--method em --channels colour --high 0.2 --low 0.1 --confidence 0.5 --scale 2 \
         --prefilter gaussian --grouping chain --sigma 1.4142135623730951 --tau median \
         --normalization robust \
         --mask-side 7 --bins 12 --gradient gaussian --candidates canny --mask-shape rectangle \
         --close-gaps"
    );
}

#[cfg(feature = "cli")]
#[test]
fn flags_parse_to_the_defaults_and_invert_format_arguments() {
    use clap::{Args, FromArgMatches};
    let parse_flags = |text: &str| {
        let command = Options::augment_args(clap::Command::new("test").no_binary_name(true));
        let matches = command.try_get_matches_from(text.split_whitespace()).unwrap();
        Options::from_arg_matches(&matches).unwrap()
    };
    assert_eq!(parse_flags(""), Options::default());
    let options = Options {
        candidates: Candidates::CannyGabor,
        low: Some(1e-7),
        mask_side: 9,
        close_gaps: true,
        ..Options::default()
    };
    assert_eq!(parse_flags(&options.format_arguments()), options);
}
