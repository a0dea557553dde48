"""The race of FFTs in WebAssembly."""
