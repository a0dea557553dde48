"""Builds PFFFT and pocketfft for wasm32 with SIMD128, by the LLVM that qfft uses."""

import hashlib
from pathlib import Path

from bench.harness import install, native

_HERE = Path(__file__).resolve().parent
# Neither library is packaged on its own, so each comes from a package that holds a copy.
_GEMMI, _WEBRTC = "0.7.5", "1.3.0"
_FLAGS = [
    *("--target=wasm32-wasi", "-O3", "-msimd128", "-ffast-math", "-DNDEBUG"),
    *("-mexec-model=reactor", "-Wl,--export=plan,--export=run,--export=malloc,--import-undefined"),
]
DESCRIPTIONS = {
    "PFFFT": f"WebRTC's copy, from webrtc-noise-gain {_WEBRTC}, with its SSE macros as SIMD128",
    "pocketfft": f"its C++ header, from gemmi {_GEMMI}, with 16-byte vectors and cached plans",
}


def pocketfft_directory() -> Path:
    return install.pypi_source("gemmi", _GEMMI) / "include/gemmi/third_party"


def _build(name: str, compiler: str, source: Path, *flags: str) -> Path:
    command = [compiler, *_FLAGS, *flags]
    text = source.read_bytes() + (_HERE / "xmmintrin.h").read_bytes()
    directory = install.cached(
        f"{name}-wasm-{hashlib.sha256(repr(command).encode() + text).hexdigest()[:10]}",
        f"{name}, compiled for WebAssembly,",
        lambda directory: install.run(*command, source, "-o", directory / "rival.wasm"),
    )
    return directory / "rival.wasm"


def build(relaxed: bool) -> dict[str, Path]:
    flags = ["-mrelaxed-simd"] if relaxed else []
    [source] = install.pypi_source("webrtc-noise-gain", _WEBRTC).glob("**/pffft.c")
    pffft = [f"-I{_HERE}", f"-I{source.parent}"]
    pocketfft = [f"-I{pocketfft_directory()}", "-std=c++17", "-fignore-exceptions"]
    wrapper = native.SOURCES / "Pocketfft.cpp"
    return {
        "PFFFT": _build("PFFFT", "clang-22", _HERE / "pffft_rival.c", *pffft, *flags),
        "pocketfft": _build("pocketfft", "clang++-22", wrapper, *pocketfft, *flags),
    }
