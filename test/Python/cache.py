# RUN: %unittest
"""The cache on disk."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import qfft

SOURCE = "func.func @f() -> i32 { %c = arith.constant 42 : i32 return %c : i32 }"


class Cache(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()), "new")
        self.enterContext(mock.patch.dict(os.environ, QFFT_CACHE_DIR=str(self.folder)))
        self.compiler = self.enterContext(
            mock.patch("qfft._compile.Module", wraps=qfft._native.Module)
        )

    def test_processes_race_to_one_entry(self):
        command = [sys.executable, "-c", f"import qfft; assert qfft.compile({SOURCE!r})() == 42"]
        processes = [subprocess.Popen(command) for _ in range(4)]
        self.assertEqual([process.wait() for process in processes], [0] * 4)
        self.assertEqual(len(list(self.folder.iterdir())), 1)
        self.assertEqual(qfft.compile(SOURCE)(), 42)
        self.compiler.assert_not_called()

    def test_the_source_and_the_options_are_the_key(self):
        qfft.compile(SOURCE)
        self.assertEqual(qfft.compile(SOURCE.replace("42", "43"))(), 43)
        qfft.compile(SOURCE, portable=True)
        self.assertEqual(self.compiler.call_count, 3)

    def test_a_damaged_entry_is_replaced(self):
        qfft.compile(SOURCE)
        [entry] = self.folder.iterdir()
        whole = entry.read_bytes()
        for damaged in b"", whole[:-9], whole[:-1] + b"\x7f":
            entry.write_bytes(damaged)
            self.assertEqual(qfft.compile(SOURCE)(), 42)
            self.assertEqual(entry.read_bytes(), whole)

    def test_an_unusable_folder_only_costs_time(self):
        self.folder.touch()
        self.assertEqual(qfft.compile(SOURCE)(), 42)

    def test_a_folder_that_anyone_can_write_is_not_used(self):
        self.folder.mkdir()
        self.folder.chmod(0o777)
        self.assertEqual(qfft.compile(SOURCE)(), 42)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_old_entries_make_room(self):
        qfft.compile(SOURCE)
        [old] = self.folder.iterdir()
        os.utime(old, (0, 0))
        with mock.patch("qfft._cache._MOST_BYTES", old.stat().st_size * 3 // 2):
            qfft.compile(SOURCE.replace("42", "43"))
        self.assertFalse(old.exists())
        self.assertEqual(len(list(self.folder.iterdir())), 1)


unittest.main()
