"""Piper's voices, from Hugging Face."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download

from bench.harness.buffers import Array

VOICES = {
    "medium": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "high": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
SENTENCES = Path(__file__).with_name("phonemes.txt").read_text(encoding="utf-8").splitlines()


class Voice:
    def __init__(self, quality: str) -> None:
        self.path, configuration = (
            Path(hf_hub_download("rhasspy/piper-voices", VOICES[quality] + suffix))
            for suffix in ("", ".json")
        )
        self.settings: Any = json.loads(configuration.read_text(encoding="utf-8"))

    def encode(self, phonemes: str) -> dict[str, Array]:
        ids = self.settings["phoneme_id_map"]
        known = (phoneme for phoneme in f"^{phonemes}" if phoneme in ids)
        sequence = [i for phoneme in known for i in ids[phoneme] + ids["_"]] + ids["$"]
        return {
            "input": np.array([sequence]),
            "input_lengths": np.array([len(sequence)]),
            # The first and the last scale are those of the model's noise.
            "scales": np.array([0, 1, 0], np.float32),
        }
