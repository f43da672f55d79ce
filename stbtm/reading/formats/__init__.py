"""The named formats, each as a small table of where it keeps the parts of a post."""
