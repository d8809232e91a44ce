from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

_Image: TypeAlias = NDArray[Any]
_Method: TypeAlias = Literal["em", "fused", "canny"]
_Backend: TypeAlias = Literal["cpu", "gpu"]

@type_check_only
class _Options(TypedDict, total=False):
    normalization: Literal["robust", "maximum"]
    channels: Literal["colour", "luma"]
    high: float
    low: float | None
    confidence: float
    scale: int | None
    prefilter: Literal["gaussian", "median", "adaptive", "none"]
    close_gaps: bool
    grouping: Literal["chain", "pixel"]
    gradient: Literal["gaussian", "sobel", "prewitt", "roberts", "gabor"]
    candidates: Literal["canny", "gabor", "canny-gabor"]
    mask_shape: Literal["rectangle", "ellipse"]
    sigma: float
    tau: Literal["median", "mean"]
    mask_side: int
    bins: int
    weights: str | None
    backend: _Backend
    bgr: bool
    parallel: bool

@type_check_only
class _SubjectiveContour(TypedDict):
    kind: Literal["straight", "curved", "kanizsa"]
    points: NDArray[np.float32]
    closed: bool
    log_nfa: float
    segments: NDArray[np.float32]

@final
class Extractor:
    def __new__(cls, method: _Method = "em", **options: Unpack[_Options]) -> Extractor: ...
    def extract(self, image: _Image) -> NDArray[np.uint8]: ...
    def soft(self, image: _Image) -> NDArray[np.uint8]: ...
    def batch(self, images: Iterable[_Image], *, soft: bool = False) -> list[NDArray[np.uint8]]: ...
    def polylines(
        self, image: _Image, *, simplify: float = 0.0, min_length: float = 0.0
    ) -> list[NDArray[np.float32]]: ...

def extract(
    image: _Image, method: _Method = "em", **options: Unpack[_Options]
) -> NDArray[np.uint8]: ...
def soft(
    image: _Image, method: _Method = "em", **options: Unpack[_Options]
) -> NDArray[np.uint8]: ...
def polylines(
    image: _Image,
    method: _Method = "em",
    *,
    simplify: float = 0.0,
    min_length: float = 0.0,
    **options: Unpack[_Options],
) -> list[NDArray[np.float32]]: ...
def lines(
    image: _Image,
    *,
    remove_cracks: bool = False,
    rho: float | None = None,
    bgr: bool = False,
    backend: _Backend = "cpu",
    parallel: bool = True,
) -> NDArray[np.float32]: ...
def subjective(
    image: _Image,
    *,
    epsilon: float = 1.0,
    delta_theta: float = 3.0,
    remove_cracks: bool = True,
    rho: float | None = None,
    bgr: bool = False,
    backend: _Backend = "cpu",
    parallel: bool = True,
) -> list[_SubjectiveContour]: ...
