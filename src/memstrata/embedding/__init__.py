"""Text as vectors."""

import os

# ONNX Runtime and the hub's client report their use unless these are set before they are imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
