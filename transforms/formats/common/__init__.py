"""What several formats share: blocks, streams, charsets and limits."""
