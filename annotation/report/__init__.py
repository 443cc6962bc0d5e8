"""From the stored judgments to the tables of a paper."""
