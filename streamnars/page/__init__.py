"""The reasoner made visible: the daemon's live page, a replay's report, and proofs for Graphviz.

`static/` holds the views, as modules that a browser runs as they are. `live.js` feeds them from
the HTTP API, and `report.js` from the data in its own file.
"""
