"""One file a page. Each is a Gradio app of its own, so that none leaks into another."""
