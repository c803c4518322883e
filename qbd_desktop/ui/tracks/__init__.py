"""The track table, and the panel about the selected track."""
