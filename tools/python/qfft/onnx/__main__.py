import sys

from qfft._onnx_command import main

sys.exit(main())
