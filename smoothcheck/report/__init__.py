"""Turns results into terminal text, JSON, JUnit and HTML."""
