# REQUIRES: python-package, onnx, onnxruntime, ort-headers, scipy, torch
# REQUIRES: node, plugin, recording, x86_64
# RUN: %python %s %t %root %build %recording "%preload"
"""Runs the examples of each page, and follows its links. docs/testing.md has the conventions."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import onnx
from qfft_test.onnx_models import make_model

scratch, root, build, recording = map(Path, sys.argv[1:5])
preload = sys.argv[5]
BLOCK = re.compile(r"(?:<!-- ([a-z ]+): (\S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


def check_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)(?:#([^)]*))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), f"{page} links to {target}"
        headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else []
        anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
        assert not anchor or anchor in anchors, f"{page} links to {target}#{anchor}"


def check_excerpt(excerpt, path):
    lines = iter(path.read_text().splitlines())
    for wanted in excerpt.splitlines():
        pattern = ".*".join(map(re.escape, wanted.strip().split("…")))
        assert any(re.fullmatch(pattern, line.strip()) for line in lines), f"{path} lacks {wanted}"


def run_examples(page, folder):
    folder.mkdir(parents=True)
    for name, target in ("docs", root / "docs"), ("build", build), ("speech.wav", recording):
        (folder / name).symlink_to(target)
    model = make_model("(float[1, 8, 1] x) => (float[1, 8, 2] y)", "y = DFT(x)")
    onnx.save(model, folder / "enhancer.onnx")

    script = ""
    for role, name, language, text in BLOCK.findall(page.read_text()):
        if role == "tested by":
            assert (root / name).exists(), f"{page} cites {name}"
        elif role == "file":
            (folder / name).write_text(text)
        elif role == "excerpt":
            check_excerpt(text, folder / name)
        elif language == "python":
            script += text
        else:
            command = {"sh": ["sh", "-e"], "mlir": ["qfft-opt"]}[language]
            text = re.sub(r"^mlir-opt", f"{preload} mlir-opt", text, flags=re.MULTILINE)
            subprocess.run(
                command, input=text.encode(), cwd=folder, stdout=subprocess.DEVNULL, check=True
            )
    subprocess.run([*shlex.split(preload), sys.executable, "-c", script], cwd=folder, check=True)


shutil.rmtree(scratch, ignore_errors=True)
for page in [root / "README.md", *sorted((root / "docs").glob("*.md"))]:
    print(page, flush=True)
    check_links(page)
    # examples.py completes the reference's fragments.
    if page.name not in ("ops.md", "passes.md"):
        run_examples(page, scratch / page.stem)
