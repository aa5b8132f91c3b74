"""Logs that were not written for streamnars: CSV, TSV and any JSON lines, a row to a report."""
