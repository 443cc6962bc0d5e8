"""What a study asks: criteria, their scales, the presets and the guidelines."""
