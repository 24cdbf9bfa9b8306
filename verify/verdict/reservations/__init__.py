"""Whatever a release says that makes its own check easier. A function for each rule."""
