"""Fetching, checking, converting and finding pretrained models."""
