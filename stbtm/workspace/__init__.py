"""Saved models, jobs and visitors, without Streamlit."""
