"""The files that go into a study: outputs, judgments, rubrics, checks and practice items."""
