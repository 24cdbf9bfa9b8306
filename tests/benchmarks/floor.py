"""What no checker can avoid: start, hash, decompress, parse."""

import hashlib
import sys
from pathlib import Path

import orjson
import zstandard

for path in sorted(Path(sys.argv[1]).rglob("*.*")):
    hashlib.sha256(data := path.read_bytes())
    if path.suffix == ".zst":
        for line in zstandard.ZstdDecompressor().decompressobj().decompress(data).splitlines():
            orjson.loads(line)
