"""Builds a stand-alone wheel of HEAD into build/wheel, and tests it away from the checkout."""

import argparse
import importlib.metadata
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zlib
from pathlib import Path

from bench.harness import install

_ROOT = Path(__file__).resolve().parents[2]
_MOST_BYTES = 60_000_000
_RECORDING = (
    "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0870.wav"
)
# Debian's packages whose code the wheel holds.
_BUNDLED = """libllvm22 wasi-libc libavformat59 libsndfile1 libflac12 libvorbis0a libopus0 libogg0
    libmpg123-0 libmp3lame0 libzstd1""".split()  # noqa: SIM905
_TESTS = """Python/kernel.py Python/scipy_fft.py Python/neighbours.py Python/Torch/backend.py
    Python/ONNX/import.py Python/ONNX/accelerate.py Integration/Tools/audio.py
    Integration/Tools/compressed-audio.py""".split()  # noqa: SIM905


def _run(*command: str | Path, **variables: str) -> None:
    subprocess.run(command, check=True, env=os.environ | variables)


def _build_ffmpeg() -> Path:
    """Only what reads audio files. Debian's own build needs over a hundred libraries."""
    decoder = (_ROOT / "tools/qfft-run/Decoder.cpp").read_text()
    formats = ",".join(re.findall(r"\w+", re.findall(r"kFormats =(.*?);", decoder, re.DOTALL)[0]))

    def fill(prefix: Path) -> None:
        source = install.debian_source("ffmpeg")
        codecs = (source / "libavcodec/allcodecs.c").read_text()
        audio = codecs.partition("/* audio codecs */")[2].partition("/* subtitles */")[0]
        flags = [f"--enable-{part}" for part in ("shared", "protocol=file", f"demuxer={formats}")]
        flags.append("--enable-decoder=" + ",".join(re.findall(r"ff_(\w+)_decoder", audio)))
        flags.append("--enable-parser=aac*,ac3,amr,dca,flac,gsm,mlp,mpegaudio,opus,vorbis")
        unwanted = "everything autodetect static programs doc network x86asm debug"
        unwanted += " avdevice avfilter swscale"
        flags = [f"--disable-{part}" for part in unwanted.split()] + flags
        with tempfile.TemporaryDirectory() as folder:
            install.run(source / "configure", f"--prefix={prefix}", *flags, cwd=Path(folder))
            install.run("make", f"-j{os.cpu_count()}", "install", cwd=Path(folder))

    name = f"ffmpeg-audio-{zlib.crc32(formats.encode()):08x}"
    return install.cached(name, "FFmpeg for audio", fill) / "lib"


def _build(out: Path) -> Path:
    ffmpeg = _build_ffmpeg()
    _run(*install.PIP, "wheel", "--no-deps", "-w", "built", f"git+{_ROOT.as_uri()}")
    repair = [sys.executable, "-m", "auditwheel", "repair", "-w", "repaired"]
    repair.append(f"--plat=manylinux_2_35_{platform.machine()}")
    _run(*repair, *Path("built").iterdir(), LD_LIBRARY_PATH=str(ffmpeg))
    _run(sys.executable, "-m", "wheel", "unpack", "-d", "unpacked", *Path("repaired").iterdir())
    [licences] = Path("unpacked").glob("*/*.dist-info/licenses")
    for package in _BUNDLED:
        shutil.copy(f"/usr/share/doc/{package}/copyright", licences / package)
    shutil.copy("/usr/share/common-licenses/LGPL-2.1", licences)
    nanobind = importlib.metadata.distribution("nanobind").read_text("licenses/LICENSE")
    assert nanobind
    (licences / "nanobind").write_text(nanobind)
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    _run(sys.executable, "-m", "wheel", "pack", "-d", out, licences.parents[1])
    return next(out.iterdir())


def _test_in_bare_root(wheel: Path) -> None:
    """The root has Python, and no compiler, LLVM, FFmpeg or libsndfile."""
    mirror = install.run(
        "apt-get", "indextargets", "--format", "$(REPO_URI)", "Codename: bookworm"
    ).split()[0]
    files = Path("files")
    _run(*install.PIP, "download", "--quiet", "-d", files, f"{wheel}[onnx]")
    shutil.copy(_RECORDING, files / "speech.wav")
    for path in "docs/examples/spectrogram.mlir", "test/Python/Inputs/bare.py":
        shutil.copy(_ROOT / path, files)
    script = f"""
        trap 'rm -rf --one-file-system root' EXIT
        debootstrap --variant=minbase --include=python3-venv bookworm root {mirror} > /dev/null
        cp -r files root/
        env -i PATH=/env/bin:/usr/sbin:/usr/bin chroot root sh -ec '
            cd /files
            python3 -m venv /env
            pip install --quiet --no-index --find-links . "qfft[onnx]"
            python bare.py spectrogram.mlir speech.wav'
    """
    _run(*(["sudo"] if os.geteuid() else []), "sh", "-ec", script)


def _test_beside_frameworks(wheel: Path) -> None:
    venv.create("environment", with_pip=True)
    python = Path("environment/bin/python").absolute()
    tests = _ROOT / "test"
    variables = {
        "PATH": f"{python.parent}:{os.environ['PATH']}",
        "PYTHONPATH": f"{tests / 'Support'}:{tests / 'Python/Torch/Inputs'}",
    }
    _run(python, "-m", "pip", "install", "--quiet", wheel, **variables)
    # Before the frameworks come into sight, the package must do without them.
    _run(python, "-c", "import qfft; assert qfft.fft.fft([1, 1])[0] == 2", **variables)
    [packages] = Path().glob("environment/lib/python*/site-packages")
    (packages / "frameworks.pth").write_text(sysconfig.get_path("platlib"))
    by_name = "import torch; torch.compile(torch.fft.fft, backend='qfft')(torch.ones(2))"
    _run(python, "-c", by_name, **variables)
    for test in _TESTS:
        scratch = [Path("scratch").absolute()] if test.startswith("Integration") else []
        _run(python, tests / test, *scratch, **variables)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev wheel", description=__doc__)
    parser.add_argument("wheel", nargs="?", type=Path, help="only test this wheel")
    given = parser.parse_args().wheel
    wheel = given and given.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        wheel = wheel or _build(_ROOT / "build/wheel")
        size = wheel.stat().st_size
        if size >= _MOST_BYTES:
            sys.exit(f"error: {wheel} has {size} bytes")
        _run(sys.executable, "-m", "auditwheel", "show", wheel)
        _test_in_bare_root(wheel)
        _test_beside_frameworks(wheel)
    print(f"{wheel} works, and has {size / 1e6:.1f} MB")


if __name__ == "__main__":
    try:
        main()
    except (install.InstallError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
