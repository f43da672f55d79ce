"""Posts → integer arrays: words, places, periods."""
