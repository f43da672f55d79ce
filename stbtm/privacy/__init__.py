"""One policy, applied to tables on their way out."""
