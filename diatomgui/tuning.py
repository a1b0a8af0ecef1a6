"""Settings for the whole process, which suit the program and are not imposed on those who import it."""

import atexit
import gc
import os
import sys


def tune_interpreter() -> None:
    """Call it before NumPy is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # images are spread over the cores instead
    sys.setswitchinterval(0.0002)  # a busy thread hands the interpreter to the window sooner
    gc.set_threshold(20_000)  # imports and projects make many objects that last
    atexit.register(gc.freeze)  # and need no collecting on the way out
