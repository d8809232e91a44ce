// The output of range reduction. Every word starts at 0. Values are stored as keys, which are
// biased by `LUMA_LIMIT`.

// The indices of the words. Floats with the maximum exponent set the top bit of a value, and the
// headroom is how many top bits no inlier sets.
const MAX_EXPONENT_INDEX = 0;
const HEADROOM_INDEX = 1;
// The minimum has its bits inverted, so that `atomicMax` computes it.
const INVERTED_MIN_INDEX = 2;
const MAX_INDEX = 3;
const HAS_CHROMA_INDEX = 4;
const HAS_TRANSLUCENCY_INDEX = 5;
// The keys of the lowest and the highest level.
const RANGE_INDEX = 6;
// The alpha-weighted pixel counts of five tones: black, three greys and white.
const TONE_COUNTS_INDEX = 8;
const TONE_COUNT = 5;
// The low and the high quantile without the farthest samples.
const REFINED_BOUNDS_INDEX = 13;
const QUANTILES_INDEX = 15;

const_assert QUANTILES_INDEX + QUANTILE_COUNT == INTENSITY_STATISTICS_WORDS;

alias IntensityStatistics = array<u32, INTENSITY_STATISTICS_WORDS>;

@group(0) @binding(INTENSITY_STATISTICS_BINDING)
var<storage, read_write> intensity_statistics: IntensityStatistics;
@group(0) @binding(INTENSITY_STATISTICS_BINDING)
var<storage, read_write> atomic_intensity_statistics:
    array<atomic<u32>, INTENSITY_STATISTICS_WORDS>;

// Each argument is a tone and its count. A tie gives `first`.
fn select_rarer_tone(first: vec2<u32>, second: vec2<u32>) -> vec2<u32> {
    return select(first, second, second.y < first.y);
}

// The luma of the least frequent tone. Ties prefer white, then black, then the greys.
fn select_background(statistics: IntensityStatistics) -> i32 {
    var rarest = vec2(4, statistics[TONE_COUNTS_INDEX + 4]);
    rarest = select_rarer_tone(rarest, vec2(0, statistics[TONE_COUNTS_INDEX]));
    rarest = select_rarer_tone(rarest, vec2(2, statistics[TONE_COUNTS_INDEX + 2]));
    rarest = select_rarer_tone(rarest, vec2(3, statistics[TONE_COUNTS_INDEX + 3]));
    rarest = select_rarer_tone(rarest, vec2(1, statistics[TONE_COUNTS_INDEX + 1]));
    return min(i32(rarest.x) * (LUMA_LIMIT / 4), LUMA_LIMIT - 1) >> statistics[HEADROOM_INDEX];
}
