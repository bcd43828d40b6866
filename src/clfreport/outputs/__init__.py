"""Sections to HTML, results to JSON, and safe writes."""
