"""Subjects that the researcher describes, teaches and checks."""
