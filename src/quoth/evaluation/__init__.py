"""Scores, error analysis and the report. Import the module that you need: this one loads nothing."""
