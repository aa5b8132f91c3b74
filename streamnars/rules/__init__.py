"""The rule table, and what applies it."""
