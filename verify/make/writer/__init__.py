"""Making a release: the writer, the seal and the archive. The check never imports this."""
