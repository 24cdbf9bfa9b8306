"""Results as people read them. Text from a release stays text in every form."""
