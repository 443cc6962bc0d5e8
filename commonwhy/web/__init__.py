"""The web app. Only this package imports Gradio."""

import os
import sys

# Before Gradio is imported, which reads it.
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
# Or else it imports pandas, and sums up its last 10,000 events after each one.
os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(sys.maxsize)
