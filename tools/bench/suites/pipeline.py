"""The programs of docs/examples, against libraries joined by C++."""

from bench.harness.contest import Row
from bench.harness.settings import Settings
from bench.rivals import fft_libraries, pytorch
from bench.suites import conv, decoder_pipelines, spectral_pipelines


def _install(settings: Settings) -> dict[str, str]:
    return {**fft_libraries.describe(settings), pytorch.NAME: pytorch.describe()}


def _install_with_convolutions(settings: Settings) -> dict[str, str]:
    convolutions = {name: describe() for name, describe, _ in conv.rivals(is_int8=True)}
    return convolutions | _install(settings)


def rows(suite: str) -> list[Row]:
    return [
        Row(suite, "whisper", _install, spectral_pipelines.whisper),
        Row(suite, "radar", _install, spectral_pipelines.radar),
        Row(suite, "gtcrn-tail", _install_with_convolutions, decoder_pipelines.gtcrn_tail),
        Row(suite, "vocoder-head", _install_with_convolutions, decoder_pipelines.vocoder_head),
        Row(suite, "fast-convolution", _install, spectral_pipelines.fast_convolution),
    ]
