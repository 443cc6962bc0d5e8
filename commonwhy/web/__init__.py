"""The web app. Only this package imports Gradio."""

import os

# Before Gradio is imported, which reads it.
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
