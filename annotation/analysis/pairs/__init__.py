"""What only a pair criterion has: records, rankings and the side chosen."""
