"""The sections of the Quality page, a file each."""
