"""QBD: query a music library by description."""

import os

__version__ = "0.3.0"

# Nothing may leave the machine. onnxruntime reports home unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
