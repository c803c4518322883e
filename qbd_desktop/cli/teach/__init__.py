"""The commands that teach words, and test what was learnt."""
