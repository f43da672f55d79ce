"""The Streamlit parts of the dashboard."""
