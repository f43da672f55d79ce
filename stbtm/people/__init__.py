"""Authors, and whom they might follow."""
