"""Learning words from labelled tracks: functions over arrays and text."""
