"""What the features' charts share: layout, colours, wording and the map."""
