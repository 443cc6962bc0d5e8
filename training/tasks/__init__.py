"""What each stage learns from, and how it is judged on dev."""
