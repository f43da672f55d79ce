"""Tables to plotly and pydeck figures."""
