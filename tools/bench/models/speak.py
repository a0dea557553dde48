"""Speaks a sentence through Piper, with and without qfft, and writes qfft's recording."""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np
import qfft.onnx
import soundfile
from qfft_test.onnx_models import decibels, open_session

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from bench.harness.report import format_duration
from bench.models.comparison import SETTINGS, race
from bench.models.piper import VOICES, Voice


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev speak", description=__doc__)
    parser.add_argument(
        "sentence", nargs="?", default="The quick brown fox jumps over the lazy dog."
    )
    parser.add_argument("-o", dest="output", type=Path, default=Path("build/speech.wav"))
    parser.add_argument("--voice", choices=VOICES, default="medium")
    options = parser.parse_args()
    if not options.output.parent.is_dir():
        parser.error(f"there is no folder '{options.output.parent}'")

    voice = Voice(options.voice)
    command = ["espeak-ng", "-q", "--ipa", "-v", voice.settings["espeak"]["voice"], "--stdin"]
    spoken = subprocess.check_output(command, input=options.sentence, encoding="utf-8")
    if not spoken.split():
        parser.error("the sentence has nothing to say")
    # eSpeak gives each clause a line, and drops its punctuation.
    feeds = voice.encode(", ".join(spoken.strip().splitlines()) + ".")

    print("Compiling Piper's layers...", file=sys.stderr)
    fast = qfft.onnx.accelerate(voice.path, SETTINGS.out / "speak")
    before, after = open_session(voice.path), open_session(fast.model, fast.library)
    theirs, ours = (np.ravel(session.run(None, feeds)[0]) for session in (before, after))
    times = race(lambda: before.run(None, feeds), lambda: after.run(None, feeds))
    rate = voice.settings["audio"]["sample_rate"]
    soundfile.write(options.output, ours, rate, format="WAV")
    print(f"wrote {options.output}: {ours.size / rate:.1f} s of speech")
    print(f"ONNX Runtime: {format_duration(times[0])}")
    print(f"with qfft:    {format_duration(times[1])}, {times[0] / times[1]:.2f} times as fast")
    print(f"agreement:    {decibels(ours, theirs):.0f} dB")


if __name__ == "__main__":
    main()
