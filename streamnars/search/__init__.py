"""Answering a question from the evidence held. Nothing here changes what memory holds."""
