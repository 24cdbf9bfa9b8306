"""JSON Schemas of release.json, a game and the report. Data only."""
