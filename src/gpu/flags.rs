//! Flags of the contour stages' uniform. WGSL names them `MODE_*` and `SOURCE_*`.

bitflags::bitflags! {
    /// The optional behaviours of the contour stages.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Modes: u32 {
        /// Posteriors come from the deformable mask, and not from the magnitude alone.
        const RUNS_MASKS = 1 << 0;
        /// τ is the magnitude of the mean prior, and not the median.
        const TAU_IS_MEAN = 1 << 1;
        /// The intensity range ends at a margin around the inliers, and the gradient scale is
        /// robust. Otherwise both are extremes.
        const IS_ROBUST = 1 << 2;
        /// The gradient scale is a moving average over frames.
        const SMOOTHS_STATISTICS = 1 << 3;
        /// An uploaded mask replaces non-maximum suppression.
        const HAS_CANDIDATE_MASK = 1 << 4;
        /// The device runs hysteresis and classification, and scores only the candidates.
        const LINKS_ON_DEVICE = 1 << 5;
        /// A texture's range is that of its primaries, and it has chromas unless they are all 0.
        const USES_COLOUR = 1 << 6;
        /// The input may have missing pixels, and a plane marks the excluded ones.
        const HAS_MISSING_PIXELS = 1 << 7;
        /// The statistics are those of the first frame with structure.
        const FIXES_STATISTICS = 1 << 8;
    }

    /// The properties of an input texture's format.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct SourceFormat: u32 {
        const IS_GREY = 1 << 0;
        const HAS_ALPHA = 1 << 1;
        const IS_SRGB = 1 << 2;
        const IS_FLOAT = 1 << 3;
    }
}
