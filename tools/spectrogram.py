"""Runs docs/examples/spectrogram.mlir on a recording, and draws the result."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from matplotlib.figure import Figure

PROGRAM = Path(__file__).resolve().parent.parent / "docs" / "examples" / "spectrogram.mlir"
IDENTITY = "!t = tensor<?x?xf32> func.func @f(%x: !t) -> !t { return %x : !t }"
FRAME_LENGTH = 400
HOP = 160
RANGE_DB = 90
MOST_COLUMNS = 4000


def as_one_channel(audio: Path, folder: Path) -> Path:
    """The program takes one channel, and at least one frame of it."""
    whole, mono = folder / "whole.wav", folder / "mono.wav"
    # soundfile would believe a header that gives too few samples.
    decode = ["qfft-run", "-", "--input", str(audio), "--output", str(whole)]
    subprocess.run(decode, input=IDENTITY, text=True, check=True)
    info = soundfile.info(whole)
    if info.channels == 1 and info.frames >= FRAME_LENGTH:
        return whole
    print(f"Mixing {info.channels} channel(s) of {info.frames} samples to whole mono frames")
    samples = soundfile.read(whole, always_2d=True)[0].mean(axis=1)
    samples = np.pad(samples, (0, max(FRAME_LENGTH - len(samples), 0)))
    soundfile.write(mono, samples, info.samplerate, subtype="FLOAT")
    return mono


def draw(result: Path, rate: int, title: str, picture: Path) -> None:
    power = np.load(result)
    starts = np.arange(0, len(power), -(-len(power) // MOST_COLUMNS))
    decibels = 10 * np.log10(np.maximum.reduceat(power, starts).T + 1e-12)
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(
        decibels,
        origin="lower",
        aspect="auto",
        cmap="magma",
        extent=(0, len(power) * HOP / rate, 0, rate / 2000),
        vmin=decibels.max() - RANGE_DB,
    )
    axes.set(xlabel="time (s)", ylabel="frequency (kHz)")
    axes.set_title(title, parse_math=False)
    figure.colorbar(image, label="power (dB)", pad=0.01)
    figure.savefig(picture, dpi=100)


def main(audio: Path, stem: Path) -> int:
    result, picture = stem.with_suffix(".npy"), stem.with_suffix(".png")
    if not audio.is_file():
        sys.exit(f"error: there is no file '{audio}'")
    try:
        with tempfile.TemporaryDirectory() as folder:
            mono = as_one_channel(audio, Path(folder))
            rate = soundfile.info(mono).samplerate
            subprocess.check_call(
                ["qfft-run", PROGRAM, "--input", mono, "--output", result, "--benchmark"]
            )
    except subprocess.CalledProcessError as error:
        return error.returncode
    draw(result, rate, audio.name, picture)
    print(f"Wrote {result} and {picture}")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
