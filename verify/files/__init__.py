"""A release's files: listing, manifest, digests, decompression and output."""
