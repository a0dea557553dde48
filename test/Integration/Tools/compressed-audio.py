# RUN: %python %s %t
"""Lossy audio is read to its end and at its own rate, whatever its header says."""

import ctypes
from pathlib import Path

import numpy as np
from Inputs.command_line import enter_scratch, evaluate, expect_refusal, identity

FLAC, VORBIS, OPUS, MP3 = 0x170002, 0x200060, 0x200064, 0x230082
sndfile = ctypes.CDLL("libsndfile.so.1")
sndfile.sf_open.restype = ctypes.c_void_p


def encode(signal, encoding, rate=16000):
    write = 0x20
    info = (ctypes.c_int * 8)(0, 0, rate, 1, encoding)
    file = ctypes.c_void_p(sndfile.sf_open(b"encoded", write, info))
    sndfile.sf_write_double(file, ctypes.c_void_p(signal.ctypes.data), ctypes.c_int64(len(signal)))
    sndfile.sf_close(file)
    return Path("encoded").read_bytes()


def save(contents):
    Path("sound").write_bytes(contents)
    return "sound"


def assert_holds(contents, signal, padding=0):
    samples = evaluate(source, save(contents))
    assert len(signal) <= len(samples) <= len(signal) + padding, len(samples)
    np.testing.assert_allclose(samples @ samples, signal @ signal, rtol=0.05)


enter_scratch()
source = identity("tensor<?xf64>")
tone = 0.5 * np.sin(0.2 * np.arange(48_000))
for encoding in VORBIS, OPUS, MP3:
    assert_holds(encode(tone, encoding), tone)
    assert_holds(encode(tone[:3000], encoding), tone[:3000])

assert_holds(encode(tone, MP3, 44100).replace(b"Xing", bytes(4)), tone, padding=4 * 1152)
joined = encode(tone, VORBIS) + encode(tone / 2, VORBIS)
assert_holds(joined, np.concatenate([tone, tone / 2]), padding=2 * 1024)
mixed = encode(tone, VORBIS) + encode(tone, VORBIS, 48000)
expect_refusal("samples, the ", source, save(mixed))
flac = encode(tone, FLAC)
expect_refusal("the audio is damaged", source, save(flac[: len(flac) // 2]))
noise = np.random.default_rng(0).uniform(-0.5, 0.5, len(tone))
for encoding in FLAC, VORBIS, OPUS:
    damaged = bytearray(encode(noise, encoding))
    damaged[len(damaged) * 2 // 3] ^= 0x10
    expect_refusal("the audio is damaged", source, save(damaged))
