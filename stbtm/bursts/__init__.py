"""Topics over time, and the events in which they suddenly rose."""
