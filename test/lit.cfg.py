import os
import platform
import shlex
import shutil
import subprocess
from pathlib import Path

import lit.formats

source = Path(config.qfft_source_dir)
binary = Path(config.qfft_binary_dir)

config.name = "qfft"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".py", ".test"]
config.excludes = ["Inputs", "Support", "lit.cfg.py"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(binary / "test")

config.environment["PATH"] = os.pathsep.join(
    [str(binary / "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
config.environment["PYTHONPATH"] = os.pathsep.join(
    [str(source / "test" / "Support"), str(binary / "python")]
)
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["QFFT_CACHE_DIR"] = ""
config.environment["ORT_DISABLE_TELEMETRY"] = "1"
config.environment["FILECHECK_OPTS"] = "--enable-var-scope"

speech = Path(
    "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0870.wav"
)
# A program that was built without the sanitizers must load their run time first.
preload = ""
if config.sanitizer_runtime:
    config.available_features.add("sanitizers")
    # LLVM's allocators poison in our inline code what they unpoison in the library's.
    options = "allow_user_poisoning=0:detect_container_overflow=0:allocator_may_return_null=1"
    config.environment["ASAN_OPTIONS"] = f"{options}:exitcode=99"
    config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1:exitcode=99"
    libraries = shlex.quote(f"{config.sanitizer_runtime}:libstdc++.so.6")
    preload = f"env LD_PRELOAD={libraries} ASAN_OPTIONS={options}:detect_leaks=0"
config.substitutions.append(("%preload", preload))
for name, value in {
    "%python": config.python,
    "%cxx": config.cxx_compiler,
    "%cc": config.c_compiler,
    "%cmake": config.cmake,
    "%root": source,
    "%build": binary,
    "%plugin": binary / "lib" / "QFFTPlugin.so",
    "%mlir_dir": config.mlir_dir,
    "%examples": source / "docs" / "examples",
    "%mlir_include": config.mlir_include_dir,
    "%recording": speech,
    "%runner_utils": ",".join(
        f"{config.llvm_tools_dir}/../lib/libmlir_{name}_utils.so" for name in ("runner", "c_runner")
    ),
}.items():
    config.substitutions.append((name, shlex.quote(str(value))))

config.available_features.add(platform.machine())
if (binary / "lib" / "QFFTPlugin.so").exists():
    config.available_features.add("plugin")
if (source / ".git").exists() and shutil.which("git"):
    config.available_features.add("git-checkout")
if shutil.which("dpkg-deb"):
    config.available_features.add("dpkg")
if speech.exists():
    config.available_features.add("recording")
test_data = os.environ.get("QFFT_TEST_DATA") or config.test_data
if test_data and Path(test_data, "cmsis-nn").is_dir():
    config.available_features.add("test-data")
    config.environment["QFFT_TEST_DATA"] = os.path.abspath(test_data)
    config.substitutions.append(("%data", shlex.quote(os.path.abspath(test_data))))
if headers := os.environ.get("QFFT_ORT_INCLUDE"):
    config.available_features.add("ort-headers")
    config.environment["QFFT_ORT_INCLUDE"] = os.path.abspath(headers)
if any(binary.glob("python/qfft/_native.*so")):
    config.available_features.add("python-package")
    find = "import importlib.util, sys; print(*filter(importlib.util.find_spec, sys.argv[1:]))"
    modules = [config.python, "-c", find, "iree", "jax", "onnx", "onnxruntime", "scipy", "torch"]
    config.available_features.update(subprocess.check_output(modules, text=True).split())
if shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc"):
    config.available_features.add("aarch64-runner")
config.available_features.update(filter(shutil.which, ["chromedriver", "node", "tsc"]))
if shutil.which("qemu-x86_64"):
    config.available_features.add("x86-emulator")
